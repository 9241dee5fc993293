"""Formulas that are meant for whole n, as formulas in a real n > 0: sums, powers of negative numbers, and roundings."""

from __future__ import annotations

import math
from typing import NamedTuple

from sympy import Add, Expr, Mul, Rational, S, Sum, Symbol, binomial, ceiling, exp, factorial, floor, log

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import linear
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, separate, substitute
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import sign
from marginsym.exact.solving.pieces import Undefined, value_at
from marginsym.limits import MAX_DEGREE


def real_or_nan(formula: Expr) -> Expr:
    """With nan where SymPy, on putting in a value, has divided by 0 or left the reals."""
    return formula.xreplace({S.ComplexInfinity: S.NaN, S.ImaginaryUnit: S.NaN})


def without_binomials(formula: Expr, n: Symbol) -> Expr:
    """With each sum of a known number of terms written out, and each C(n, 3) as a polynomial, as in Sauer's bound."""

    def is_short(count: Expr) -> bool:
        return bool(count.is_Integer and 0 <= count <= MAX_DEGREE)

    def is_a_short_sum(node: Expr) -> bool:
        return isinstance(node, Sum) and len(node.limits) == 1 and is_short(node.limits[0][2] - node.limits[0][1])

    def written_out(total: Sum) -> Expr:
        index, first, last = total.limits[0]
        return Add(*(substitute(total.function, index, first + step) for step in range(last - first + 1)))

    formula = formula.replace(is_a_short_sum, written_out)
    return formula.replace(
        lambda node: isinstance(node, binomial) and depends(node, n) and is_short(node.args[1]),
        lambda node: expand(Mul(*(node.args[0] - i for i in range(node.args[1])))) / factorial(node.args[1]),
    )


def signed_powers(formula: Expr, n: Symbol) -> list[Expr]:
    """The powers with n in the exponent whose base may be 0 or negative. Some whole n make them real all the same."""
    powers = {node for node in nodes(formula) if node.is_Pow and depends(node.exp, n)}
    return [power for power in powers if not _is_positive(power.base, n)]


def _is_positive(base: Expr, n: Symbol) -> bool:
    """For a base that is not real, either answer will do."""
    if depends(base, n):
        return bool(base.is_positive)
    try:
        return sign(value_at(base, n, S.One)) > 0
    except Undefined:
        return True


def period_of(powers: list[Expr], n: Symbol) -> int:
    """A number of steps of n after which -1 to each of their exponents repeats."""
    period = 1
    for power in powers:
        if not depends(power.base, n) and sign(power.base) == 0:
            continue
        line = linear(power.exp, n)
        if line is None or not all(coefficient.is_Rational for coefficient in line):
            raise Unsupported(
                f"cannot tell at which whole {n} the power {brief(power)} is real, since its base may be negative; "
                f"if it is not, say so with assume={brief(power.base)} > 0"
            )
        period = math.lcm(period, 2 * line[1].q)
    return period


def on_residue_class(formula: Expr, powers: list[Expr], n: Symbol, residue: int) -> Expr:
    """A formula that agrees with this one at the whole n that leave this residue, modulo the `period_of` the powers."""

    def by_cases(power: Expr) -> Expr:
        base, exponent = (on_residue_class(part, powers, n, residue) for part in power.args)
        at_zero = build.cases(
            [(value, build.relation(exponent, relation, S.Zero)) for value, relation in ((S.Zero, ">"), (S.One, "=="))]
            + [(S.NaN, S.true)]
        )
        if not depends(base, n) and sign(base) == 0:
            return at_zero
        first = substitute(exponent, n, Rational(residue))
        # An odd root is the real one.
        below = S.NaN if first.q % 2 == 0 else (-1) ** (first.p % 2) * (-base) ** exponent
        if not depends(base, n):
            return below
        above_zero, below_zero = (build.relation(base, relation, S.Zero) for relation in "><")
        return build.cases([(base**exponent, above_zero), (below, below_zero), (at_zero, S.true)])

    return real_or_nan(formula.xreplace({power: by_cases(power) for power in powers if formula.has(power)}))


def with_one_exponential(formula: Expr, n: Symbol) -> Expr:
    """With each product of several powers bⁿ as exp(rate·n), whose rate then has a sign. Each b must be positive."""

    def joined(product: Expr) -> Expr:
        powers = [factor for factor in product.args if factor.is_Pow and not depends(factor.base, n)]
        lines = {power: line for power in powers if depends(power, n) and (line := linear(power.exp, n))}
        if len(lines) < 2:
            return product
        rate = Add(*(slope * log(power.base) for power, (_, slope) in lines.items()))
        constants = (power.base**shift for power, (shift, _) in lines.items())
        return Mul(*constants, exp(rate * n), *(factor for factor in product.args if factor not in lines))

    return formula.replace(lambda node: node.is_Mul, joined)


def has_roundings(formula: Expr, n: Symbol) -> bool:
    return any(isinstance(node, floor | ceiling) and depends(node, n) for node in nodes(formula))


class Envelope(NamedTuple):
    """Formulas without roundings that lie below and above another, wherever all the `positives` are positive."""

    low: Expr
    high: Expr
    positives: tuple[Expr, ...] = ()


def envelope(formula: Expr, n: Symbol) -> Envelope:
    """Interval arithmetic on formulas, from u − 1 ≤ ⌊u⌋ ≤ u ≤ ⌈u⌉ ≤ u + 1. The formula holds no parameters."""
    if not has_roundings(formula, n):
        return Envelope(formula, formula)
    scale, moving = separate(formula, n, Mul)
    if scale is not S.One:
        low, high, positives = envelope(moving, n)
        low, high = (low, high) if sign(scale) > 0 else (high, low)
        return Envelope(scale * low, scale * high, positives)
    lows, highs, needs = zip(*(envelope(part, n) for part in formula.args), strict=True)
    positives = sum(needs, ())
    if isinstance(formula, floor):
        return Envelope(lows[0] - 1, highs[0], positives)
    if isinstance(formula, ceiling):
        return Envelope(lows[0], highs[0] + 1, positives)
    if formula.is_Add or isinstance(formula, exp):
        return Envelope(formula.func(*lows), formula.func(*highs), positives)
    if formula.is_Mul or isinstance(formula, log):
        return Envelope(formula.func(*lows), formula.func(*highs), positives + lows)
    if formula.is_Pow and not all(depends(part, n) for part in formula.args):
        is_rising = sign(formula.exp if depends(formula.base, n) else formula.base - 1) > 0
        ends = formula.func(*lows), formula.func(*highs)
        return Envelope(*(ends if is_rising else ends[::-1]), (*positives, lows[0]))
    raise Unsupported(f"cannot bound {brief(formula)} for large {n}; write it without floor and ceiling")
