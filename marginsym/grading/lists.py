"""Answers that are a list in order, such as the errors of AdaBoost's rounds. Each entry is judged by itself."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from marginsym.grading.verdict import Verdict
from marginsym.reading.tables import label_key, split_entries, without_markup

# From the worst, which decides the verdict on the whole.
_STATUSES = ("incorrect", "undecided", "partial", "rounded", "correct")
_SEMICOLON = re.compile(";")
_BRACKETED = re.compile(r"\$*\s*(?:\\left)?(?:\\?\{|[\[(])(.*?)(?:\\right)?(?:\\?\}|[\])])\s*\$*", re.S)


class Entries(NamedTuple):
    """The right answer, as values or, if they `are_names`, as the user's own labels."""

    values: tuple[Any, ...]
    are_names: bool


def verdict_on_list(answer: object, right: Entries, judge: Callable[[object, Any], Verdict], reveal: bool) -> Verdict:
    """`judge` gives the verdict on one entry, from that entry and its right value."""
    given = _entries(answer, len(right.values))
    if len(given) != len(right.values):
        count = f"{len(given)} entr{'y' if len(given) == 1 else 'ies'}"
        return Verdict("incorrect", f"The answer has {count}, where there should be {len(right.values)}.", given)
    pairs = zip(given, right.values, strict=True)
    verdicts = [_on_a_name(*pair, reveal) if right.are_names else judge(*pair) for pair in pairs]
    number, worst = min(enumerate(verdicts, start=1), key=lambda pair: _STATUSES.index(pair[1].status))
    return replace(
        worst,
        reason=f"Entry {number}: {worst.reason}" if not worst and verdicts[1:] else worst.reason,
        read_as=[verdict.read_as for verdict in verdicts],
        worked_out=all(verdict.worked_out for verdict in verdicts),
    )


def _on_a_name(given: object, right: object, reveal: bool) -> Verdict:
    if label_key(without_markup(str(given))) == label_key(without_markup(str(right))):
        return Verdict("correct", "This is the right answer.", str(right))
    return Verdict("incorrect", f"This is not the right answer{f'; the answer is {right}' * reveal}.", str(given))


def _entries(answer: object, expected: int) -> list[Any]:
    """If a text has semicolons, its commas may be decimal marks. With neither, spaces part the entries."""
    if not isinstance(answer, str):
        return list(answer) if isinstance(answer, Iterable) else [answer]
    text = answer.strip().rstrip(".")
    if expected == 1:
        return [text]
    if (inner := _BRACKETED.fullmatch(text)) and _never_closes_more_than_it_opens(inner[1]):
        text = inner[1]
    entries = list(split_entries(text, _SEMICOLON) if ";" in text else split_entries(text))
    return [entry.strip("$") for entry in entries] if entries[1:] else text.split()


def _never_closes_more_than_it_opens(text: str) -> bool:
    """This tells (a, b) from (a), (b)."""
    depth = 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return False
    return True
