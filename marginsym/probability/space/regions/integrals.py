"""Multiple integrals, one variable at a time, with the outer variables as parameters."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, permutations

from sympy import Add, Basic, Ci, Ei, Expr, Integral, S, Si, Symbol, acos, asin, betainc, cos, sin
from sympy.core.relational import Relational

from marginsym.cells import intervals
from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import in_one_generator
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.balls.intervals import bounds
from marginsym.exact.calculus import depends, symbols_of
from marginsym.exact.integrals import DefiniteIntegral, integrate
from marginsym.exact.signs.sign import inside, is_infinite
from marginsym.exact.solving.pieces import Piece, pieces
from marginsym.limits import activity
from marginsym.probability.attempts import first_answer, open_integrals
from marginsym.probability.distribution import Mean, Summand
from marginsym.probability.space.algebra.formulas import Point, at
from marginsym.probability.space.regions.domains import Domain
from marginsym.probability.space.regions.improper import improper_integral
from marginsym.probability.space.regions.settling import settled

# The number of cylinders grows exponentially with the variables.
_MOST_VARIABLES = 8
# Orders of integration to try. Each one that fails costs a whole decomposition.
_MOST_ORDERS = 3
# The degree that is charged for a variable that is not in a polynomial of one generator.
_TRANSCENDENTAL = 9

# The analytic pieces of an integrand in the innermost variable, on an interval.
Splitter = Callable[[Symbol, Expr, Expr], Iterable[Piece[Expr]]]


def mass_of(domain: Domain) -> Mean:
    """The integral of the density."""
    return integral([], lambda: S.One, domain)


def total(parts: Iterable[Mean]) -> Mean:
    listed = list(parts)
    return Mean(settled(Add(*(part.value for part in listed))), tuple(c for part in listed for c in part.summands))


@activity("integrating over the pieces of")
def integral(layers: Sequence[Basic], integrand: Callable[..., Expr], domain: Domain) -> Mean:
    """The integral of the density times `integrand`, which is given the formula or truth value of each layer."""

    def split(x: Symbol, low: Expr, high: Expr, values: tuple[Basic, ...] = ()) -> Iterator[Piece[Expr]]:
        if len(values) < len(layers):
            for a, b, value in pieces(layers[len(values)], x, low, high):
                yield from split(x, a, b, (*values, value))
        elif (factor := integrand(*values)) is not S.Zero:
            yield from pieces(factor * domain.density, x, low, high)

    attempts = (partial(_sweep, order, domain, split, _integrated) for order in _orders(domain, layers))
    # With three variables and a parameter, each order takes seconds, and seldom closes the last integral.
    return first_answer(attempts, lambda found: found.value, hasty=len(domain.ranges) > 2)


def analytic_integral(f: Expr, domain: Domain) -> Mean:
    """For an `f` that is proved analytic in the domain, where a search for its singular points would be in vain."""

    def add_up(part: Mean, x: Symbol, low: Expr, high: Expr) -> Expr:
        return integrate(f, x, low, high) if part.value == f else _integrated(part, x, low, high)

    attempts = (partial(_sweep, o, domain, lambda _, a, b: [Piece(a, b, f)], add_up) for o in _orders(domain, ()))
    return first_answer(attempts, lambda integration: integration.value)


def _whole(_: Symbol, low: Expr, high: Expr) -> list[Piece[Expr]]:
    return [Piece(low, high, S.One)]


def cylinders(domain: Domain, split: Splitter = _whole, about: Sequence[Basic] = ()) -> tuple[Summand, ...]:
    """The pieces that `split` gives within the domain, up to a null set. `about` guides the order of the variables."""
    return first_answer(
        partial(_sweep, order, domain, split, lambda *_: S.One) for order in _orders(domain, about)
    ).summands


def point_where(domain: Domain, split: Splitter = _whole, about: Sequence[Basic] = ()) -> Point | None:
    """A point of the domain within one of the pieces that `split` gives. None proves that they make up a null set."""
    if not (found := cylinders(domain, split, about)):
        return None
    point: Point = {}
    for x, *ends in reversed(found[0].limits):
        point[x] = inside(*(at(end, point) for end in ends))
    return point


def _orders(domain: Domain, layers: Sequence[Basic]) -> Iterator[tuple[Symbol, ...]]:
    """From the outermost variable in. Those that are easiest to solve for go inside."""
    if len(domain.ranges) > _MOST_VARIABLES:
        raise Unsupported(
            f"this needs an integral over {len(domain.ranges)} features, past the limit of {_MOST_VARIABLES}; "
            "more are taken only where eta and the rule each depend on one statistic, such as a linear form"
        )
    if len(domain.ranges) == 1:
        return iter([tuple(domain.ranges)])
    tests = [node.lhs - node.rhs for part in (*domain.conditions, *layers) for node in part.atoms(Relational)]
    degrees = {x: max((_degree(test, x) for test in tests), default=0) for x in domain.ranges}
    ranked = sorted(degrees, key=lambda x: -degrees[x])
    hardest = max(2, degrees[ranked[-1]])
    return (order for order in islice(permutations(ranked), _MOST_ORDERS) if degrees[order[-1]] <= hardest)


def is_solvable(test: Expr, variables: Iterable[Symbol]) -> bool:
    """False for a polynomial that no square root, and no single root of any order, solves for one of the variables."""
    forms = ((x, in_one_generator(test, x)) for x in variables if depends(test, x))
    return any(form is None or len(form[1]) <= 2 or _degree(test, x) <= 2 for x, form in forms)


def _degree(test: Basic, x: Symbol) -> int:
    """How hard it is to solve for `x`."""
    if not depends(test, x):
        return 0
    if not (test.is_Add or test.is_Mul or test.is_Symbol or (test.is_Pow and test.exp.is_Integer)):
        return max(_degree(part, x) for part in test.args)
    found = in_one_generator(test, x)
    if found is None:
        return _TRANSCENDENTAL
    return (len(found[1]) - 1 or 1) * (1 if found[0] == x else 1 + _degree(found[0], x))


def _sweep(order: Sequence[Symbol], domain: Domain, split: Splitter, add_up: Callable[..., Expr]) -> Mean:
    """The cylindrical decomposition in one order of the variables, with `add_up` applied from the innermost out."""
    x, *inner = order
    if inner:
        parts = intervals(x, *domain.ranges[x], lambda _: _sweep(inner, domain, split, add_up))
    else:
        spans = [domain.ranges[x]]
        for condition in sorted(domain.conditions, key=lambda condition: depends(condition, x)):
            spans = [(a, b) for span in spans for a, b, holds in pieces(condition, x, *span) if holds]
        parts = [(a, b, Mean(f, (Summand(f),))) for span in spans for a, b, f in split(x, *span) if f is not S.Zero]
    joined: list[tuple[Expr, Expr, Mean]] = []
    for low, high, part in parts:
        if joined and joined[-1][1:] == (low, part) and _can_be_cut_again(part.value):
            low = joined.pop()[0]
        if part.summands:
            joined.append((low, high, part))
    return total(
        Mean(
            add_up(part, x, low, high),
            tuple(Summand(f, (*limits, (x, low, high))) for f, limits, *_ in part.summands),
        )
        for low, high, part in joined
    )


def _can_be_cut_again(value: Expr) -> bool:
    """Whether `pieces` knows where the value is singular. If not, it is analytic between the cuts that gave it."""
    return not value.has(Integral, Inverse, Ei, Si, Ci, betainc)


def _integrated(part: Mean, x: Symbol, low: Expr, high: Expr) -> Expr:
    """The next integral of what the inner ones gave, in a form whose digits can be proved."""
    f = part.value
    parts = pieces(f, x, low, high) if _can_be_cut_again(f) else [Piece(low, high, f)]
    if any(depends(wave, x) for arc in f.atoms(asin, acos) for wave in arc.atoms(sin, cos)) and symbols_of(f) != {x}:
        # As for asin(t/sin(x)), the search for an antiderivative is long, and in vain.
        return Add(*(DefiniteIntegral(formula, (x, a, b)) for a, b, formula in parts))
    special = [inner for inner in f.atoms(Integral, Ei) if depends(inner, x)]
    ends = [low, high, *(end for inner in special if isinstance(inner, Integral) for end in inner.limits[0][1:])]
    if not (special and any(map(is_infinite, ends))):
        value = Add(*(integrate(formula, x, a, b) for a, b, formula in parts))
        # No tail of Ei is known at 0 or at infinity, so there the double integral is the better form.
        spans = (bounds(inner.args[0], x, low, high) for inner in special if isinstance(inner, Ei))
        if symbols_of(value) or not open_integrals(value) or all(span.sign() and span.is_finite() for span in spans):
            return value
    return Add(*(improper_integral(g, *limits, (x, low, high)) for g, limits, *_ in part.summands))
