"""Cases that are typed without the comma or the "if" that the grammar expects."""

from __future__ import annotations

from itertools import accumulate, pairwise

from lark import Token

from marginsym.reading.syntax.bars import ENDS_VALUE, STARTS_VALUE, is_comparison


def mark_cases(tokens: list[Token], text: str) -> None:
    """Supply them, in place."""
    if "\n" in text.strip():
        _mark_lines(tokens, text)
    _mark_ranges(tokens)
    first_row = next((index for index, token in enumerate(tokens) if token.type == "IF"), len(tokens))
    for index in range(first_row, len(tokens)):
        if tokens[index] == "and" and _is_a_row(tokens[index + 1 :]):
            tokens[index] = tokens[index].update("COMMA", ",")


def _is_a_row(tokens: list[Token]) -> bool:
    """In `2t if t < 1/2 and 1 otherwise`, what follows the "and" is a value, and no further condition."""
    for token in tokens:
        if token.type in ("IF", "OTHERWISE"):
            return True
        if is_comparison(token) or token.type in ("PROPERTY", "AND") or token in ("true", "false"):
            break
    return False


def _mark_lines(tokens: list[Token], text: str) -> None:
    """A line break between two lines that each hold a condition stands for a comma."""
    depths = _depths(tokens)
    breaks = [i for i in range(1, len(tokens)) if "\n" in text[tokens[i - 1].end_pos : tokens[i].start_pos]]
    lines = list(pairwise([0, *breaks, len(tokens)]))
    for (start, cut), (_, end) in reversed(list(pairwise(lines))):
        before, after = tokens[cut - 1], tokens[cut]
        starts = after.type in STARTS_VALUE or (after.type == "SIGN" and _is_a_row(tokens[cut:end]))
        is_plain = "\\\\" not in text[before.end_pos : after.start_pos]
        ends = before.type in (*ENDS_VALUE, "OTHERWISE", "PROPERTY")
        if starts and ends and is_plain and not depths[cut - 1]:
            halves = _outside(tokens[start:cut]), _outside(tokens[cut:end])
            if all(any(token.type in ("RELATION", "IF", "OTHERWISE") for token in half) for half in halves):
                tokens.insert(cut, after.update("COMMA", ";"))


def _outside(line: list[Token]) -> list[Token]:
    """The tokens outside the brackets of a line, and those of its range."""
    marked = _with_range(line)
    return [token for token, depth in zip(marked, _depths(marked), strict=True) if not depth]


def _depths(tokens: list[Token]) -> list[int]:
    """How many brackets are open after each token."""
    return list(accumulate((token.type == "OPEN") - (token.type == "CLOSE") for token in tokens))


def _mark_ranges(tokens: list[Token]) -> None:
    depths = _depths(tokens)
    commas = [index for index, token in enumerate(tokens) if token.type == "COMMA" and not depths[index]]
    for before, end in reversed(list(pairwise([-1, *commas, len(tokens)]))):
        tokens[before + 1 : end] = _with_range(tokens[before + 1 : end])


def _with_range(row: list[Token]) -> list[Token]:
    """In `2√t  (t ≤ 1/4)`, the condition that stands apart at the end says where the formula holds."""
    start = max((index + 1 for index, depth in enumerate(_depths(row)[:-1]) if not depth), default=0)
    value, bracket, rest = row[:start], row[start : start + 1], row[start + 1 : -1]
    if not (value and bracket == ["("] and value[-1].type in ENDS_VALUE and rest):
        return row
    if rest[0].type in ("IF", "OTHERWISE"):
        return value + rest
    compares = [any(token.type == "RELATION" for token in part) for part in (value, rest)]
    is_apart = value[-1].end_pos != bracket[0].start_pos
    if is_apart and compares == [False, True] and not any(token.type == "IF" for token in row):
        return [*value, bracket[0].update("IF", "if"), *row[start:]]
    return row
