"""Prove that an expression is exactly 0, as a constant or for all values of its symbols."""

from __future__ import annotations

import math
import operator
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, reduce
from itertools import combinations, islice

from flint import arb, ctx, fmpq, fmpq_mpoly, fmpq_poly
from sympy import Add, Expr, LambertW, Mul, Rational, S, asin, atan, cos, exp, log, pi, sin

from marginsym.exact.algebra.factoring import collected
from marginsym.exact.algebra.polynomials import polynomial, to_fmpq
from marginsym.exact.algebra.rewrite import (
    Orientation,
    by_definitions,
    in_common_angles,
    is_open,
    is_radical,
    nodes,
    split_products,
    transformed,
    without_squared_cosines,
)
from marginsym.exact.algebra.ring import Ring, expand, linear_terms
from marginsym.exact.balls.enclose import BITS, enclose, enclosed_sign
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.balls.recognise import guesses, rational_in
from marginsym.exact.calculus import CACHE_SIZE, symbols_of, without
from marginsym.exact.functions import ARCS, functions_where
from marginsym.exact.functions.record import ODD
from marginsym.exact.signs.algebraic import is_algebraic, is_algebraic_zero

# The sine of a sum doubles in length with each angle in it.
_MAX_ANGLES = 4
# To remove a radical, both sides are raised to its index, which multiplies their degrees.
_MAX_ROOT_INDEX = 12
# SymPy takes a minus sign out of most of these, but not out of erfinv.
_ODD = functions_where(lambda record: record.parity == ODD)


def evident_sign(expr: Expr) -> int | None:
    """The nonzero sign that one enclosure, or the symbols' own assumptions, give."""
    if symbols_of(expr):
        return 1 if expr.is_positive else -1 if expr.is_negative else None
    return enclosed_sign(expr) or None


@lru_cache(CACHE_SIZE)
def vanishes(expr: Expr, orientation: Orientation = evident_sign) -> bool:
    """True if `expr` is proved to be 0 wherever it is real and defined. False means that no proof was found.

    `orientation` gives the signs of the factors under a root or a logarithm, where the caller knows them.
    """
    if not expr.args:
        return expr is S.Zero
    if expr.is_Mul:
        return any(vanishes(factor, orientation) for factor in expr.args)
    if expr.is_Pow:
        return bool(expr.exp.is_positive) and vanishes(expr.base, orientation)
    if _cancels(expr):
        return True
    settled = _related_roots(transformed(expr, _settled_arguments))
    plain = in_common_angles(split_products(transformed(by_definitions(settled), _without_exp_of_lambert), orientation))
    return _cancels(plain) or (not symbols_of(expr) and _constant_cancels(by_definitions(settled)))


def _constant_cancels(expr: Expr) -> bool:
    """The dearer proofs, for a constant: by relations between its angles, radicands or inverse functions."""
    if any(map(_is_nested_radical, nodes(expr))) and _cancels(transformed(expr, _with_a_reduced_radicand)):
        return True
    related = _related_angles(expr)
    if related != expr or any(isinstance(node, (sin, cos)) and node.has(asin, atan) for node in nodes(expr)):
        # The sine of an arc is a radical, which must be seen to match those that are there already.
        radicals = split_products(in_common_angles(related), evident_sign)
        if _cancels(split_products(transformed(radicals, _with_a_reduced_radicand), evident_sign)):
            return True
    return _inverse_functions_cancel(expr) or _powers_cancel(expr)


def _powers_cancel(expr: Expr) -> bool:
    """Whether the numerator is a + b*r, for a radical r of a `Root`, with opposite signs and equal powers.

    The equation of such a root was often found by raising both sides to a power, and then holds no radical.
    """
    radical = next((node for node in nodes(expr) if is_radical(node) and node.base.has(Root)), None)
    if radical is None:
        return False
    ring = Ring(expr)
    groups: defaultdict[Expr, list[Expr]] = defaultdict(list)
    for term in Add.make_args(ring.expr(ring.fraction(expr)[0])):
        exponent = Add(*(part.exp for part in Mul.make_args(term) if part.is_Pow and part.base == radical.base))
        if not exponent.is_Rational:
            return False
        groups[exponent % 1].append(term / radical.base ** (exponent % 1))
    if len(groups) != 2:
        return False
    (low, first), (high, second) = sorted((exponent, Add(*terms)) for exponent, terms in groups.items())
    gap, way = high - low, evident_sign(first)
    if gap.q > _MAX_ROOT_INDEX or way is None or evident_sign(second) != -way or evident_sign(radical.base) != 1:
        return False
    difference = first**gap.q - (-second) ** gap.q * radical.base**gap.p
    is_gone = not any(is_radical(node) and node.base == radical.base for node in nodes(difference))
    return is_gone and vanishes(difference)


def _is_nested_radical(node: Expr) -> bool:
    return is_radical(node) and any(map(is_radical, nodes(node.base)))


def _with_a_reduced_radicand(node: Expr) -> Expr:
    if _is_nested_radical(node) or (is_radical(node) and node.base.has(cos)):
        return without_squared_cosines(expand(node.base)) ** node.exp
    return node


def _cancels(expr: Expr) -> bool:
    """Whether the numerator is 0 by the relations between its generators."""
    parts = list(dict.fromkeys(nodes(expr)))
    equations = [equation for node in parts for equation in _equations(node)]
    radicands = [node.base for node in parts if is_radical(node)]
    sines = [sin(node.args[0]) for node in parts if isinstance(node, cos) and not is_algebraic(node)]
    ring = Ring(expr, *equations, *radicands, *sines)
    top = ring.fraction(expr)[0]
    divisors = [divisor for equation in equations if not (divisor := ring.fraction(equation)[0]).is_zero()]
    top = reduce(operator.mod, divisors, top)
    for index, (base, monomial, unit) in enumerate(ring.powers):
        if monomial is not S.One or top.degrees()[index] <= 0:
            continue
        if unit.p == 1 and unit.q > 1 and (base.is_Rational or (base in radicands and not _is_generator(base))):
            top = _lowered(top, index, unit.q, *ring.fraction(base))
        elif isinstance(base, cos) and unit is S.One and sin(base.args[0]) in sines:
            above, below = ring.fraction(sin(base.args[0]))
            top = _lowered(top, index, 2, below**2 - above**2, below**2)
    top = reduce(operator.mod, divisors, top)
    return top.is_zero() or _coefficients_vanish(top, ring)


def _is_generator(expr: Expr) -> bool:
    return not (expr.is_Add or expr.is_Mul or expr.is_Pow or isinstance(expr, exp))


def _equations(node: Expr) -> Iterator[Expr]:
    """What is 0 by the definition of a node."""
    if isinstance(node, (Root, Inverse)):
        yield node.residual(node)
    elif isinstance(node, LambertW):
        yield node * exp(node) - node.args[0]


def _lowered(poly: fmpq_mpoly, index: int, degree: int, above: fmpq_mpoly, below: fmpq_mpoly) -> fmpq_mpoly:
    """A multiple of `poly` by a power of `below`, once generator**degree is replaced by above/below."""
    generator, parts = poly.context().gen(index), collected(poly, index)
    most = (len(parts) - 1) // degree
    terms = (
        part * generator ** (power % degree) * above ** (power // degree) * below ** (most - power // degree)
        for power, part in enumerate(parts)
    )
    return reduce(operator.add, terms)


def _coefficients_vanish(poly: fmpq_mpoly, ring: Ring) -> bool:
    """Whether each coefficient is 0, in the polynomial whose variables are the generators that are not algebraic."""
    algebraic = [is_algebraic(ring.generator(index)) for index in range(len(ring.powers))]
    if not any(algebraic):
        return False
    groups: defaultdict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = defaultdict(dict)
    for powers, coefficient in poly.terms():
        inner = tuple(power if flag else 0 for power, flag in zip(powers, algebraic, strict=True))
        groups[tuple(whole - part for whole, part in zip(powers, inner, strict=True))][inner] = coefficient
    return all(is_algebraic_zero(ring.expr(ring.context.from_dict(terms))) for terms in groups.values())


def _settled_arguments(node: Expr) -> Expr:
    """A function or root whose argument is a rational in disguise, with that rational and no minus sign to spare."""
    if not is_open(node) or node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
        return node
    if isinstance(node, LambertW) and not symbols_of(node):
        with ctx.workprec(BITS):
            w = rational_in(enclose(node))
        if w is not None and (w >= -1 if len(node.args) == 1 else w <= -1) and vanishes(w * exp(w) - node.args[0]):
            return w
    if isinstance(node, _ODD) and node.args[0].could_extract_minus_sign():
        return -_settled_arguments(node.func(-node.args[0]))
    arguments = tuple(map(_as_rational, node.args))
    return node if arguments == node.args else node.func(*arguments)


def _without_exp_of_lambert(node: Expr) -> Expr:
    """exp(W(z)) is z/W(z), for z other than 0."""
    if not node.has(LambertW):
        return node
    if isinstance(node, log) and (parts := lambert_multiple(node.args[0])) is not None:
        constant, w, power = parts
        return log(constant * w.args[0] ** power) - power * w
    if node.is_Pow and node.base.is_Rational and node.base.p > 0:
        terms = linear_terms(split_products(log(node.base), evident_sign) * node.exp)
    elif isinstance(node, exp):
        terms = linear_terms(node.args[0])
    else:
        return node
    return Mul(*((term.args[0] / term) ** c if isinstance(term, LambertW) else exp(c * term) for c, term in terms))


def lambert_multiple(expr: Expr) -> tuple[Expr, Expr, Expr] | None:
    """c, W(z) and n, if `expr` is c W(z)**n for a constant c and an integer n."""
    found = [factor for factor in Mul.make_args(expr) if isinstance(factor.as_base_exp()[0], LambertW)]
    if len(found) != 1 or symbols_of(constant := without(expr, found[0])):
        return None
    w, power = found[0].as_base_exp()
    return (constant, w, power) if power.is_Integer else None


def _related_angles(expr: Expr) -> Expr:
    """Constant angles whose sum or difference is a rational multiple of pi, written through the first of them."""
    angles = dict.fromkeys(node.args[0] for node in nodes(expr) if isinstance(node, (sin, cos)) and node.is_number)
    images: dict[Expr, Expr] = {}
    for first, second in combinations([angle for angle in angles if not (angle / pi).is_Rational], 2):
        for way in () if first in images or second in images else (1, -1):
            if (turn := _as_rational((second - way * first) / pi)).is_Rational:
                images[second] = way * first + turn * pi

    def rule(node: Expr) -> Expr:
        return node.func(images[node.args[0]]) if isinstance(node, (sin, cos)) and node.args[0] in images else node

    return transformed(expr, rule) if images else expr


def without_hidden_rationals(expr: Expr) -> Expr:
    """`expr` with the constant part of each sum as the rational that it is, if it is one in disguise."""

    def rule(node: Expr) -> Expr:
        constants = [term for term in node.args if not symbols_of(term)] if node.is_Add else []
        if sum(not term.is_Rational for term in constants) < 2:
            return node
        return Add(_as_rational(Add(*constants)), *(term for term in node.args if symbols_of(term)))

    return expr if _has_rational_constants(expr) else transformed(expr, rule)


def _has_rational_constants(node: Expr) -> bool:
    """Whether no part is another kind of constant."""
    return all(part.is_Rational or (symbols_of(part) and _has_rational_constants(part)) for part in node.args)


def _as_rational(expr: Expr) -> Expr:
    """The simple rational that a constant is proved to equal, or else the expression unchanged."""
    if not expr.args or symbols_of(expr):
        return expr
    with ctx.workprec(BITS):
        guess = rational_in(enclose(expr))
    return guess if guess is not None and vanishes(expr - guess) else expr


def _related_roots(expr: Expr) -> Expr:
    """Roots that are copies, shifts or mirror images of one another, written through the first of them."""
    kept: list[Expr] = []
    images = {}
    for root in dict.fromkeys(node for node in nodes(expr) if isinstance(node, (Root, Inverse)) and node.is_number):
        image = next((found for other in (S.Zero, *kept) if (found := image_of(other, root)) is not None), None)
        if image is None:
            kept.append(root)
        else:
            images[root] = image
    return transformed(expr, lambda node: images.get(node, node)) if images else expr


def image_of(known: Expr, root: Root | Inverse) -> Expr | None:
    """`root` as c + known or c - known, if that can be proved for a simple constant c."""
    with ctx.workprec(BITS):
        for direction in (-1, 1):
            for shift in islice(guesses(enclose(root) - direction * enclose(known)), 1):
                image = shift + direction * known
                inside = enclose(root.low) < enclose(image) and enclose(image) < enclose(root.high)
                if inside and _solves(root, known, shift, direction):
                    return image
    return None


def _solves(root: Root | Inverse, known: Expr, shift: Expr, direction: int) -> bool:
    """Whether shift + direction*known is proved to solve the equation of `root`."""
    if isinstance(root, Root) and isinstance(known, Root) and shift.is_Rational:
        own, other = (polynomial(node.function, node.variable) for node in (root, known))
        if own is not None and other is not None:
            return bool((own(fmpq_poly([to_fmpq(shift), direction])) % other).is_zero())
    residual = root.residual(shift + direction * known)
    return _cancels(residual) or _cancels(in_common_angles(residual))


def _inverse_functions_cancel(expr: Expr) -> bool:
    """Whether a rational combination of logarithms, or of angles, is 0: its exponential or its sine will tell."""
    if any(node.is_Pow and node.exp.is_negative and node.base.has(log) for node in nodes(expr)):
        ring = Ring(expr)
        expr = ring.expr(ring.fraction(expr)[0])
    terms = linear_terms(expr)
    if len(terms) < 2:
        return False
    scale = math.lcm(*(c.q for c, _ in terms))
    if max(abs(c) for c, _ in terms) * scale > 64:
        return False
    if any(isinstance(term, log) for _, term in terms):
        powers = [term.args[0] ** (c * scale) if isinstance(term, log) else exp(c * scale * term) for c, term in terms]
        return _cancels(Mul(*powers) - 1)
    if not any(isinstance(term, ARCS) for _, term in terms):
        return False
    with ctx.workprec(BITS):
        if not abs(enclose(expr)) * scale < arb(1):
            return False
    sine = sin(Rational(scale) * expr, evaluate=False)
    if is_algebraic(sine):
        return is_algebraic_zero(sine)
    return len(terms) <= _MAX_ANGLES and scale <= _MAX_ANGLES and _cancels(in_common_angles(sine))
