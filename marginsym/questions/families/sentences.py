"""The sentences that frame a family's derivation: its assumptions, a case's condition, and the whole answer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from sympy import And, Eq, Mod, Piecewise, S, Symbol
from sympy.logic.boolalg import Boolean

from marginsym.geometry.wording import listed, probability
from marginsym.steps import Maths, Step, maths, step

_SYMBOLS = {
    "threshold_set": "S",
    "tie_mass": "P(M = 0)",
    "margin_gap": "Δ",
    "tsybakov_constant": "C",
    "bayes_risk": "R(g^*)",
    "risk": "R(g)",
    "excess_risk": "R(g) − R(g^*)",
    "disagreement": "P(g ≠ g^*)",
    "margin_exponent": "α",
    "bayes_region": "{{g^* = ⊕}}",
}
_NOUNS = {
    "margin_exponent": "margin exponent",
    "bayes_region": "Bayes region",
    "least_excess_risk_formula": "least excess risk",
    "knn_risk": "limiting risk",
    "surrogate_risk": "least surrogate risk",
}


def assumptions(symbols: Sequence[Symbol], valid: Boolean) -> Step:
    """Let a and b be positive numbers and k an integer, with a < b."""
    kinds: dict[str, list[Symbol]] = {}
    for symbol in symbols:
        kinds.setdefault(_kind(symbol), []).append(symbol)
    values: dict[str, object] = {f"names{index}": names for index, names in enumerate(kinds.values())}
    clauses = []
    for index, (kind, names) in enumerate(kinds.items()):
        noun = f"{kind}s" if len(names) > 1 else f"{'an' if kind[0] in 'eio' else 'a'} {kind}"
        clauses.append(f"{{names{index}}} {'' if index else 'be '}{noun}")
    text = f"Let {listed(clauses)}" if clauses else "Consider any parameters"
    if valid is not S.true:
        text += f", and assume that {_clause(valid, values)}"
    return step(f"{text}.", **values)


def restriction(valid: Boolean) -> Step:
    """What one question needs beyond the assumptions, which does not bind the questions after it."""
    return sentence("For this question alone, assume also that {}.", valid)


def _kind(symbol: Symbol) -> str:
    words = [
        next((w for w in ("positive", "negative", "nonnegative", "nonpositive") if symbol.assumptions0.get(w)), "")
    ]
    if not symbol.is_integer:
        return f"{words[0] or 'real'} number"
    return " ".join(filter(None, [*words, "odd" if symbol.is_odd else "even" if symbol.is_even else "", "integer"]))


def _clause(condition: Boolean, values: dict[str, object]) -> str:
    """A condition as prose, whose placeholders are added to `values`."""
    clauses, others = [], []
    for index, part in enumerate(And.make_args(condition)):
        if isinstance(part, Eq) and isinstance(part.lhs, Mod) and part.lhs.args[1] == 2 and part.rhs in (0, 1):
            values[f"whole{index}"] = part.lhs.args[0]
            clauses.append(f"${{whole{index}}}$ is {'odd' if part.rhs else 'even'}")
        else:
            others.append(part)
    values["holds"] = And(*others) if clauses else condition
    return listed(clauses + ["${holds}$"] * bool(others))


def sentence(template: str, condition: Boolean) -> Step:
    """The template with the condition, as prose, in place of its `{}`."""
    values: dict[str, object] = {}
    return step(template.format(_clause(condition, values)), **values)


def conclusion(question: str, arguments: Mapping[str, Any], result: object) -> Step | None:
    """The answer in all cases at once, unless it would only repeat a list or a table from each of them."""
    if result is None or isinstance(result, list) or getattr(result, "count", lambda _: 0)(Piecewise) > 1:
        return None
    opening = "Taking the cases together,"
    if question in ("margin_cdf", "margin_asymptotic"):
        left: Maths = probability(arguments["t"], arguments["ties"])
        if question == "margin_cdf":
            return step(opening, "{left} = {result}.", left=left, result=result)
        return step(opening + " as ${t} ↓ 0$,", "{left} ~ {result}.", left=left, result=result, t=arguments["t"])
    noun = _NOUNS.get(question, question.replace("_", " "))
    if question in _SYMBOLS:
        opening += f" the {noun} is" * (question in _NOUNS)
    elif not isinstance(result, Piecewise):
        return step(f"{opening} the {noun} is ${{result}}$.", result=result)
    return step(opening, "{left} = {result}.", left=maths(_SYMBOLS.get(question, f'"{noun}"')), result=result)
