"""Changes of variable."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from sympy import Add, Expr, Mul, Rational, S, Symbol, cos, exp, log, sin, sqrt

from marginsym.exact.algebra.dense import Dense, dense
from marginsym.exact.algebra.factoring import factored, in_one_generator
from marginsym.exact.algebra.kinds import is_rational
from marginsym.exact.algebra.rewrite import split_products, transformed
from marginsym.exact.algebra.ring import common_measure, expand
from marginsym.exact.arithmetic import multiplied, quotient
from marginsym.exact.calculus import depends, derivative, separate, size, substitute
from marginsym.exact.forms.tidy import shortest
from marginsym.exact.functions import HYPERBOLIC, WAVES
from marginsym.exact.integrals.antiderivatives.neighbourhood import Neighbourhood
from marginsym.exact.integrals.parts import (
    in_square,
    is_zero,
    of_degree,
    parts_with,
    square_root,
    sums_below,
    with_logarithms_undone,
    with_powers_merged,
)
from marginsym.exact.signs.sign import known_sign, sign

# Only so many of the largest parts are tried as the new variable, since each costs a factorisation.
_MAX_INNER_FUNCTIONS = 6


class PowerSubstitution(NamedTuple):
    """u = base**exponent for a positive base, and x in terms of u. `Neighbourhood.in_variable` says what is safe."""

    base: Expr
    exponent: Expr
    inverse: Expr
    safe: bool


def _restored(expr: Expr, u: Symbol, change: PowerSubstitution) -> Expr:
    """`expr` in x again, without powers of powers or logarithms of powers."""
    if not depends(expr, u):
        return expr
    if expr == log(u):
        return change.exponent * log(change.base)
    if expr.as_base_exp()[0] == u and not depends(power := expr.as_base_exp()[1], u):
        return change.base ** shortest(change.exponent * power)
    return expr.func(*(_restored(argument, u, change) for argument in expr.args))


def odd_rational(f: Expr, near: Neighbourhood) -> Expr | None:
    """u = x**2, where that halves a denominator of degree 4 or more."""
    x, u = near.x, near.new_variable()
    found = in_one_generator(f, x) if is_rational(f, x) else None
    even = in_square(quotient(f, multiplied(S(2), x)), x, u) if found is not None and len(found[2]) > 4 else None
    return None if even is None else near.substituted(x**2, even, safe=True)


def inner_function(f: Expr, near: Neighbourhood) -> Expr | None:
    """f = r(g(x)) * g'(x), for a part g of f."""
    x, u = near.x, near.new_variable()
    parts = parts_with(f, x)
    functions = [node for node in parts if node.is_Function and not isinstance(node, (exp, *WAVES, *HYPERBOLIC))]
    inner = [node.base if node.is_Pow else node.args[-1] for node in parts if node.is_Pow or node.is_Function]
    for g in sorted(dict.fromkeys([*inner, *functions]), key=size, reverse=True)[:_MAX_INNER_FUNCTIONS]:
        if not depends(g, x) or len(dense(g, x) or ()) == 2 or not all(h.has(g) or g.has(h) for h in functions):
            continue
        slope = derivative(g, x)
        top, bottom = (side.xreplace({g: u}) for side in (f, slope))
        if slope == 0 or not _may_cancel(top, bottom, x):
            continue
        ratio = factored(quotient(top, bottom))
        if not depends(ratio, x) and not is_zero(separate(factored(slope), x, Mul)[0]):
            found = near.substituted(g, ratio, safe=False)
            if found is not None:
                return found
    return None


def _may_cancel(top: Expr, bottom: Expr, x: Symbol) -> bool:
    """A quick test: a kind of function that stands only above the line cannot cancel."""
    above, below = ({type(node) for node in parts_with(side, x) if node.is_Function} for side in (top, bottom))
    return above <= below


def inverse_function(f: Expr, near: Neighbourhood) -> Expr | None:
    """x = h(u), where u is an exponential, a power or a logarithm that f holds."""
    u = near.new_variable(positive=True)
    for change in _changes(f, near, u):
        g = change.base**change.exponent

        def orientation(factor: Expr, change: PowerSubstitution = change) -> int | None:
            # Only where u stands twice in x do sums come out as squares.
            if factor.is_Add and change.inverse.count(u) == 1:
                return None
            return known_sign(substitute(factor, u, near.value(change.base**change.exponent))) or None

        changed = substitute(f, near.x, change.inverse) * derivative(change.inverse, u)
        changed = split_products(transformed(changed, lambda node: with_logarithms_undone(node, u)), orientation)
        # Two square roots that were added up now have a common factor.
        is_factored = change.exponent is S.Half and change.base.is_Mul and sums_below(changed, u)
        found = near.in_variable(u, g, with_powers_merged(factored(changed) if is_factored else changed), change.safe)
        if found is not None:
            return _restored(found, u, change)
    return None


def _changes(f: Expr, near: Neighbourhood, u: Symbol) -> Iterator[PowerSubstitution]:
    """The substitutions that suit `f`, in the order in which to try them."""
    x = near.x
    parts = parts_with(f, x)
    exponentials = [node for node in parts if isinstance(node, exp) or (node.is_Pow and not depends(node.base, x))]
    functions = [node for node in parts if node.is_Function and not isinstance(node, exp)]
    if exponentials and not depends(f.xreplace(dict.fromkeys(exponentials, u)), x):
        yield from _exponential_change(exponentials, x, u)
    # Any change would make such a function harder, and integration by parts has had its turn.
    if any(is_rational(node.args[-1], x) for node in functions) or len({node.args[-1] for node in functions}) > 1:
        return
    yield from _power_change(parts, near, u)
    yield from _radical_change(parts, bool(exponentials), near, u)


def _exponential_change(exponentials: list[Expr], x: Symbol, u: Symbol) -> Iterator[PowerSubstitution]:
    """u is the exponential of which the others are whole powers."""
    pairs = [node.as_base_exp() for node in exponentials]
    lines = [(base, exponent, form) for base, exponent in pairs if (form := of_degree(exponent, x, 1))]
    if lines and len(lines) == sum(is_rational(exponent, x) for _, exponent in pairs):
        base, exponent, form = min(lines, key=lambda line: size(line[1]))
        ratios = [expand(other[1] * log(b) / (form[1] * log(base))) for b, _, other in lines]
        multiples = [ratio for ratio in ratios if ratio.is_Rational]
        if multiples and sign(base) > 0 and not is_zero(log(base)):
            unit = common_measure(multiples)
            yield PowerSubstitution(base, unit * exponent, (log(u) / (unit * log(base)) - form[0]) / form[1], True)


def _power_change(parts: list[Expr], near: Neighbourhood, u: Symbol) -> Iterator[PowerSubstitution]:
    """u = x**k, or the same about another centre, where that power stands inside an exponential or a sum."""
    x = near.x
    holders = [node.args[0] for node in parts if isinstance(node, exp)]
    holders += [node.base for node in parts if node.is_Pow and node.base.is_Add and not _is_natural(node.exp)]
    cores = {separate(separate(holder, x, Add)[1], x, Mul)[1] for holder in holders}
    if len(cores) != 1:
        return
    base, exponent = cores.pop().as_base_exp()
    form = None if exponent == 1 or depends(exponent, x) else of_degree(base, x, 1)
    if form is None or is_zero(exponent):
        return
    side = near.sign(base) if exponent.is_integer else 1
    inverse = (side * u ** (1 / exponent) - form[0]) / form[1]
    if side < 0 and not exponent.is_Integer:
        return
    has_roots = any(n.is_Pow and n.base == base and n.exp.is_Rational and n.exp.q > 1 for n in parts)
    if _is_natural(exponent) and has_roots and not any(isinstance(node, exp) for node in parts):
        return
    yield PowerSubstitution(side * base, exponent, inverse, not exponent.is_integer or exponent.is_negative is True)


def _is_natural(number: Expr) -> bool:
    return bool(number.is_Integer and number.p > 0)


def _radical_change(
    parts: list[Expr], exponential: bool, near: Neighbourhood, u: Symbol
) -> Iterator[PowerSubstitution]:
    """u is the root of a linear fraction, or makes the root of a quadratic rational."""
    x = near.x
    radicals = [node for node in parts if node.is_Pow and not node.exp.is_integer and not depends(node.exp, x)]
    bases = sorted(dict.fromkeys(node.base for node in radicals), key=size)
    found = in_one_generator(bases[0], x) if 0 < len(bases) <= 2 and is_rational(bases[0], x) else None
    if found is None:
        return
    base, (_, top, bottom) = bases[0], found
    lines = [line for base in bases if (line := of_degree(base, x, 1))]
    if len(lines) == 2 and not exponential and all((2 * node.exp).is_Integer for node in radicals):
        # The product of two square roots is rational in their quotient.
        (b, a), (d, c) = lines
        if not is_zero(expand(a * d - b * c)) and sign(a) != sign(c):
            yield PowerSubstitution(bases[0] / bases[1], S.Half, (d * u**2 - b) / (a - c * u**2), True)
    exponents = [node.exp for node in radicals if node.base == base]
    index = math.lcm(*(e.q for e in exponents)) if all(e.is_Rational for e in exponents) else 1
    if len(top) <= 2 and len(bottom) <= 2:
        (b, a), (d, c) = ([*side, S.Zero][:2] for side in (top, bottom))
        if index > 2 and (exponential or len(bases) > 1):
            index = 1
        if (base != x or index > 1) and not is_zero(expand(a * d - b * c)):
            yield PowerSubstitution(base, Rational(1, index), (d * u**index - b) / (a - c * u**index), True)
    elif len(bases) == 1 and index == 2 and not exponential and (form := of_degree(base, x, 2)):
        yield _euler_change(base, form, near, u)


def _euler_change(quadratic: Expr, form: Dense, near: Neighbourhood, u: Symbol) -> PowerSubstitution:
    """One of Euler's substitutions, which make the root of a quadratic rational."""
    x, (c, b, a) = near.x, form
    if sign(a) > 0:
        side = near.sign(g := sqrt(quadratic) + sqrt(a) * x)
        return PowerSubstitution(side * g, S.One, (u**2 - c) / (b + 2 * side * sqrt(a) * u), False)
    left, right = ((-b + side * square_root(expand(b * b - 4 * a * c))) / (2 * a) for side in (1, -1))
    return PowerSubstitution((x - left) / (right - x), S.Half, (left + right * u**2) / (1 + u**2), True)


def logarithmic(f: Expr, near: Neighbourhood) -> Expr | None:
    """u = log(a*x + b), where that stands inside a function or below the line."""
    x, u = near.x, near.new_variable()
    logarithms = [node for node in parts_with(f, x) if isinstance(node, log)]
    form = of_degree(logarithms[0].args[0], x, 1) if len(logarithms) == 1 else None
    if form is None or dense(marked := f.xreplace({logarithms[0]: u}), u) is not None:
        return None
    changed = substitute(marked, x, (exp(u) - form[0]) / form[1]) * exp(u) / form[1]
    changed = with_powers_merged(
        split_products(changed, lambda factor: None if depends(factor, u) else known_sign(factor))
    )
    return near.substituted(logarithms[0], changed, safe=True)


def shifted(f: Expr, near: Neighbourhood) -> Expr | None:
    """u = a*x + b, where f is an exponential or a wave over a power of that."""
    x, u = near.x, near.new_variable()
    poles = [n.base for n in Mul.make_args(f) if n.is_Pow and _is_natural(-n.exp) and n.base != x]
    form = of_degree(poles[0], x, 1) if len(poles) == 1 else None
    if form is None or any(node.is_Function and not isinstance(node, (exp, sin, cos)) for node in parts_with(f, x)):
        return None
    changed = substitute(f.xreplace({poles[0]: u}), x, (u - form[0]) / form[1]) / form[1]
    return near.substituted(poles[0], changed, safe=True)
