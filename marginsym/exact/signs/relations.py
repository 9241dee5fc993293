"""A dearer zero test, for two formulas that are expected to be equal: it looks for relations between their functions.

Each step replaces a part by an equal one, so it may miss an identity, but never invents one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce

import sympy as sp
from flint import arb, ctx, fmpq_mat
from sympy import Add, Dummy, Expr, Mul, Rational, S, asin, atan, cos, exp, log, pi, sin, sqrt

from marginsym.exact.algebra.polynomials import from_fmpq
from marginsym.exact.algebra.rewrite import (
    Orientation,
    by_definitions,
    is_open,
    is_radical,
    nodes,
    split_products,
    transformed,
)
from marginsym.exact.algebra.ring import Ring, common_measure, expand, linear_terms
from marginsym.exact.balls.enclose import BITS, enclose
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.balls.large import with_coefficients_absorbed
from marginsym.exact.calculus import depends, symbols_of
from marginsym.exact.functions import ARCS, ODD_FUNCTIONS, functions_where
from marginsym.exact.functions.record import FunctionFamily, Treatment
from marginsym.exact.signs.identity import evident_sign, vanishes

# Rational multiples of logarithms, or of angles.
Combination = list[tuple[Rational, Expr]]

# The arccotangent and its like, which are defined by a function of the reciprocal.
_OF_THE_RECIPROCAL = functions_where(
    lambda record: (
        record.family in (FunctionFamily.INVERSE_CIRCULAR, FunctionFamily.INVERSE_HYPERBOLIC)
        and record.treatment is not Treatment.ANALYTIC
    )
)
# Multiples become powers, and the work grows fast with their sum.
_MAX_TOTAL_MULTIPLE = 24


def vanishes_by_relations(expr: Expr, orientation: Orientation = evident_sign) -> bool:
    """True if `expr` is proved to be 0 wherever it is defined and its parts have the signs that `orientation` gives.

    >>> from sympy import E, sinh
    >>> vanishes_by_relations(atan(sinh(1))/2 - atan(E) + pi/4)
    True
    """
    expr = with_coefficients_absorbed(expr)
    if vanishes(expr, orientation):
        return True
    if not any(node.is_Function or is_radical(node) or isinstance(node, Inverse) for node in nodes(expr)):
        return False
    plain = by_definitions(transformed(expr, lambda node: _in_fewer_functions(node, orientation)))
    plain = _with_equal_parts_merged(split_products(plain, orientation), orientation)
    plain = _without_vanishing_combinations(_in_independent_exponentials(plain, orientation), orientation)
    return plain != expr and vanishes(plain, orientation)


def _in_fewer_functions(node: Expr, orientation: Orientation) -> Expr:
    """Without the rarer inverse functions, binomial coefficients, and waves of multiples of an arc."""
    if isinstance(node, _OF_THE_RECIPROCAL) or (isinstance(node, sp.binomial) and orientation(node.args[0] + 1) == 1):
        return by_definitions(node, [type(node)])
    if isinstance(node, sin | cos | sp.tan):
        multiple, angle = node.args[0].as_coeff_Mul()
        if isinstance(angle, ARCS) and multiple.is_Integer and abs(multiple) <= _MAX_TOTAL_MULTIPLE:
            return sp.expand_trig(node)
    return node


def _with_equal_parts_merged(expr: Expr, orientation: Orientation) -> Expr:
    """Congruence closure: equal arguments give one value, and opposite ones give an odd function's opposite."""
    seen: defaultdict[type, list[Expr]] = defaultdict(list)

    def are_equal(one: Expr, other: Expr) -> bool:
        if one == other or one.is_infinite or other.is_infinite:
            return one == other
        is_different = not symbols_of(gap := one - other) and evident_sign(gap)
        return not is_different and vanishes_by_relations(gap, orientation)

    def rule(node: Expr) -> Expr:
        for level, end in ((node.start, node.low), (node.stop, node.high)) if isinstance(node, Inverse) else ():
            if are_equal(node.level, level):
                return end
        is_function = is_open(node) and (node.is_Function or is_radical(node)) and not isinstance(node, exp)
        if not (is_function or isinstance(node, Inverse)) or node in seen[type(node)]:
            return node
        for other in seen[type(node)]:
            if isinstance(node, Inverse):
                if _is_the_same_branch(node, other, are_equal):
                    return other
            elif len(node.args) == len(other.args) and all(map(are_equal, node.args, other.args)):
                return other
            elif isinstance(node, ODD_FUNCTIONS) and are_equal(node.args[0], -other.args[0]):
                return -other
        seen[type(node)].append(node)
        return node

    return transformed(expr, rule)


def _is_the_same_branch(one: Inverse, other: Inverse, are_equal: Callable[[Expr, Expr], bool]) -> bool:
    """On one interval, with equations that differ by a constant factor."""
    x = Dummy("x")
    first, second = (by_definitions(branch.residual(x)) for branch in (one, other))
    is_multiple = not depends(expand(first / second), x) or are_equal(first, second)
    return is_multiple and are_equal(one.low, other.low) and are_equal(one.high, other.high)


def _in_independent_exponentials(expr: Expr, orientation: Orientation) -> Expr:
    """Powers as products of a few whose exponents are linearly independent over the rationals, by row reduction.

    With c = ln(a/b)/(a − b), this shows that exp(ac) is exp(bc)·a/b.
    """
    exponents = {node: node.args[0] for node in nodes(expr) if isinstance(node, exp)}
    for node in nodes(expr):
        if is_radical(node) and not node.exp.is_Rational and orientation(node.base) == 1:
            exponents[node] = node.exp * split_products(log(node.base), orientation)
    logarithms = dict.fromkeys(node for u in exponents.values() for node in nodes(u) if isinstance(node, log))
    if not (logarithms or len(exponents) > 1):
        return expr
    columns = [S.One, *logarithms, *exponents.values()]
    reduced, rank = _coefficient_matrix(columns).rref()
    pivots = [next(column for column in range(len(columns)) if reduced[row, column]) for row in range(rank)]
    # A new symbol keeps SymPy from joining the exponentials again.
    units = [exp(columns[pivot]) if pivot <= len(logarithms) else Dummy(positive=True) for pivot in pivots]
    images = {}
    for column, node in enumerate(exponents, 1 + len(logarithms)):
        powers = [from_fmpq(reduced[row, column]) for row in range(rank)]
        if max(max(abs(power.p), power.q) for power in powers) > _MAX_TOTAL_MULTIPLE:
            return expr
        images[node] = Mul(*(unit**power for unit, power in zip(units, powers, strict=True)))
    return _replaced(expr, images)


def _replaced(expr: Expr, images: dict[Expr, Expr]) -> Expr:
    """Only outside other functions, whose arguments must keep the symbols whose signs are known."""
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
        return expr.func(*(_replaced(part, images) for part in expr.args))
    return images.get(expr, expr)


def _coefficient_matrix(columns: Sequence[Expr]) -> fmpq_mat:
    """The coefficients of each numerator, over a common denominator."""
    ring = Ring(*columns)
    fractions = [ring.fraction(column) for column in columns]
    common = reduce(lambda one, other: one * other / one.gcd(other), (bottom for _, bottom in fractions))
    tops = [dict((top * (common / bottom)).terms()) for top, bottom in fractions]
    return fmpq_mat(
        [[top.get(term, 0) for top in tops] for term in dict.fromkeys(term for top in tops for term in top)]
    )


def _without_vanishing_combinations(expr: Expr, orientation: Orientation) -> Expr:
    """The numerator, less each sum of logarithms or of angles with a common factor that is proved to be 0."""
    if not any(isinstance(node, log | asin | atan) for node in nodes(expr)):
        return expr
    ring = Ring(expr)
    groups: defaultdict[tuple[bool, Expr], Combination] = defaultdict(list)
    rest = []
    for multiple, term in linear_terms(ring.expr(ring.fraction(expr)[0])):
        functions = [factor for factor in Mul.make_args(term) if isinstance(factor, log | asin | atan)]
        if functions or pi in (factor.as_base_exp()[0] for factor in Mul.make_args(term)):
            part = functions[0] if functions else pi
            groups[isinstance(part, log), term / part].append((multiple, part))
        else:
            rest.append(multiple * term)
    for (are_logarithms, factor), terms in groups.items():
        unit = common_measure([multiple for multiple, part in terms if part is not pi] or [S.One])
        whole = [(multiple / unit, part) for multiple, part in terms]
        if not (_logarithms_cancel if are_logarithms else _angles_cancel)(whole, orientation):
            rest.append(factor * Add(*(multiple * part for multiple, part in terms)))
    return Add(*rest)


def _logarithms_cancel(terms: Combination, orientation: Orientation) -> bool:
    """Their exponential is 1."""
    is_small = len(terms) > 1 and sum(abs(multiple) for multiple, _ in terms) <= _MAX_TOTAL_MULTIPLE
    return is_small and vanishes(Mul(*(part.args[0] ** multiple for multiple, part in terms)) - 1, orientation)


def _angles_cancel(terms: Combination, orientation: Orientation) -> bool:
    """Their sum lies strictly between −π and π, and a product of complex numbers with these angles is real."""
    arcs = [(multiple, part) for multiple, part in terms if part is not pi]
    turn = Add(*(multiple for multiple, part in terms if part is pi))
    if not 0 < sum(abs(multiple) for multiple, _ in arcs) <= _MAX_TOTAL_MULTIPLE or not _is_below_pi(
        arcs, turn, orientation
    ):
        return False
    real, imaginary = cos(turn * pi), sin(turn * pi)
    for multiple, arc in arcs:
        u = arc.args[0]
        across, up = S.One if isinstance(arc, atan) else sqrt(1 - u**2), u if multiple > 0 else -u
        for _ in range(abs(multiple)):
            real, imaginary = expand(real * across - imaginary * up), expand(real * up + imaginary * across)
    return vanishes(imaginary, orientation)


def _is_below_pi(arcs: Combination, turn: Rational, orientation: Orientation) -> bool:
    """Whether the sum of the arcs and turn·π is less than π in size: by a ball, or by the quadrant of each arc."""
    total = Add(turn * pi, *(multiple * arc for multiple, arc in arcs))
    if not symbols_of(total):
        with ctx.workprec(BITS):
            return bool(abs(enclose(total)) < arb(1))
    for way in (1, -1):
        # Each arc adds at most a quarter turn, and none if it has the other sign.
        reaches = [abs(m) * S.Half * int(orientation(way * m * arc.args[0]) != -1) for m, arc in arcs]
        is_open_end = any(isinstance(arc, atan) for _, arc in arcs) or 0 in reaches
        if (most := way * turn + sum(reaches)) > 1 or (most == 1 and not is_open_end):
            return False
    return True
