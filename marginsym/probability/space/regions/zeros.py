"""The isolated common zeros of some functions, and the equations that say where their gradients are dependent."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations

from sympy import Expr, S, Symbol

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import LARGEST_RESULTANT, coefficients, factors, resultant_effort
from marginsym.exact.algebra.ring import Ring, expand
from marginsym.exact.balls.intervals import span_over
from marginsym.exact.calculus import involves, size, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import compare, sign
from marginsym.exact.solving.roots import zeros
from marginsym.probability.space.algebra.formulas import Point, at, gradient, graph_of, is_graph, variables_of
from marginsym.probability.space.algebra.matrices import determinant
from marginsym.probability.space.regions.domains import Box, spans_of


def degeneracy(functions: Sequence[Expr], variables: Sequence[Symbol]) -> list[Expr]:
    """What vanishes at the points where the functions are all 0 and their gradients are linearly dependent."""
    choices = combinations(variables, len(functions))
    minors = (expand(determinant([gradient(f, list(chosen)) for f in functions])) for chosen in choices)
    return [*functions, *(minor for minor in dict.fromkeys(minors) if minor != 0)]


def common_zeros(equations: Sequence[Expr], box: Box) -> list[Point]:
    """A finite list of solutions that holds all those within the box."""
    pending = [e for e in dict.fromkeys(equations) if not (involves(e, box) and vanishes(e))]
    if any(sign(e) for e in pending if not involves(e, box)):
        return []
    pending = sorted((e for e in pending if involves(e, box)), key=lambda e: (len(symbols_of(e)), size(e)))
    if not pending:
        if box:
            raise Unsupported(f"the points where it is not smooth are not isolated: {', '.join(map(str, box))} is free")
        return [{}]
    spans = spans_of(box)
    for index, equation in enumerate(pending):
        parts = [(part, power) for part, power in factors(equation)[1] if power > 0 and involves(part, box)]
        kept = [part for part, _ in parts if not span_over(part, spans).sign()]
        if len(kept) != 1 or (size(kept[0]) < size(equation) and len(parts) + parts[0][1] > 2):
            others = [*pending[:index], *pending[index + 1 :]]
            return distinct(point for part in kept for point in common_zeros([part, *others], box))
        pending[index] = kept[0]
    return _by_elimination(pending, box)


def _by_elimination(equations: list[Expr], box: Box) -> list[Point]:
    """By an equation in one variable, by one that is linear in a variable, or else by resultants."""

    def without(x: Symbol) -> Box:
        return {y: ends for y, ends in box.items() if y != x}

    for equation in equations:
        if len(used := variables_of([equation], box)) == 1:
            [x] = used
            return [
                {x: root, **point}
                for root in zeros(equation, x, box[x][0] - S.Half, box[x][1] + S.Half)
                for point in common_zeros([substitute(e, x, root) for e in equations if e != equation], without(x))
            ]
    for equation, x in ((e, x) for e in equations for x in box if is_graph(e, x, box)):
        image = graph_of(equation, x)[0]
        rest = [substitute(e, x, image) for e in equations if e != equation]
        return [{x: tidy(at(image, point)), **point} for point in common_zeros(rest, without(x))]
    x = min(variables_of(equations, box), key=lambda x: sum(len(coefficients(e, x) or range(99)) for e in equations))
    first, *others = (e for e in equations if x in symbols_of(e))
    shadow = [*(e for e in equations if x not in symbols_of(e)), *(_resultant(first, other, x) for other in others)]
    return [
        {**point, **lifted}
        for point in common_zeros(shadow, without(x))
        for lifted in common_zeros([expand(at(e, point)) for e in equations], {x: box[x]})
    ]


def _resultant(left: Expr, right: Expr, x: Symbol) -> Expr:
    ring = Ring(left, right)
    (first, _), (second, _) = ring.fraction(left), ring.fraction(right)
    moving = [index for index in range(len(ring.powers)) if x in symbols_of(ring.generator(index))]
    index = moving[0]
    effort = resultant_effort(first, second, index)
    if len(moving) > 1 or effort > LARGEST_RESULTANT:
        raise Unsupported(f"cannot find where both {brief(left)} and {brief(right)} vanish")
    return ring.expr(first.resultant(second, index))


def distinct(points: Iterable[Point]) -> list[Point]:
    """Without repeats. One that leaves some coordinates free stands for all those that fix them."""
    kept: list[Point] = []
    for point in sorted(points, key=len):
        if not any(all(x in point and not compare(value, point[x]) for x, value in old.items()) for old in kept):
            kept.append(point)
    return kept
