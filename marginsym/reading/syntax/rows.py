"""Cases that are typed without the comma or the "if" that the grammar expects."""

from __future__ import annotations

from lark import Token

from marginsym.reading.syntax.bars import ENDS_VALUE, is_comparison


def mark_cases(tokens: list[Token]) -> None:
    """Supply them, in place."""
    _mark_range(tokens)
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


def _mark_range(tokens: list[Token]) -> None:
    """In `2√t  (t ≤ 1/4)`, the condition that stands apart at the end says where the formula holds."""
    depth = 0
    for index in range(len(tokens) - 1, 0, -1):
        depth += (tokens[index].type == "CLOSE") - (tokens[index].type == "OPEN")
        if depth == 0:
            before, bracket = tokens[index - 1], tokens[index]
            compares = [any(token.type == "RELATION" for token in part) for part in (tokens[:index], tokens[index:])]
            is_apart = bracket == "(" and before.type in ENDS_VALUE and before.end_pos != bracket.start_pos
            if is_apart and compares == [False, True] and not any(token.type == "IF" for token in tokens):
                tokens.insert(index, bracket.update("IF", "if"))
            return
