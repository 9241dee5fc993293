"""A rule with any actions as people write it, such as `1 if x < 0, reject if x < 1, else 2`, split into its cases."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from marginsym.errors import InvalidInput, brief
from marginsym.reading.reader import check_length
from marginsym.reading.syntax.phrases import blank

# Splitting tries each pair of separators. A rule for 50 classes has about 150.
_MAX_SEPARATORS = 300

_MARKUP = re.compile(
    r"\$|\\(?:begin|end)\{d?cases\}|\\q?quad|(?<!\\)\\[,;! ]|['\"‘’“”`]|\.(?=[\s$]*$)"
    r"|^[\s$]*(?:\\hat\s*\{?[yY]\}?|[ŷgfhδd])[\^{}*∗]*(?:\\ast|\\star)?\}?\s*(?:\([^()]*\))?\s*=(?!=)"
)
_FONT = re.compile(r"(\\(?:text[a-z]*|math(?:rm|it|sf|tt)|operatorname)\s*\{)([^{}]*)\}")
_BRACED = re.compile(r"^(\s*)\{(.*:.*)\}(\s*)$", re.S)
_SEPARATOR = re.compile(r"[,;\n]|\\\\|\.\s|\sand\s|\s(?=(?:else|elif|otherwise)\b)", re.I)
_BEFORE_ACTION = (
    r"(?:(?:and|we|predict|decide|choose|pick|say|guess|output|classify|assign|take|x|it|as|to|class|label|action)\s+)*"
    r"(?:(?:[ωCH]|\\omega)_?\{?(?=[0-9₀-₉])|[yYŷg](?:\(x\))?\s*=\s*)?"
)
_OTHERWISE = r"(?:else(?:where)?|otherwise|always|everywhere|true)"
_IF = r"(?:if and only if|iff?|when(?:ever)?|where|for|on|in)\b"
_OTHER_NAMES = {"reject": ("abstain", "doubt", "don t know", "®")}


class RuleCase(NamedTuple):
    """`condition` stands in its columns of the rule, with blanks before it. It is None for all that is left."""

    action: int
    condition: str | None


def rule_cases(text: str, actions: Sequence[Hashable]) -> list[RuleCase] | None:
    """The cases in order, of which the first that holds decides. None if the text is not written by cases.

    >>> [(action, rest and rest.strip()) for action, rest in rule_cases("b if x < 0, else reject", ["b", "reject"])]
    [(0, 'x < 0'), (1, None)]
    """
    plain, names = _without_markup(text), _names(actions)
    patterns = _patterns(tuple(names))
    ends = [*_separators(plain), (len(plain), len(plain))]

    def case_in(start: int, end: int) -> RuleCase | None:
        for pattern in patterns:
            if found := pattern.fullmatch(plain, start, end):
                condition = found.groupdict().get("condition")
                action = names.get(found["action"], names.get(found["action"].casefold()))
                if action is not None:
                    return RuleCase(action, condition and " " * found.start("condition") + condition)
        return None

    @cache
    def cases_from(start: int) -> list[RuleCase] | None:
        """The shortest first case after which the rest can be read. So a condition may hold commas."""
        if not plain[start:].strip():
            return []
        for end, resume in ends:
            if end > start and (case := case_in(start, end)) and (rest := cases_from(resume)) is not None:
                return [case, *rest]
        return None

    cases = cases_from(0)
    for _, condition in cases or ():
        if condition and (stray := re.search(r"[^,;]*\b(?:if|else|otherwise)\b[^,;]*", condition)):
            known = brief(", ".join(map(str, actions)))
            raise InvalidInput(f"found no action in '{brief(stray[0].strip(), 40)}'; the actions are {known}")
    return cases or None


def action_named(text: str, actions: Sequence[Hashable]) -> int | None:
    """The position of the action that a text such as `predict class 2` names.

    >>> action_named("Decide ω₂.", [1, 2, 3]), action_named("abstain", [0, 1, "reject"])
    (1, 2)
    """
    names = _names(actions)
    found = re.fullmatch(rf"\s*{_action(tuple(names))}\s*", _without_markup(text), re.I)
    return names.get(found["action"], names.get(found["action"].casefold())) if found else None


def _without_markup(text: str) -> str:
    """Blanks keep every column where it was typed."""
    check_length(text)
    plain = _MARKUP.sub(blank, _FONT.sub(lambda font: f"{' ' * len(font[1])}{font[2]} ", text))
    return _BRACED.sub(r"\1 \2 \3", plain)


def _names(actions: Sequence[Hashable]) -> dict[str, int]:
    """Each spelling of an action, and its position. An exact name comes before a loose one."""
    exact = {str(action): place for place, action in enumerate(actions)}
    loose = {"-1": 0, "−1": 0} if tuple(actions[:2]) == (0, 1) and 2 not in actions else {}
    for name, place in exact.items():
        others = [name.casefold(), name.replace("-", "−"), *_OTHER_NAMES.get(name, ())]
        if name.isdecimal():
            others += [f"+{name}", name.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))]
        loose |= dict.fromkeys(others, place)
    return loose | exact


def _action(names: tuple[str, ...]) -> str:
    choice = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return rf"{_BEFORE_ACTION}(?P<action>{choice})(?![\w/]|\.\d)\}}?"


@cache
def _patterns(names: tuple[str, ...]) -> list[re.Pattern[str]]:
    action, condition, opening = _action(names), r"(?P<condition>\S.*?)", r"\s*(?:(?:else|otherwise)\b[\s,:]*)?"
    shapes = [
        rf"\s*{_OTHERWISE}\b[\s,:→]*{action}",
        rf"\s*{action}[\s,:&]*{_OTHERWISE}",
        rf"{opening}{action}\s*(?:,?\s*&?\s*{_IF}|,?\s*&|:)\s*{condition}",
        rf"\s*(?:R|\\mathcal\s*\{{?R\}}?)_?\{{?\s*{action}\s*=\s*{condition}",
        rf"{opening}(?:elif\b|{_IF})\s*{condition}\s*(?:,?\s*\bthen\b|[,:→⇒]|[-=]>)\s*{action}",
        rf"\s*{condition}\s*(?:[:→⇒]|[-=]>|\\to\b|\\mapsto\b)\s*{action}",
    ]
    return [re.compile(rf"{shape}\s*", re.I | re.S) for shape in shapes]


def _separators(text: str) -> list[tuple[int, int]]:
    """The start and the end of each that stands outside brackets."""
    depths = [0, *accumulate((c in "([{") - (c in ")]}") for c in text)]
    found = [separator.span() for separator in _SEPARATOR.finditer(text) if depths[separator.start()] <= 0]
    if len(found) > _MAX_SEPARATORS:
        raise InvalidInput(f"the rule has more than {_MAX_SEPARATORS} parts")
    return found
