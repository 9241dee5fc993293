"""What each `|` is: the start or the end of an absolute value, "or", or the "such that" of a set."""

from __future__ import annotations

from lark import Token

from marginsym.reading.syntax.vocabulary import CONDITION_CALLS

ENDS_VALUE = {"NUMBER", "NAME", "CLOSE", "END_FENCE", "POSTFIX"}
STARTS_VALUE = {"NUMBER", "NAME", "OPEN", "FENCE", "FUNCTION", "ROOT", "STACK"}


def settle_bars(tokens: list[Token]) -> None:
    """Replace each BAR, in place. The other brackets are known to be balanced."""
    # For each bracket that is open: where it starts, and how many absolute values are open in it.
    starts, depths = [-1], [0]
    for index, token in enumerate(tokens):
        if token.type in ("OPEN", "FENCE"):
            starts.append(index)
            depths.append(0)
        elif token.type in ("CLOSE", "END_FENCE"):
            starts.pop()
            depths.pop()
        elif token.type == "BAR":
            terminal = _role(tokens, index, depths[-1])
            depths[-1] += {"FENCE": 1, "END_FENCE": -1}.get(terminal, 0)
            if terminal == "OR" and starts[-1] >= 0 and tokens[starts[-1]] == "{":
                before = tokens[starts[-1] : index]
                if not any(other.type == "COLON" or (is_comparison(other) and other != "∈") for other in before):
                    terminal = "COLON"
            tokens[index] = token.update(terminal, "abs")


def _role(tokens: list[Token], index: int, depth: int) -> str:
    if index == 0 or tokens[index - 1].type not in ENDS_VALUE:
        return "FENCE"
    later = _later_bars(tokens, index)
    if depth == 0:
        return "FENCE" if len(later) % 2 else "OR"
    # In |1 − 2|x|| the second bar opens, because the third can only close.
    opens = (
        len(later) > depth
        and _starts_value(tokens, index + 1)
        and tokens[later[0] - 1].type in ENDS_VALUE
        and not _starts_value(tokens, later[0] + 1)
    )
    return "FENCE" if opens else "END_FENCE"


def _later_bars(tokens: list[Token], index: int) -> list[int]:
    """The bars after this one, within the same brackets and before the next comparison."""
    found, level = [], 0
    for position in range(index + 1, len(tokens)):
        token = tokens[position]
        level += (token.type in ("OPEN", "FENCE")) - (token.type in ("CLOSE", "END_FENCE"))
        if level < 0 or is_comparison(token):
            break
        if level == 0 and token.type == "BAR":
            found.append(position)
    return found


def _starts_value(tokens: list[Token], index: int) -> bool:
    return index < len(tokens) and tokens[index].type in STARTS_VALUE


def is_comparison(token: Token) -> bool:
    return token.type == "RELATION" or (token.type == "FUNCTION" and token in CONDITION_CALLS)
