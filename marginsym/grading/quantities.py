"""Whether a left-hand side, such as `P(M > t) =` or `accuracy =`, names another quantity than the one asked for.

Books differ in their letters, so only a name that is clearly another's counts.
"""

from __future__ import annotations

import re
from contextlib import suppress

from sympy import Rational, S, Symbol

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import known_sign
from marginsym.exact.solving.partial import value_of
from marginsym.grading.compare.values import with_values
from marginsym.grading.task import Task
from marginsym.reading import read
from marginsym.reading.tables import without_markup

_STAR = r"\^?(?:[*∗⋆]|star|ast)"
_RULE = rf"[gfh](?:{_STAR})?(?:\(X\))?"
# They are matched against a label without its spaces, braces and backslashes. The first that matches is taken.
_NAMES = {
    "false positives": r"(?i:false-?pos|type-?(?:I|1)(?!I))|^(?:FPR?|P_?FA?)(?:=|≈|approx)",
    "false negatives": r"(?i:false-?neg|type-?(?:II|2)|miss(?:ed|rate))|^(?:FNR?|P_?M)(?:=|≈|approx)",
    "true positives": r"(?i:true-?pos|power|sensitivity|specificity)|^(?:T[PN]R?|P_?D)(?:=|≈|approx)",
    "excess risk": r"(?i:excess|regret)|^[RL]\([^=]*\)[-−][RL]",
    "accuracy": rf"(?i:accuracy|(?<!in)correct|success)|^Pr?[(\[](?:Y={_RULE}|{_RULE}=Y)[)\]]",
    "Bayes risk": rf"(?i:bayes(?:risk|error))|^[RL](?:{_STAR}|\([gfh]{_STAR}\))(?:=|≈|approx)",
    "risk": r"^[RL]\([gfh]\)(?:=|≈|approx)",
    "exponent": r"(?i:exponent)|^(?:α|alpha)=",
    "constant": r"(?i:constant)|^C=",
    "density": r"(?i:density|pdf)|^(?:[fp]_M|F(?:_M)?['′])\(",
    "other region": rf"^[A-Z]_?(?:0|₀|[-−]1|₋₁)=|^{_RULE}=(?:0|[-−]1)=",
}
_EVENT = re.compile(r"^(?:\\mathbb\s*\{?P\}?|\\?Pr?|ℙ)\s*[(\[{](?P<event>.*?)[)\]}]\s*(?:[=≈∼~≃]|\\approx|\\sim)")
_AT_ANOTHER_LEVEL = re.compile(r"^F(?:_M)?\((?:\d+[^\W\d]|[^\W\d]/\d)")
_ETA, _MARGIN = Symbol("eta"), Symbol("M")
# Margins, as shares of the level, that tell M ≤ t from its complement and from M ≤ 2t or M ≤ t/2.
_SHARES = (Rational(9, 10), Rational(11, 10))
_SOME_LEVEL = Rational(1, 7)


def names_another(label: str, task: Task) -> bool:
    rivals = task.traits.rivals
    if not (label and rivals):
        return False
    plain = re.sub(r"[\s{}\\]|mathbb|mathcal", "", without_markup(label))
    if "other margins" in rivals and (_AT_ANOTHER_LEVEL.match(plain) or _is_another_event(label, task)):
        return True
    return next((name for name, pattern in _NAMES.items() if re.search(pattern, plain)), None) in rivals


def _is_another_event(label: str, task: Task) -> bool:
    """Whether the label is the probability of an event in M or η that is seen to differ from M ≤ t."""
    found = _EVENT.match(re.sub(r"\$|\\left|\\right|\\(?=[{}])", "", label).strip())
    costs = task.costs
    with suppress(InvalidInput, Unsupported):
        text = re.sub(r"(?<=[Mηa])\s*\([xX]\)", "", found["event"]) if found else ""
        event = read(text, "condition", [_ETA, _MARGIN]).value
        if event.is_Relational and all(side.is_Symbol for side in event.args) and not event.has(_ETA, _MARGIN):
            # In P(Δ > t), the other letter is the margin.
            event = with_values(event, {side: _MARGIN for side in event.args if side.name != str(task.level)})
        others = symbols_of(event) - {_ETA, _MARGIN}
        level = _SOME_LEVEL if others else task.arguments[task.traits.level]
        is_about_margins = others != symbols_of(event) and len(others) <= 1 and not costs.symbols
        if is_about_margins and not any(name.name in "xX" for name in others) and known_sign(level) == 1:
            for margin in (way * share * level for share in _SHARES for way in (1, -1)):
                point = {_MARGIN: abs(margin), _ETA: costs.threshold + margin / costs.slope}
                holds = value_of(with_values(event, point | dict.fromkeys(others, level))) is S.true
                if holds != bool(abs(margin) < level):
                    return True
    return False
