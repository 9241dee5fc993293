"""A closing clause such as `where u = 1 − t and w₁(t) = √u`, which names parts of a long formula."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import accumulate
from typing import NamedTuple

from marginsym.reading.syntax.phrases import blank
from marginsym.reading.syntax.trees import Unreadable, is_balanced
from marginsym.reading.syntax.vocabulary import name_key

_WHERE = re.compile(r"\\text\{\s*where\s*\}|\bwhere\b")
_TEXT = re.compile(r"\\text\{([^{}]*)\}")
_NAME = r"(?P<name>(?:\\[a-z]+|[^\W\d_])(?:_\d+|_\{\d+\}|[₀-₉]+|\d+)?)"
_ARGUMENTS = r"(?:\((?:\\?[^\W\d]\w*(?:,\s*)?)+\))?"
_GAP = r"(?:[\s,;&]|\\\\|\\q?quad|\\text\{\s*and\s*\}|\band\b)"
_HEAD = rf"(?P<head>{_NAME}(?P<arguments>{_ARGUMENTS}))"
_DEFINITION = re.compile(rf"{_HEAD}\s*(?:\\quad\s*)?=")
# As in `r₁ ≈ 0.25 and r₂ ≈ 0.92 are the roots of 4x⁵ = 4x − 1 in (0, 1/2) and (1/2, 1)`.
_SIZE = r"(?:\s*(?:≈|\\approx)\s*[-−]?[\d.]+(?:\s*(?:[·×]|\\cdot|\\times)\s*10\S+?(?=\s|,\s))?)?"
_SUBJECT = re.compile(rf"{_HEAD}{_SIZE}{_GAP}{{0,60}}+")
_IS_THE_ROOT = re.compile(r"(?:is|are)\s+the\s+(?:only\s+|unique\s+)?(?:root|solution|zero)s?\s+of\b")
_IN = re.compile(r"(?:\bin\b|∈)\s*(?=(?:\\left)?[(\[])")
_GAPS = re.compile(rf"{_GAP}*+")
_JOINT = re.compile(
    rf"(?:,|;|(?:\\text\{{\s*)?\b(?:with|for)\b(?:\s*\}})?){_GAP}{{0,40}}+(?={_NAME}\s*=[^=,]*+(?!,\s*(?:[-−±]|\\pm\s*)?\d))"
)
_LAYOUT = re.compile(r"\\(?:begin|end)\{aligned\}|(?<=\\begin\{aligned\})\s*&|\\\\\s*&")
_LOOSE_END = re.compile(rf"(?:{_GAP}|\\text\{{\s*){{1,40}}$")
# An answer with several turning points has a branch between each two.
_MAX_DEFINITIONS = 40


class TypedDefinition(NamedTuple):
    """`texts` hold the formula of a name, or else the equation that it solves and its interval."""

    name: str
    arguments: list[str]
    texts: list[str]


def split_definitions(text: str, known: Collection[str]) -> tuple[str, list[TypedDefinition]]:
    """The text before the clause, and the definitions. Blanks keep everything in its column."""
    where = _WHERE.search(text) or _clause_without_where(text, known)
    if where is None:
        return text, []
    if "=" not in re.sub("[<>!]=", "", text[where.end() :]):
        return text[: where.start()] + "if".ljust(len(where[0])) + text[where.end() :], []
    text = _LAYOUT.sub(blank, text)
    text = text[: where.end()] + _TEXT.sub(_bare_words, text[where.end() :])
    found = list(_clauses(text, where.end()))
    if len(found) > _MAX_DEFINITIONS:
        raise Unreadable(where.start(), f"past the limit of {_MAX_DEFINITIONS} definitions")
    for head, _ in found:
        # The arguments only say what the name depends on.
        text = text.replace(head["head"], head["name"].ljust(len(head["head"])))
    definitions = [
        TypedDefinition(
            unicodedata.normalize("NFKC", head["name"]),
            re.findall(r"[^\s(),]+", head["arguments"]),
            [" " * start + _LOOSE_END.sub("", text[start:end]) for start, end in spans],
        )
        for head, spans in found
    ]
    return _LOOSE_END.sub("", text[: where.start()]), definitions


def _bare_words(found: re.Match[str]) -> str:
    r"""The words of a `\text{…}`, padded to the same length."""
    return f"{found[1]} ".rjust(len(found[0]))


def _clauses(text: str, start: int) -> Iterator[tuple[re.Match[str], list[tuple[int, int]]]]:
    """Each name, with where its texts start and end."""
    while (start := _past_gaps(text, start)) < len(text.rstrip(" \n.$")):
        if head := _DEFINITION.match(text, start):
            start = next(_next_definitions(text, head.end()), len(text))
            yield head, [(head.end(), start)]
            continue
        heads, verb = _subjects(text, start)
        if not (verb and (inside := _IN.search(text, verb.end()))):
            raise Unreadable(start, "expected a definition, such as u = 1 - t")
        start = inside.end()
        for head in heads:
            end = _end_of_bracket(text, start := _past_gaps(text, start))
            yield head, [(verb.end(), inside.start()), (start, end)]
            start = end


def _past_gaps(text: str, start: int) -> int:
    """The offset after the spaces, commas and "and" that stand at `start`."""
    return _GAPS.match(text, start).end()  # type: ignore[union-attr]


def _subjects(text: str, start: int) -> tuple[list[re.Match[str]], re.Match[str] | None]:
    """The names that stand here, and the words that make them roots, if those follow."""
    heads: list[re.Match[str]] = []
    while len(heads) <= _MAX_DEFINITIONS and (head := _SUBJECT.match(text, start)):
        heads.append(head)
        if verb := _IS_THE_ROOT.match(text, start := head.end()):
            return heads, verb
    return heads, None


def _next_definitions(text: str, start: int) -> Iterator[int]:
    """Where another definition follows."""
    for joint in re.finditer(r"[,;]|\band\b", text[start:]):
        following = _past_gaps(text, start + joint.start())
        if _DEFINITION.match(text, following) or _subjects(text, following)[1]:
            yield start + joint.start()


def _end_of_bracket(text: str, start: int) -> int:
    """The offset after the bracket that closes the one at `start`, or the end of the text."""
    depths = accumulate((character in "([{") - (character in ")]}") for character in text[start:])
    closed = (start + index for index, depth in enumerate(depths) if not depth and text[start + index] in ")]}")
    return next(closed, len(text) - 1) + 1


def _clause_without_where(text: str, known: Collection[str]) -> re.Match[str] | None:
    """The comma or the word in `Φ(c), c = ln 2`, if it comes before a name that has been used and has no meaning."""
    joint = _JOINT.search(text) if known else None
    if joint is None or name_key(joint["name"]) in known:
        return None
    before = text[: joint.start()]
    # After an earlier comma, the equation is the condition of a case.
    separators = [found.start() for found in re.finditer(r"[,;]", before)]
    is_first = is_balanced(before) and not any(is_balanced(before[:end]) for end in separators)
    return joint if is_first and joint["name"] in before and before.strip(" $") != joint["name"] else None
