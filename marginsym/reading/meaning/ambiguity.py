"""Spellings that people use in two senses. Each is refused with its cause, since a guess could be wrong."""

from __future__ import annotations

from collections.abc import Collection

from marginsym.reading.syntax.trees import Node, Unreadable, bare, brackets, first, kind, last, unsigned

# Before a bracket, these are more often functions that we do not know than factors.
_FUNCTION_LETTERS = {"f", "g", "F", "O", "o", "P", "S", "eta", "sigma", "psi"}


def check_neighbours(before: Node, after: Node, known: Collection[str]) -> None:
    """Refuse two factors side by side that may be no product, as in `2 3`, `e^2x` and `f(x)`."""
    if kind(first(after)) == "NUMBER" and kind(before) != "head" and kind(last(before)) in ("NUMBER", "NAME"):
        # As in 2^k 3^k.
        is_second_power = kind(after) == "power" and kind(last(before)) == "NAME" and not _touch(before, after)
        if not is_second_power:
            raise Unreadable(after, "a sign is missing before this number")
    if kind(before) == "NUMBER" and after == "…":
        raise Unreadable(after, "the dots leave the number open; write a fraction, or round the decimal")
    if kind(before) == "NUMBER" and kind(after) == "stacked" and first(after) == "fraction":
        if all(kind(bare(part)) == "NUMBER" for part in after.children[1:]):
            raise Unreadable(after, "this could be a mixed number or a product; put + or * before the fraction")
    elif kind(before) == "power" and kind(first(after)) == "NAME" and _touch(before, after):
        base = before.children[0]
        if (base == "e" or kind(base) == "NUMBER") and kind(last(before)) in ("NUMBER", "NAME"):
            raise Unreadable(after, "it is not clear where the exponent ends; add brackets, as in e^(2x)")
    elif kind(before) == "NAME" and before in _FUNCTION_LETTERS and before not in known and brackets(after) == "()":
        advice = ", or sigmoid(...) for the logistic function" * (before == "sigma")
        raise Unreadable(before, f"{before} is not a known function; write {before}*(...) for a product{advice}")


def check_division(before: Node, slash: Node, after: Node) -> None:
    """Refuse a slash whose reach is unclear, as in `a/bc` and `sin x/2`."""
    before, after = unsigned(before), unsigned(after)
    if kind(after) == "run" and kind(after.children[0]) != "head" and _touch(*after.children[:2]):
        raise Unreadable(after.children[1], "a/bc could be a/(bc) or (a/b)c; add brackets")
    functions = [part for part in before.children if kind(first(part)) == "FUNCTION"] if kind(before) == "run" else []
    # Nobody means sin(x/x) by `sin x/x`.
    if functions and kind(functions[-1]) == "head" and before.children[-2:] != [functions[-1], after]:
        argument = before.children[-1]
        if kind(after) == "NUMBER" or (kind(argument) in ("NUMBER", "NAME") and kind(first(after)) != "FUNCTION"):
            name = first(functions[-1])
            raise Unreadable(slash, f"{name} a/b could be {name}(a/b) or {name}(a)/b; add brackets")


def check_conditions(entries: list[Node]) -> None:
    """Refuse commas mixed with "or", as in `x > 0, y > 0 or x < 0, y < 0`."""
    for entry in entries if len(entries) > 1 else ():
        if kind(entry) == "either":
            raise Unreadable(entry.children[1], "it is not clear how far this 'or' reaches; write 'and' for each comma")


def _touch(before: Node, after: Node) -> bool:
    """Whether no space stands between two nodes."""
    return bool(last(before).end_pos == first(after).start_pos)
