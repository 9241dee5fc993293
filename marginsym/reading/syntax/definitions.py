"""A closing clause such as `where u = 1 − t and w₁(t) = √u`, which names parts of a long formula."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection

from marginsym.reading.syntax.phrases import blank
from marginsym.reading.syntax.trees import Unreadable, is_balanced
from marginsym.reading.syntax.vocabulary import name_key

_WHERE = re.compile(r"\\text\{\s*where\s*\}|\bwhere\b")
_NAME = r"(?P<name>(?:\\[a-z]+|[^\W\d_])(?:_\d+|_\{\d+\}|[₀-₉]+|\d+)?)"
_ARGUMENTS = r"(?:\((?:\\?[^\W\d]\w*(?:,\s*)?)+\))?"
_GAP = r"(?:[\s,;&]|\\\\|\\q?quad|\\text\{\s*and\s*\}|\band\b)"
_DEFINITION = re.compile(rf"(?P<head>{_NAME}{_ARGUMENTS})\s*(?:\\quad\s*)?=")
_NEXT = re.compile(rf"(?:[,;]|\band\b\s*\}}?){_GAP}{{0,40}}+(?={_NAME}{_ARGUMENTS}\s*(?:\\quad\s*)?=)")
_JOINT = re.compile(
    rf"(?:,|;|(?:\\text\{{\s*)?\b(?:with|for)\b(?:\s*\}})?){_GAP}{{0,40}}+(?={_NAME}\s*=[^=,]*+(?!,\s*[-−±]?\d))"
)
_LAYOUT = re.compile(r"\\(?:begin|end)\{aligned\}|(?<=\\begin\{aligned\})\s*&|\\\\\s*&")
_LOOSE_END = re.compile(rf"(?:{_GAP}|\\text\{{\s*){{1,40}}$")
_MOST_DEFINITIONS = 12


def split_definitions(text: str, known: Collection[str]) -> tuple[str, list[tuple[str, str]]]:
    """The text before the clause, and each name with its formula. Blanks keep everything in its column."""
    where = _WHERE.search(text) or _unannounced(text, known)
    if where is None:
        return text, []
    if "=" not in re.sub("[<>!]=", "", text[where.end() :]):
        return text[: where.start()] + "if".ljust(len(where[0])) + text[where.end() :], []
    text = _LAYOUT.sub(blank, text)
    joints = list(_NEXT.finditer(text, where.end()))
    if len(joints) >= _MOST_DEFINITIONS:
        raise Unreadable(where.start(), f"past the limit of {_MOST_DEFINITIONS} definitions")
    starts = [len(text) - len(text[where.end() :].lstrip()), *(joint.end() for joint in joints)]
    parts = []
    for start, end in zip(starts, [*(joint.start() for joint in joints), len(text)], strict=True):
        if (found := _DEFINITION.match(text, start)) is None:
            raise Unreadable(start, "expected a definition, such as u = 1 - t")
        parts.append((found, end))
        # The arguments only say what the name depends on.
        text = text.replace(found["head"], found["name"].ljust(len(found["head"])))
    definitions = [
        (unicodedata.normalize("NFKC", found["name"]), " " * found.end() + _LOOSE_END.sub("", text[found.end() : end]))
        for found, end in parts
    ]
    return _LOOSE_END.sub("", text[: where.start()]), definitions


def _unannounced(text: str, known: Collection[str]) -> re.Match[str] | None:
    """The comma or the word in `Φ(c), c = ln 2`, if it comes before a name that has been used and has no meaning."""
    joint = _JOINT.search(text) if known else None
    if joint is None or name_key(joint["name"]) in known:
        return None
    before = text[: joint.start()]
    # After an earlier comma, the equation is the condition of a case.
    separators = [found.start() for found in re.finditer(r"[,;]", before)]
    is_first = is_balanced(before) and not any(is_balanced(before[:end]) for end in separators)
    return joint if is_first and joint["name"] in before and before.strip(" $") != joint["name"] else None
