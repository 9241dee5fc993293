"""Other ways to write a function, under which it may depend on a single generator."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp
from sympy import Add, Dummy, Expr, Mul, Pow, S, Symbol, atan, cos, exp, pi, sin, sqrt, tan

from marginsym.exact.algebra.factoring import coefficients, factored, factors, linear
from marginsym.exact.algebra.rewrite import by_definitions, in_common_angles, is_radical, nodes, without_squares
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, separate, size, substitute, symbols_of, weighted_terms
from marginsym.exact.functions import HYPERBOLIC, WAVES
from marginsym.exact.signs.identity import evident_sign

_SINE, _COSINE, _SQUARE = Dummy("s"), Dummy("c"), Dummy("square")


class Substitution(NamedTuple):
    """A function as `outer`, with `inner` in place of `variable`."""

    outer: Expr
    variable: Symbol
    inner: Expr


def reshaped(f: Expr, x: Symbol) -> Iterator[Expr]:
    """Equal expressions, if `f` holds several trigonometric, hyperbolic or error functions that may be related."""
    moving = {node for node in nodes(f) if node.is_Function and depends(node, x)}
    if sum(isinstance(node, WAVES) for node in moving) > 1:
        yield from _as_a_product(f, x)
        yield from _in_one_wave(expand(_in_few_angles(f, x)), x)
    elif len(moving) > 1 and any(isinstance(node, (*HYPERBOLIC, sp.erfc, sp.acos)) for node in moving):
        yield by_definitions(f)


def _angles(f: Expr, x: Symbol) -> set[Expr]:
    return {node.args[0] for node in nodes(f) if isinstance(node, (sin, cos)) and depends(node, x)}


def _in_few_angles(f: Expr, x: Symbol) -> Expr:
    """`f` in sines and cosines. A lone angle such as x + 1 stays whole."""
    plain = by_definitions(f)
    return plain if len(_angles(plain, x)) == 1 else in_common_angles(plain)


def _as_a_product(f: Expr, x: Symbol) -> Iterator[Expr]:
    """The sum or difference of two sines or cosines as a product, unless one angle is a multiple of the other."""
    constant, terms = weighted_terms(f, x)
    if len(terms) != 2 or not all(isinstance(wave, (sin, cos)) for _, wave in terms):
        return
    (scale, first), (other, second) = terms
    if other in (scale, -scale) and not factored(first.args[0] / second.args[0]).is_Rational:
        a, b = (wave.args[0] + (pi / 2 if isinstance(wave, cos) else 0) for wave in (first, second))
        b *= other / scale
        yield constant + 2 * scale * sin(expand((a + b) / 2)) * cos(expand((a - b) / 2))


def _in_one_wave(f: Expr, x: Symbol) -> Iterator[Expr]:
    """A function of one angle's sine and cosine: through one of them, one of the double angle, or a shifted sine."""
    angles = _angles(f, x)
    if len(angles) != 1:
        yield from () if angles else (f,)
        return
    (angle,) = angles
    plain = f.xreplace({sin(angle): _SINE, cos(angle): _COSINE})
    back = {_SINE: sin(angle), _COSINE: cos(angle)}
    lowered = [expand(without_squares(plain, a, 1 - b**2)) for a, b in ((_SINE, _COSINE), (_COSINE, _SINE))]
    for form in lowered:
        if not (depends(form, _SINE) and depends(form, _COSINE)):
            yield form.xreplace(back)
            return
    doubled = lowered[0].xreplace({_SINE: sin(2 * angle) / (2 * _COSINE)})
    doubled = expand(without_squares(doubled, _COSINE, _SQUARE))
    doubled = expand(doubled.xreplace({_SQUARE: (1 + cos(2 * angle)) / 2}))
    if not depends(doubled, _COSINE):
        plain, angle = doubled.xreplace({sin(2 * angle): _SINE, cos(2 * angle): _COSINE}), 2 * angle
        if not (depends(plain, _SINE) and depends(plain, _COSINE)):
            yield doubled
            return
    yield from _with_a_phase(expand(plain), angle, x)
    yield from (form.xreplace(back) for form in lowered)


def _with_a_phase(plain: Expr, angle: Expr, x: Symbol) -> Iterator[Expr]:
    """c + a sin(angle) + b cos(angle), as c plus one sine."""
    by_sine = coefficients(plain, _SINE)
    by_cosine = by_sine and coefficients(by_sine[0], _COSINE)
    if not by_sine or not by_cosine or len(by_sine) != 2 or len(by_cosine) != 2:
        return
    a, (c, b) = by_sine[1], by_cosine
    if not any(depends(part, symbol) for part in (a, b, c) for symbol in (x, _COSINE)) and (way := evident_sign(a)):
        yield c + way * sqrt(a**2 + b**2) * sin(angle + atan(b / a))


def in_a_tangent(f: Expr, x: Symbol) -> Substitution | None:
    """A function of one angle's sine and cosine, through the tangent of that angle or else of half of it."""
    if sum(isinstance(node, WAVES) and depends(node, x) for node in set(nodes(f))) < 2:
        return None
    whole = _in_few_angles(f, x)
    angles = _angles(whole, x)
    if len(angles) != 1:
        return None
    (angle,), u = angles, Dummy("u")
    plain = whole.xreplace({sin(angle): _SINE, cos(angle): _COSINE})
    if depends(plain, x) or _is_irrational_in(plain, {_SINE, _COSINE}):
        return None
    # The cosine's sign does not matter where only its square is left.
    outer = expand(expand(plain.xreplace({_SINE: u * _COSINE})).xreplace({_COSINE: 1 / sqrt(_SQUARE)}))
    if not _is_irrational_in(outer, {_SQUARE}):
        outer = outer.xreplace({_SQUARE: 1 + u**2})
    else:
        outer, angle = plain.xreplace({_SINE: 2 * u / (1 + u**2), _COSINE: (1 - u**2) / (1 + u**2)}), angle / 2
    return Substitution(expand(outer), u, tan(angle, evaluate=False))


def _is_irrational_in(f: Expr, symbols: set[Symbol]) -> bool:
    parts = (node for node in nodes(f) if node.is_Function or is_radical(node))
    return any(symbols_of(part) & symbols for part in parts)


def in_lambert(f: Expr, x: Symbol) -> Substitution | None:
    """A function of x and of w = W(a x + b), through w alone, since a x + b is w exp(w)."""
    found = {node for node in nodes(f) if isinstance(node, sp.LambertW) and depends(node, x)}
    line = linear(next(iter(found)).args[0], x) if len(found) == 1 else None
    if line is None or not evident_sign(line[1]):
        return None
    (inner,), w = found, Dummy("w")
    return Substitution(substitute(f.xreplace({inner: w}), x, (w * exp(w) - line[0]) / line[1]), w, inner)


def as_one_power(product: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """A constant and a power with a symbolic exponent: a x**a/x as a and x**(a - 1), x**k/(1 - x)**k as a ratio's.

    As on every analytic piece, the base of such a power is positive.
    """
    exponents: dict[Expr, Expr] = {}
    constant, parts = factors(product)
    for factor, count in parts:
        if _is_symbolic_power(factor, x):
            exponents[factor.base] = exponents.get(factor.base, S.Zero) + count * factor.exp
        else:
            constant *= factor**count
    for base in exponents:
        factor, count = next(part for part in factors(base)[1] if depends(part[0], x))
        extra = dict(factors(constant)[1]).get(factor, 0) // count
        exponents[base] += extra
        constant = factored(constant / base**extra)
    unit = min(exponents.values(), key=lambda power: (power.could_extract_minus_sign(), size(power)), default=S.Zero)
    shares = {base: factored(power / unit) for base, power in exponents.items()} if symbols_of(unit) else {}
    if not shares or depends(constant, x) or not all(share.is_Rational for share in shares.values()):
        return None
    return constant, Pow(Mul(*(base**share for base, share in shares.items())), unit, evaluate=False)


def in_one_power(f: Expr, x: Symbol) -> tuple[Expr, list[Expr]] | None:
    """A power u and [a, b], if the sum `f` has two kinds of symbolic powers in it and the zeros of a + b u."""
    kinds: dict[frozenset[Expr], list[Expr]] = {}
    for term in Add.make_args(f):
        powers = (factor for factor in Mul.make_args(term) if _is_symbolic_power(factor, x))
        kind = frozenset(power.base ** power.exp.as_coeff_Add()[1] for power in powers)
        kinds.setdefault(kind, []).append(term)
    if len(kinds) != 2:
        return None
    first, second = (Add(*kinds[kind]) for kind in sorted(kinds, key=len))
    (scale, below), (other, above) = (separate(factored(part), x, Mul) for part in (first, second))
    found = as_one_power(above / below, x)
    return found and (found[1], [scale, other * found[0]])


def _is_symbolic_power(node: Expr, x: Symbol) -> bool:
    return bool(node.is_Pow and symbols_of(node.exp)) and depends(node.base, x) and not depends(node.exp, x)


def terms_by_shape(f: Expr, x: Symbol) -> list[Expr]:
    """The terms of a sum, with those added up that differ by a constant factor."""
    groups: dict[Expr, Expr] = {}
    for term in Add.make_args(f):
        constant, shape = separate(term, x, Mul)
        groups[shape] = groups.get(shape, S.Zero) + constant
    return [constant * shape for shape, constant in groups.items()]
