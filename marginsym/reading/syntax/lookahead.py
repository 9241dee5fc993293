"""Two passes over the tokens, for what the scanner cannot tell without looking ahead.

`settle_bars` decides whether each `|` starts or ends an absolute value, or means "or" or "such that". `mark_cases`
supplies the commas and the "if" that typed cases leave out.
"""

from __future__ import annotations

from itertools import accumulate, pairwise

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
    """The terminal for the bar at `index`, where `depth` absolute values are open.

    A bar that follows no value opens one. Otherwise it closes one if it can, unless the later bars show that it opens.
    """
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


def mark_cases(tokens: list[Token], text: str) -> None:
    """Insert the commas and the "if" that the grammar expects between cases, in place."""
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
    """Apply `_with_range` to each part between commas, in place."""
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
