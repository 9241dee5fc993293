"""Sets that are given by an index: the points kπ, or the intervals [2kπ, (2k + 1)π], for k in ℤ."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

from sympy import ConditionSet, Dummy, Expr, ImageSet, Lambda, Mod, Range, S, Set, Union, expand
from sympy.logic.boolalg import And

from marginsym.exact.algebra.factoring import coefficients
from marginsym.exact.signs.sign import ascending, known_sign
from marginsym.reading.meaning.builder import Builder
from marginsym.reading.meaning.relations import SetOrCondition, comparison
from marginsym.reading.syntax.trees import Node, Unreadable, brackets, inside, is_equation, is_membership, kind

# With these letters, `n ≥ 0` alone says that n is whole.
_INTEGER_LETTERS = "ijklmn"
_LEAST = {"positive": 1, "nonnegative": 0}
_WHOLE_NUMBERS = (S.Integers, S.Naturals, S.Naturals0)
_EQUAL_STEPS = "dots may continue equal steps, as in {1, 3, ..., 9} or {π, 2π, ...}"


class Index(NamedTuple):
    """A variable that runs through some values or, with a `parity`, through twice each of them plus that."""

    variable: Node
    values: Set
    parity: int | None = None


def index_of(builder: Builder, entries: Sequence[Node]) -> Index | None:
    """What `k ∈ Z`, `k = 0, 1, ...`, `k odd` or `k integer, k ≥ 1` says, or None if the entries are no such thing."""
    facts = [fact for entry in entries for fact in (entry.children[::2] if kind(entry) == "both" else [entry])]
    if kind(facts[0]) not in ("chain", "declaration") or kind(variable := facts[0].children[0]) != "NAME":
        return None
    if is_equation(facts[0]):
        return Index(variable, builder.finite_set([facts[0].children[2], *facts[1:]])) if facts[1:] else None
    if is_membership(facts[0]) and not facts[1:]:
        return Index(variable, builder.plain_set(facts[0].children[2]))
    least, words = S.NegativeInfinity, set()
    for fact in facts:
        if kind(fact) not in ("chain", "declaration") or fact.children[0] != variable:
            return None
        if kind(fact) == "declaration":
            words.update(fact.children[1:])
        elif is_membership(fact) and (values := builder.plain_set(fact.children[2])) in _WHOLE_NUMBERS:
            least, words = max(least, values.inf), words | {"integer"}
        elif fact.children[1::2] in ([">"], [">="]) and (start := builder.formula(fact.children[2])).is_Integer:
            least = max(least, start + int(fact.children[1] == ">"))
        else:
            return None
    if not words <= {"integer", "odd", "even", *_LEAST} or not (words - _LEAST.keys() or variable in _INTEGER_LETTERS):
        return None
    least = max([least, *(S(_LEAST[word]) for word in words & _LEAST.keys())])
    parity = 1 if "odd" in words else 0 if "even" in words else None
    if least.is_infinite:
        return Index(variable, S.Integers, parity)
    return Index(variable, Range(least if parity is None else (least - parity + 1) // 2, S.Infinity), parity)


def family(builder: Builder, members: Sequence[Node], index: Index) -> SetOrCondition:
    """The union of points or intervals, which may be written as conditions on x, over an index."""
    parts = [part for one in members for part in (one.children[::2] if _is_a_union(one) else [one])]
    found = [_family(builder, part, index) for part in parts]
    return found[0] if len(found) == 1 else Union(*found, evaluate=False)


def _is_a_union(node: Node) -> bool:
    return kind(node) == "either" or (kind(node) == "union" and set(node.children[1::2]) == {"∪"})


def _family(builder: Builder, member: Node, index: Index) -> Set:
    """The union of one point or interval over the index."""
    if is_equation(member) and kind(member.children[0]) == "NAME":
        return points(builder, member.children[2], index)
    if is_membership(member) and kind(member.children[0]) == "NAME":
        return _family(builder, member.children[2], index)
    if kind(member) == "chain" and len(member.children) == 5 and kind(member.children[2]) == "NAME":
        low, first, _, second, high = member.children
        if {first, second} <= {"<", "<="}:
            return _intervals(builder, [low, high], (first, second), index)
    if kind(member) == "group" and len(inside(member)) == 2 and brackets(member) != "{}":
        first, second = ("<" if bracket in "()" else "<=" for bracket in brackets(member))
        return _intervals(builder, inside(member), (first, second), index)
    return points(builder, member, index)


def list_with_dots(builder: Builder, entries: list[Node]) -> Set:
    """A list with dots: `1, 3, ..., 9`, `π, 2π, ...`, `..., -1, 0, 1, ...` or `0, ±π, ±2π, ...`."""
    dots = entries[entries.index("…")]
    down, up = entries[0] == "…", entries[-1] == "…"
    listed = entries[down : len(entries) - up]
    cut = listed.index("…") if "…" in listed else len(listed)
    if not listed or "…" in listed[cut + 1 :] or (cut < len(listed) and (up or down)):
        raise Unreadable(dots, _EQUAL_STEPS)
    start, end = builder.points(listed[:cut]), builder.points(listed[cut + 1 :])
    if not all(isinstance(point, Expr) for point in start + end):
        raise Unreadable(dots, _EQUAL_STEPS)
    if len(start) > cut and up:
        # The signs ± make the list run both ways.
        start, down = ascending(start), True
    steps = {expand(after - before) for part in (start, end) for before, after in pairwise(part)}
    steps = steps or ({S.One} if start[0].is_Integer else set())
    if len(steps) != 1 or 0 in steps:
        raise Unreadable(dots, _EQUAL_STEPS)
    origin, step = (start[-1], -steps.pop()) if down and not up else (start[0], steps.pop())
    count = expand((end[-1] - origin) / step) + 1 if end else S.Infinity
    if end and not (count.is_Integer and count >= len(start) + len(end) - 1):
        raise Unreadable(entries[-1], f"steps of {step} never reach {end[-1]}")
    if up and down and step in (1, -1) and origin.is_Integer:
        return S.Integers
    if origin.is_Integer and step.is_Integer and not (up and down):
        return Range(origin, origin + step * count, step)
    k = Dummy("k", real=True)
    return ImageSet(Lambda(k, origin + step * k), S.Integers if up and down else Range(count) if end else S.Naturals0)


def points(builder: Builder, formula: Node, index: Index) -> Set:
    """The values of a formula, as its variable runs through the indices."""
    with _with_index_bound(builder, index) as k:
        images = [ImageSet(Lambda(k, value), index.values) for value in builder.points([formula])]
    return Union(*images, evaluate=False) if len(images) > 1 else images[0]


def _intervals(builder: Builder, ends: list[Node], signs: tuple[str, str], index: Index) -> Set:
    """One interval and its shifts by a period, as a condition on the remainder."""
    x, indices = Dummy("x"), index.values
    with _with_index_bound(builder, index) as k:
        low, high = map(builder.formula, ends)
    line, width = coefficients(low, k) or [], expand(high - low)
    period: Expr = line[1] if len(line) == 2 else S.Zero
    is_apart = not width.has(k) and known_sign(width) == known_sign(period - width) == 1
    is_endless = isinstance(indices, Range) and indices.args[1:] == (S.Infinity, 1)
    if not (is_apart and (is_endless or indices in _WHOLE_NUMBERS)):
        raise Unreadable(ends[0], "expected intervals of one length with gaps between, as in [2kπ, (2k + 1)π], k ∈ Z")
    remainder = Mod(x - line[0], period, evaluate=False)
    holds = [comparison(S.Zero, signs[0], remainder), comparison(remainder, signs[1], width)]
    return ConditionSet(x, And(*holds, comparison(x, ">=", line[0] + period * indices.inf)), S.Reals)


@contextmanager
def _with_index_bound(builder: Builder, index: Index) -> Iterator[Dummy]:
    """Let the index run, while a member of its family is read."""
    if kind(index.variable) != "NAME":
        raise Unreadable(index.variable, "expected a variable")
    # SymPy's intersections go wrong unless the index is real.
    k = Dummy(str(index.variable), real=True)
    with builder.binding(index.variable, k if index.parity is None else 2 * k + index.parity):
        yield k
