"""Find one function of the features through which a formula depends on them all."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import sympy as sp
from flint import fmpq_mpoly
from sympy import Add, Basic, Expr, Max, Min, Mul, Piecewise, S, Symbol, default_sort_key
from sympy.functions.elementary.piecewise import ExprCondPair

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.algebra.ring import Ring, expand
from marginsym.exact.calculus import involves, size, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.probability.space.algebra.exponentials import one_exponential
from marginsym.probability.space.algebra.formulas import solved_for
from marginsym.sympy_internals import raw_node

# Each candidate costs a rewriting of the whole formula.
_MOST_CANDIDATES = 12


@dataclass(frozen=True)
class Statistic:
    """A formula is `outer` at `symbol` = `inner`."""

    symbol: Symbol
    inner: Expr
    outer: Basic


def statistic_of(expr: Basic, features: Collection[Symbol], symbol: Symbol) -> Statistic | None:
    """The innermost statistic that is found. A single feature stands for itself."""
    used = symbols_of(expr).intersection(features)
    if len(used) <= 1:
        x = next(iter(used or features))
        return Statistic(x, x, expr)
    for _, inner in zip(range(_MOST_CANDIDATES), _candidates(expr, used), strict=False):
        if (outer := through(expr, inner, used, symbol)) is not None:
            return _as_a_length(Statistic(symbol, inner, outer))
    return None


def _as_a_length(found: Statistic) -> Statistic:
    """The root of a sum of squares, if the formula holds nothing but that."""
    z, length = found.symbol, sp.Dummy(positive=True)
    squares = (term.as_coeff_Mul() for term in Add.make_args(found.inner))
    if not found.outer.has(sp.sqrt(z)) or not all(c > 0 and rest.is_Pow and rest.exp == 2 for c, rest in squares):
        return found
    outer = found.outer.xreplace({sp.sqrt(z): length})
    return found if outer.has(z) else Statistic(z, sp.sqrt(found.inner), outer.xreplace({length: z}))


def _candidates(node: Basic, used: frozenset[Symbol]) -> Iterator[Expr]:
    if not used <= symbols_of(node):
        return
    if node.is_Relational:
        node = node.lhs - node.rhs
    node = one_exponential(node)
    for part in () if isinstance(node, Expr) and is_polynomial(node, used) else node.args:
        yield from _candidates(part, used)
    if isinstance(node, Max | Min):
        yield node.func(*(part for part in node.args if involves(part, used)))
    elif (node.is_Add or node.is_Mul or node.is_Pow) and not node.has(Piecewise):
        if (core := _core(node, used)) is not None:
            yield core
        elif len(used) == 2:
            first, second = sorted(used, key=default_sort_key)
            yield first / second
        yield _stripped(node, used)


def _stripped(expr: Expr, used: Collection[Symbol]) -> Expr:
    """Without constant terms and factors."""
    moving = [part for part in expr.args if involves(part, used)]
    if (expr.is_Add or expr.is_Mul) and len(moving) < len(expr.args):
        return _stripped(expr.func(*moving), used)
    return expr


def _moving(ring: Ring, used: Collection[Symbol]) -> list[int]:
    return [
        i
        for i, (base, power, _) in enumerate(ring.powers)
        if not (symbols_of(base) | symbols_of(power)).isdisjoint(used)
    ]


def _core(expr: Expr, used: frozenset[Symbol]) -> Expr | None:
    """If the polynomial `expr` is g(h), then h - h(p) is the factor of g(h) - g(h(p)) that vanishes at a typical p."""
    ring = Ring(expr)
    (top, bottom), moving = ring.fraction(expr), _moving(ring, used)
    if any(bottom.degrees()[i] > 0 for i in moving) or all(top.degrees()[i] <= 0 for i in moving):
        return None
    point: dict[str | int, int] = {i: 3 + i * (i + 4) for i in moving}
    level = top - top.subs(point)
    for factor, _ in level.factor()[1]:
        if factor.subs(point).is_zero():
            core = ring.expr(factor - factor.subs(dict.fromkeys(moving, 0)))
            core = core.as_content_primitive()[1]
            core = -core if core.could_extract_minus_sign() else core
            shorter = [part for part in _written(expr, used) if size(part) < size(core) - len(Add.make_args(core))]
            return next((part for part in shorter if _polynomial_in(part, core, used, Symbol("z"), 1)), core)
    return None


def _written(expr: Expr, used: frozenset[Symbol]) -> Iterator[Expr]:
    """The parts of `expr` that hold all the features, such as a sum of squares that is better left as it is."""
    if used <= symbols_of(expr):
        yield _stripped(expr, used)
        for part in expr.args:
            yield from _written(part, used)


def through(expr: Basic, inner: Expr, features: Collection[Symbol], symbol: Symbol) -> Basic | None:
    """`expr` as a formula in `symbol`, which stands for `inner`, if it is found to be one."""
    if not involves(expr, features):
        return expr
    if expr == inner:
        return symbol
    if expr.is_Symbol:
        return None
    if expr.is_Relational:
        gap = through(expr.lhs - expr.rhs, inner, features, symbol)
        return None if gap is None else build.relation(gap, expr.rel_op, S.Zero)
    expr = one_exponential(expr)
    parts = [through(part, inner, features, symbol) for part in expr.args]
    done = [part for part in parts if part is not None]
    left = [part for part, found in zip(expr.args, parts, strict=True) if found is None]
    if not left:
        return raw_node(type(expr), *done) if isinstance(expr, Piecewise | ExprCondPair) else expr.func(*done)
    regroups = done and isinstance(expr, Add | Mul | Max | Min)
    if regroups and (rest := _algebraic(expr.func(*left), inner, features, symbol)) is not None:
        return expr.func(*done, rest)
    return _algebraic(expr, inner, features, symbol) if expr.is_Add or expr.is_Mul or expr.is_Pow else None


def _algebraic(expr: Expr, inner: Expr, features: Collection[Symbol], symbol: Symbol) -> Expr | None:
    used = symbols_of(inner).intersection(features)
    if not used <= symbols_of(expr):
        return None
    if expr == inner:
        return symbol
    if (found := _polynomial_in(expr, inner, features, symbol)) is not None or is_polynomial(inner, features):
        return found
    for y in sorted(used, key=default_sort_key):
        if (value := solved_for(inner, y, symbol)) is not None:
            found = factored(substitute(expr, y, value))
            return found if not involves(found, features) else None
    return None


def _polynomial_in(
    expr: Expr, inner: Expr, features: Collection[Symbol], symbol: Symbol, degree: int | None = None
) -> Expr | None:
    """`expr` as a rational function of `inner`, which must be a polynomial in its generators."""
    try:
        ring = Ring(expr, inner)
        sides, (above, below) = ring.fraction(expr), ring.fraction(inner)
    except Unsupported:  # too large to multiply out
        return None
    origin: dict[str | int, int] = dict.fromkeys(_moving(ring, features), 0)
    core = above - above.subs(origin)
    if below != below.subs(origin) or core.is_zero():
        return None
    value = symbol * ring.expr(below) - ring.expr(above.subs(origin))

    def digits(poly: fmpq_mpoly) -> list[Expr] | None:
        found = []
        while not poly.is_zero():
            found.append(ring.expr(constant := poly.subs(origin)))
            poly, rest = divmod(poly - constant, core)
            if not rest.is_zero():
                return None
        return found

    top, bottom = map(digits, sides)
    if top is None or bottom is None or (degree is not None and len(top) > degree + 1):
        return None
    formula = Add(*(c * value**k for k, c in enumerate(top))) / Add(*(c * value**k for k, c in enumerate(bottom)))
    return min(formula, expand(formula), factored(formula), key=size)
