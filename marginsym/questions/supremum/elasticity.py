"""Where the elasticity E = d log F / d log t rises and falls. It is free of alpha, so one chart serves every alpha."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from sympy import Expr, S, Symbol

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.balls.implicit import Root
from marginsym.exact.calculus import depends, derivative, has_parameters, size, substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import inside, sign
from marginsym.exact.solving.monotone import Branch, sign_chart
from marginsym.probability.margin_law import MonotoneBranch
from marginsym.questions.bands import Band
from marginsym.questions.paths import Path
from marginsym.questions.supremum.effort import is_short, is_solvable, is_worth_charting

_MOST_HALVINGS = 12

# An open interval, and the sign of a function on it.
Signed = tuple[Expr, Expr, int]


def elasticity_branches(band: Band, path: Path) -> list[Branch] | None:
    """The longest intervals on which E is monotone; none if it is constant. None if the formulas are too long."""
    x = path.x
    rate = derivative(path.mass, x) * path.level / derivative(path.level, x)
    if is_short(path):
        elasticity = tidy(rate / path.mass)
        if not depends(elasticity, x):
            return []
        if is_solvable(derivative(elasticity, x), x):
            return _branches(elasticity, path, sign_chart(derivative(elasticity, x), x, path.low, path.high))
    if band.runs or has_parameters(path.mass + path.level, x, path.low, path.high):
        return None
    rate = factored(rate)
    rate_elasticity = tidy(log_derivative(rate, x) * path.level / derivative(path.level, x))
    if not is_worth_charting(rate_elasticity, x) or not any(has_no_zero(curve.branch) for curve in band.curves):
        return None
    elasticity = min(tidy(rate) / path.mass, tidy(rate / path.mass), key=size)
    return _branches(elasticity, path, _chart_from_the_rate(path, rate, rate_elasticity))


def _branches(f: Expr, path: Path, chart: Iterable[Signed]) -> list[Branch]:
    """The branches of a function, given the signs of its derivative. A point where it only pauses ends none."""
    starts = [next(group) for _, group in groupby(chart, key=lambda piece: piece[2])]
    turns = [low for low, _, _ in starts[1:]]
    first, last = (tidy(limit(f, path.x, *end)) for end in ((path.low, 1), (path.high, -1)))
    inner = [substitute(f, path.x, turn) for turn in turns]
    values = [first, *(value if value.has(Root) else tidy(value) for value in inner), last]
    parts = zip(pairwise([path.low, *turns, path.high]), pairwise(values), starts, strict=True)
    return [Branch(f, path.x, *ends, *limits, way) for ends, limits, (_, _, way) in parts]


def _chart_from_the_rate(path: Path, rate: Expr, rate_elasticity: Expr) -> Iterator[Signed]:
    """The signs of E', for an F that is itself too hard to solve with, as one with erf is.

    The rate w = dF / d log t has an elasticity e, and both are free of F. Now dE / d log t has the sign of
    H = e F - w, and H' = e' F. So H has at most one zero wherever e is monotone.
    """
    x, excess = path.x, rate_elasticity * path.mass - rate
    for low, high, way in sign_chart(factored(derivative(rate_elasticity, x)), x, path.low, path.high):
        before, after = _sign_beside(excess, path, low, 1) or way, _sign_beside(excess, path, high, -1) or -way
        if before == after:
            yield low, high, before * path.way
            continue
        if (ends := bracket(excess, x, low, high, before)) is None:
            raise Unsupported(f"cannot locate the zero of {brief(excess)}")
        turn = Root(excess, x, *ends)
        yield from ((low, turn, before * path.way), (turn, high, after * path.way))


def _sign_beside(f: Expr, path: Path, point: Expr, side: int) -> int:
    """The sign of the limit of a function that is continuous inside a path."""
    is_an_end = point in (path.low, path.high)
    return sign(limit(f, path.x, point, side) if is_an_end else substitute(f, path.x, point))


def bracket(f: Expr, x: Symbol, low: Expr, high: Expr, before: int) -> tuple[Expr, Expr] | None:
    """Rationals around the one zero between two points, at which `f` changes from the sign `before` to the other."""
    found: dict[int, Expr] = {}
    for _ in range(_MOST_HALVINGS):
        point = inside(low, high)
        if (side := sign(substitute(f, x, point))) == 0:
            return inside(low, point), inside(point, high)
        found[side] = point
        if len(found) == 2:
            return found[before], found[-before]
        low, high = (point, high) if side == before else (low, point)
    return None


def log_derivative(f: Expr, x: Symbol) -> Expr:
    """f'/f, as a sum over the factors of f."""
    parts = ((factor, power) for factor, power in factors(f)[1] if depends(factor, x))
    return sum((power * derivative(factor, x) / factor for factor, power in parts), S.Zero)


def has_no_zero(branch: MonotoneBranch) -> bool:
    """Whether the density is positive all along a curve."""
    return len(sign_chart(branch.density, branch.x, *(branch.near, branch.far)[:: branch.way])) == 1
