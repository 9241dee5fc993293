"""The facts of a region as a polynomial system, in which each function is one more variable with known bounds."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from flint import arb, ctx, fmpq, fmpq_mpoly
from sympy import Abs, Expr, LambertW, S, atanh, ceiling, exp, floor, log

from marginsym.cells.functions import VALUES
from marginsym.cells.parameter_set import ParameterSet
from marginsym.cells.proofs.monotone import split_logarithms
from marginsym.cells.proofs.polynomial import System, satisfiable
from marginsym.cells.ranges import ValueRange
from marginsym.cells.signs import ANY, NEGATIVE, ZERO, Fact, Signs, only
from marginsym.errors import Unsupported
from marginsym.exact.algebra.polynomials import from_fmpq
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.algebra.ring import Ring
from marginsym.exact.balls.enclose import UNKNOWN, enclose
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.balls.recognise import exactly
from marginsym.exact.calculus import derivative, substitute, symbols_of
from marginsym.exact.signs.sign import is_infinite

# With more, the decomposition would only use up its steps.
_MAX_VARIABLES = 8
# The bounds of a function become coefficients of the system, so they are kept short.
_BITS = 40


def possible_signs(region: ParameterSet, expr: Expr, candidates: Signs) -> Signs:
    """The candidates that the polynomial system does not rule out, for an `expr` that is real throughout.

    This is a polynomial relaxation: it forgets all of a function but its bounds, so it has every solution that the
    facts have, and perhaps more.
    """
    facts = region.facts_about(symbols_of(expr))
    if len({node for part in (expr, *dict(facts)) for node in nodes(part) if isinstance(node, (log, atanh))}) > 1:
        expr, facts = split_logarithms(region, expr), [(split_logarithms(region, e), s) for e, s in facts]
    facts += _slopes(region, expr)
    own = set(_generators([expr]))
    described: set[Expr] = set()
    while new := [g for g in _generators([expr, *(part for part, _ in facts)]) if g not in described]:
        described.update(new)
        if len(described) > _MAX_VARIABLES:
            # Fewer facts prove less, and nothing false.
            return possible_signs(region.box, expr, candidates) if region.facts else candidates
        for generator in new:
            # The facts themselves are under examination, so their functions are bounded without them.
            facts += _bounds(region if generator in own else region.box, generator)
    ring = Ring(expr, *(part for part, _ in facts))
    system = _system(region, ring, facts)
    for candidate in sorted(candidates, key=abs, reverse=True):
        if not candidate and candidates == ANY and not region.thorough:
            break
        found = satisfiable(system + _system(region, ring, [(expr, only(candidate))]))
        if found is None and candidate:
            # The same decomposition would be too large for the other signs.
            return possible_signs(region.box, expr, candidates) if region.facts else candidates
        candidates -= only(candidate) if found is False else frozenset()
    return candidates


def is_proved_nonempty(region: ParameterSet) -> bool:
    """Whether the facts are polynomial in real parameters, and have a solution."""
    facts = region.facts_about(frozenset().union(*map(symbols_of, region.facts)))
    parts = [part for part, _ in facts]
    if not all(g.is_Symbol and not g.is_integer for g in _generators(parts)):
        return False
    return bool(satisfiable(_system(region, Ring(*parts), facts)))


def _slopes(region: ParameterSet, expr: Expr) -> Iterator[Fact]:
    """The slope of its function at each implicit solution. The mass near a crossing is a sum of their reciprocals."""
    for node in dict.fromkeys(node for node in nodes(expr) if isinstance(node, Inverse) and symbols_of(node)):
        slope = substitute(derivative(node.function, node.variable), node.variable, node)
        if set(_generators([slope])) <= set(_generators([expr])) and (way := region.orientation(slope)):
            yield slope, only(way)


def _generators(exprs: list[Expr]) -> list[Expr]:
    """The symbols, radicals and functions in which the expressions are rational."""
    ring = Ring(*exprs)
    return [ring.generator(index) for index in range(len(ring.powers))]


def _system(region: ParameterSet, ring: Ring, facts: list[Fact]) -> System:
    """The facts as polynomials of the ring. A quotient has the sign of its numerator times its denominator."""
    system = []
    for expr, signs in facts:
        top, bottom = ring.fraction(expr)
        if len(signs) == 1 and bottom.is_one() and not top.is_constant() and _of_integers(region, ring, top):
            system.append(_tightened(top, min(signs)))
        elif signs != ANY:
            system.append((top if signs == ZERO else top * bottom, signs))
            if not bottom.is_constant():
                system.append((bottom, ANY - ZERO))
    return system


def _of_integers(region: ParameterSet, ring: Ring, poly: fmpq_mpoly) -> bool:
    """Whether every variable of the polynomial takes integer values only."""
    used = (ring.generator(index) for index, degree in enumerate(poly.degrees()) if degree > 0)
    return all(region.is_whole(part) or isinstance(part, (floor, ceiling)) for part in used)


def _tightened(poly: fmpq_mpoly, sign: int) -> tuple[fmpq_mpoly, Signs]:
    """That a polynomial in integers has a sign, with the bound rounded to the next value that it can take.

    This is a Chvátal-Gomory cut: 2k > 1 becomes k >= 1.
    """
    constant = poly(*[0] * len(poly.degrees()))
    unit = reduce(fmpq.gcd, (poly - constant).coeffs(), fmpq(0))
    whole, level = (poly - constant) / unit, -constant / unit
    if sign:
        return whole - (level.floor() + 1 if sign > 0 else level.ceil() - 1), ZERO | only(sign)
    return (poly if level.q == 1 else poly**0), ZERO


def _bounds(region: ParameterSet, node: Expr) -> Iterator[Fact]:
    """Facts about one generator: its enclosure, the values of its function, and its relations to its argument."""
    if node.is_Symbol:
        return
    ball = _enclosure(region, node)
    if ball.is_finite():
        with ctx.workprec(_BITS):
            ends = from_fmpq(exactly(ball.lower())), from_fmpq(exactly(ball.upper()))
        # Opened up, since each closed bound doubles the search.
        slack = max(map(abs, ends)) / 2**_BITS or S.One
        yield from ValueRange(ends[0] - slack, ends[1] + slack).facts(node)
    if not symbols_of(node):
        return
    yield from VALUES.get(type(node), ValueRange()).facts(node)
    if isinstance(node, (Root, Inverse)):
        yield from ((node - end, region.signs(node - end)) for end in (node.low, node.high) if not is_infinite(end))
    yield node, region.signs(node)
    if isinstance(node, (floor, ceiling)):
        excess = (node - node.args[0]) * (1 if isinstance(node, ceiling) else -1)
        yield from ValueRange(S.Zero, S.One, True).facts(excess)
    elif isinstance(node, LambertW):
        yield node + 1, region.signs(node + 1)
    elif isinstance(node, Abs):
        yield (node - node.args[0]) * (node + node.args[0]), ZERO
    elif node.is_Pow and node.exp.is_Rational:
        # SymPy would turn the power of the root back into the base.
        yield node.func(node, node.exp.q, evaluate=False) - node.base**node.exp.p, ZERO
    elif node.is_Pow or isinstance(node, (exp, log)):
        if isinstance(node, log) and len(symbols_of(node)) > 1:
            yield node - node.args[0], NEGATIVE
        for level in dict.fromkeys((S.Zero if isinstance(node, log) else S.One, *_end_values(region, node))):
            yield node - level, region.signs(node - level)


def _end_values(region: ParameterSet, node: Expr) -> Iterator[Expr]:
    """The rational values of a function of one symbol at the ends of that symbol's range."""
    for x in symbols_of(node) if len(symbols_of(node)) == 1 else ():
        values = (substitute(node, x, end) for end in region.range(x)[:2] if end.is_Rational)
        yield from (value for value in values if value.is_Rational)


def _enclosure(region: ParameterSet, node: Expr) -> arb:
    """A ball around a generator on the constant bounds. A radical needs none, as its equation is exact."""
    spans = {x: region.range(x) for x in symbols_of(node)}
    if spans and (node.is_Pow and node.exp.is_Rational):
        return UNKNOWN
    if any(is_infinite(end) for span in spans.values() for end in span[:2]):
        return UNKNOWN
    try:
        with ctx.workprec(_BITS):
            return enclose(node, {x: enclose(span.low).union(enclose(span.high)) for x, span in spans.items()})
    except Unsupported:
        return UNKNOWN
