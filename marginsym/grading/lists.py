"""Answers that are a list in order, such as the errors of AdaBoost's rounds. Each entry is judged by itself."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from marginsym.errors import InvalidInput, brief
from marginsym.grading.verdict import Verdict
from marginsym.reading.syntax.vocabulary import name_key
from marginsym.reading.tables import label_key, split_entries, without_markup

# From the worst, which decides the verdict on the whole.
_STATUSES = ("incorrect", "undecided", "partial", "rounded", "correct")
_SEMICOLON = re.compile(";")
_KEYED = re.compile(r"([^:=]+)[:=](.+)", re.S)
_LATEX_MATRIX = re.compile(r"\\begin\{[pb]?matrix\}(.*)\\end\{[pb]?matrix\}", re.S)
_BRACKETED = re.compile(r"\$*\s*(?:\\left)?(?:\\?\{|[\[(])(.*?)(?:\\right)?(?:\\?\}|[\])])\s*\$*", re.S)


class Entries(NamedTuple):
    """The right answer, as values or, if they `are_names`, as the user's own labels. A matrix has rows of them.

    An answer may give its entries by their `keys`, in any order.
    """

    values: tuple[Any, ...]
    are_names: bool
    keys: tuple[str, ...] = ()


def verdict_on_list(answer: object, right: Entries, judge: Callable[[object, Any], Verdict], reveal: bool) -> Verdict:
    """`judge` gives the verdict on one entry, from that entry and its right value."""
    given = _in_order(answer, right)
    if len(given) != len(right.values):
        count = f"{len(given)} entr{'y' if len(given) == 1 else 'ies'}"
        return Verdict("incorrect", f"The answer has {count}, where there should be {len(right.values)}.", given)
    pairs = zip(given, right.values, strict=True)
    verdicts = [_on_a_name(*pair, reveal) if right.are_names else judge(*pair) for pair in pairs]
    return worst_of(verdicts, [f"Entry {key}" for key in right.keys or range(1, len(verdicts) + 1)])


def worst_of(verdicts: list[Verdict], names: list[str]) -> Verdict:
    """The verdict on a whole, from those on its parts."""
    name, worst = min(zip(names, verdicts, strict=True), key=lambda pair: _STATUSES.index(pair[1].status))
    named = (
        name + worst.reason.removeprefix("This") if worst.reason.startswith("This is") else f"{name}: {worst.reason}"
    )
    return replace(
        worst,
        reason=named if not worst and verdicts[1:] else worst.reason,
        read_as=[verdict.read_as for verdict in verdicts],
        worked_out=all(verdict.worked_out for verdict in verdicts),
    )


def _on_a_name(given: object, right: object, reveal: bool) -> Verdict:
    if label_key(without_markup(str(given))) == label_key(without_markup(str(right))):
        return Verdict("correct", "This is the right answer.", str(right))
    return Verdict("incorrect", f"This is not the right answer{f'; the answer is {right}' * reveal}.", str(given))


def _in_order(answer: object, right: Entries) -> list[Any]:
    """One for each right value, if there are that many. A matrix may come row by row, or as one long list."""
    count, keys = len(right.values), [_key(key) for key in right.keys]
    given = [] if isinstance(answer, Mapping) else _entries(answer, count)
    if isinstance(answer, Mapping):
        keyed = {_key(str(key)): value for key, value in answer.items()}
    else:
        named = (_KEYED.fullmatch(entry) for entry in given if isinstance(entry, str))
        keyed = {_key(found[1]): found[2] for found in named if found}
    if keys and keyed.keys() == set(keys) and len(given) in (0, count):
        return [keyed[key] for key in keys]
    if keys and (isinstance(answer, Mapping) or (count > 1 and keyed.keys() & keys)):
        raise InvalidInput(f"the answer must give one entry for each of {brief(', '.join(right.keys))}")
    width = len(right.values[0].values) if right.values and isinstance(right.values[0], Entries) else 0
    if width > 1 and len(given) == count * width:
        return [given[start : start + width] for start in range(0, len(given), width)]
    return given


def _key(name: str) -> str:
    """What the spellings of a label or a symbol share."""
    return label_key(name_key(name.strip()))


def _entries(answer: object, expected: int) -> list[Any]:
    """If a text has semicolons, its commas may be decimal marks. With neither, spaces part the entries."""
    if not isinstance(answer, str):
        return list(answer) if isinstance(answer, Iterable) else [answer]
    text = answer.strip().rstrip(".")
    if matrix := _LATEX_MATRIX.search(text):
        rows = [row.split("&") for row in matrix[1].split("\\\\") if row.strip()]
        return [entry for row in rows for entry in row]
    text = text.replace("\n", ";")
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
