"""Rules that turn f(x) = y, for a sum or product with x in several places, into equations nearer to a solution.

Each rule yields the equations that it can propose, which may be none. The first that can be solved is taken.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, zip_longest

from flint import fmpq_poly
from sympy import Add, Dummy, Expr, Mul, Pow, S, Symbol, atan, cos, default_sort_key, exp, log, tan

from marginsym.exact.algebra.factoring import coefficients, factored, factors, in_one_generator, linear, monomials
from marginsym.exact.algebra.polynomials import from_fmpq, from_polynomial, polynomial, rational_function
from marginsym.exact.algebra.rewrite import nodes, split_products, transformed
from marginsym.exact.algebra.ring import Ring, expand
from marginsym.exact.calculus import (
    CACHE_SIZE,
    depends,
    has_parameters,
    separate,
    size,
    substitute,
    symbols_of,
    weighted_terms,
)
from marginsym.exact.forms.reshape import Substitution, in_a_tangent, in_lambert, reshaped, terms_by_shape
from marginsym.exact.functions import WAVES
from marginsym.exact.signs.identity import evident_sign, vanishes
from marginsym.exact.solving.formulas import LEVEL, Equation, SamplePoint, lambert, polynomial_in


def reductions(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """The equations that the rules propose, in the order of the table below."""
    if not _is_beyond_the_rules(f, at.x):
        for rule in _RULES:
            yield from rule(f, y, at)


@lru_cache(CACHE_SIZE)
def _is_beyond_the_rules(f: Expr, x: Symbol) -> bool:
    """Spares the search for x sin(x) and its like, and for a polynomial past degree 3 in every power of x - c."""
    poly = polynomial(f, x)
    if poly is None:
        waves = {node: Dummy() for node in nodes(f) if isinstance(node, WAVES) and depends(node, x)}
        return bool(waves) and depends(f.xreplace(waves), x) and next(_in_one_wave(f, x), None) is None
    if math.gcd(*(power for _, power in poly.factor_squarefree()[1])) > 1:
        return False
    while (degree := poly.degree()) > 3:
        poly, step = poly(fmpq_poly([-poly[degree - 1] / (degree * poly[degree]), 1])).deflation()
        if step == 1:
            return True
    return False


def _away_from(pole: Expr, equation: Equation, at: SamplePoint) -> Iterator[Equation]:
    """An equation whose function is infinite at the zeros of `pole`. If the point is one, only the point is known."""
    if not depends(pole, at.x):
        yield equation
    elif evident_sign(value := at.value(pole)) is None and vanishes(value):
        yield Equation(at.x, at.location, (pole,))
    elif (symbols_of(value) or evident_sign(value)) and not equation.level.has(S.ComplexInfinity, S.NaN):
        yield equation._replace(seams=(pole,))


def _power(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """A power that was multiplied out."""
    moving = [(factor, power) for factor, power in factors(f)[1] if depends(factor, at.x)]
    common = math.gcd(*(power for _, power in moving))
    if common > 1:
        base = Mul(*(factor ** (power // common) for factor, power in moving))
        yield Equation(Pow(base, common, evaluate=False), y / separate(factored(f), at.x, Mul)[0])


def _one_generator(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """A rational function of x, or of one function of x."""
    if (found := in_one_generator(f, at.x)) is not None:
        inner, top, bottom = found
        terms = [above - LEVEL * below for above, below in zip_longest(top, bottom, fillvalue=S.Zero)]
        yield from polynomial_in(inner, terms, f, y, at)


def _moebius_power(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """A rational function such as x**3/(x**3 + (1 - x)**3), which is flat at two points only."""
    if (fraction := rational_function(f, at.x)) is None:
        return
    top, bottom = fraction
    degree = max(top.degree(), bottom.degree())
    flat = (top.derivative() * bottom - top * bottom.derivative()).factor()[1]
    if len(flat) != 2 or any(line.degree() > 1 or power + 1 != degree for line, power in flat):
        return
    # Each of these vanishes, to the full degree, at one of the two points.
    points = (-line[0] / line[1] for line, _ in flat)
    first, second = (from_fmpq(bottom(point)) * LEVEL - from_fmpq(top(point)) for point in points)
    ratio, pole = first / second, from_polynomial(flat[1][0], at.x)
    for equation in _power(expand(substitute(ratio, LEVEL, f)), substitute(ratio, LEVEL, y), at):
        yield from _away_from(pole, equation, at)


def _two_bases(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """A function of the quotient of two powers, such as 2**x/(2**x + 3**x) or x**b/(x**b + (1 - x)**b)."""
    x = at.x
    powers = {node for node in nodes(f) if node.is_Pow and symbols_of(node.exp) and depends(node, x)}
    if len(powers) != 2:
        return
    u, (first, second) = Dummy("u"), sorted(powers, key=default_sort_key)
    quotient = second / first
    if depends(first.base, x) or depends(second.base, x):
        if first.exp != second.exp or depends(first.exp, x):
            return
        quotient = Pow(second.base / first.base, first.exp, evaluate=False)
    outer = expand(f.xreplace({second: u * first}))
    if not depends(outer, x) and any(node.is_Add for node in nodes(outer)):
        yield Equation.through(Substitution(outer, u, quotient), y)


def _common_part(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """A function of one inner expression, such as sin(x) exp(sin(x)), or of a root of a linear one."""
    for change in _inner_parts(f, at.x):
        if not _radicands(change.outer, change.variable):
            yield Equation.through(change, y)
            return


def _inner_parts(f: Expr, x: Symbol) -> Iterator[Substitution]:
    """Each part of `f` through which alone it depends on `x`, and each root of a linear function."""
    u = Dummy("u")
    for part, count in Counter(node for node in nodes(f) if node != x and depends(node, x)).items():
        is_radical = part.is_Pow and part.exp.is_Rational and part.exp.q > 1
        line = linear(part.base, x) if is_radical else None
        if line is not None:
            degree = part.exp.q
            outer = substitute(_in_the_root(f, part.base, degree, u), x, (u**degree - line[0]) / line[1])
            yield Substitution(outer, u, part.base ** (S.One / degree))
        elif (is_radical or count > 1) and not depends(outer := f.xreplace({part: u}), x):
            yield Substitution(outer, u, part)


def _radicands(f: Expr, x: Symbol) -> set[Expr]:
    powers = (node for node in nodes(f) if node.is_Pow and node.exp.is_Rational and node.exp.q > 1)
    return {power.base for power in powers if depends(power, x)}


def _in_the_root(f: Expr, radicand: Expr, degree: int, root: Symbol) -> Expr:
    """`f` with `root` for the root of that degree."""

    def rule(node: Expr) -> Expr:
        fractional = node.is_Pow and node.base == radicand and not node.exp.is_Integer
        return root ** (node.exp * degree) if fractional and (node.exp * degree).is_Integer else node

    return transformed(f, rule)


def _sum_of_logarithms(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """Exponentiate a sum of logarithms, or one such as log(1 + exp(x)) - x that is then in one generator."""
    constant, terms = weighted_terms(f, at.x)
    scales = [scale for scale, shape in terms if isinstance(shape, log)]
    if f.is_Add and scales:
        product = Mul(*(exp(scale * shape / scales[0]) for scale, shape in terms))
        if len(scales) == len(terms) or in_one_generator(product, at.x) is not None:
            yield Equation(product, exp((y - constant) / scales[0]))


def _product_of_powers(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """Take the logarithm of a product of exponentials, or raise a product of roots to a power."""
    if not f.is_Mul:
        return
    pairs = [factor.as_base_exp() for factor in f.args]
    if not any(depends(base, at.x) for base, _ in pairs):
        yield Equation(Add(*(power * log(base) for base, power in pairs)), log(y))
    elif (degree := math.lcm(*(power.q for _, power in pairs if power.is_Rational))) > 1:
        yield Equation(Mul(*(factor**degree for factor in f.args)), y**degree, (f,))


def _one_square_root(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """Move the only square root to one side, and square."""
    x, root = at.x, Dummy("root")
    if len(radicands := _radicands(f, x)) != 1:
        return
    (radicand,) = radicands
    plain = _in_the_root(f, radicand, 2, root) - LEVEL
    line = coefficients(plain, root) or _numerator_in(plain, root)
    if line is None or len(line) != 2:
        return
    whole = line[0] ** 2 - line[1] ** 2 * radicand
    # A factor without the level is 0 for every level, so squaring brought it in.
    spurious = Mul(*(part**n for part, n in factors(whole)[1] if depends(part, x) and not depends(part, LEVEL)))
    squared = coefficients(whole / spurious, x)
    if squared is not None and 2 <= len(squared) <= 3:
        slope = substitute(squared[1] + 2 * x * Add(*squared[2:]), LEVEL, f)
        for equation in polynomial_in(x, squared, f, y, at):
            yield equation._replace(seams=(slope, *equation.seams))


def _numerator_in(f: Expr, x: Symbol) -> list[Expr] | None:
    found = in_one_generator(f, x)
    return found[1] if found is not None and found[0] == x else None


def _lambert(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """A product of two factors, or the exponential of a sum of two terms, that is Z exp(Z) in disguise."""
    constant, rest = separate(f, at.x, Add)
    terms = terms_by_shape(f, at.x)
    if y is S.Zero and len(terms) == 2:
        for equation in _lambert_product(factored(terms[0] / terms[1]), S.NegativeOne, at):
            # The quotient may turn where `f` does not, and then W changes its branch.
            yield equation._replace(seams=(terms[1], equation.function + 1, *equation.seams))
    is_pair = rest.is_Add and len(rest.args) == 2
    if not is_pair or factored(rest).is_Mul:
        yield from _lambert_product(rest, y - constant, at)
    if is_pair:
        yield from lambert([exp(term) for term in rest.args], exp(y - constant), at)


def _lambert_product(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """Group the factors of `f` into the pair that `lambert` takes."""
    scale, product = separate(factored(f), at.x, Mul)
    exponents = [factor.args[0] for factor in Mul.make_args(product) if isinstance(factor, exp)]
    others = [factor for factor in Mul.make_args(product) if not isinstance(factor, exp)]
    pair = [exp(Add(*exponents)), *others] if exponents else others
    if len(pair) == 2:
        yield from lambert(pair, y / scale, at)
    elif len(pair) == 1 and pair[0].is_Add and len(pair[0].args) == 2:
        yield from lambert([exp(term) for term in pair[0].args], exp(y / scale), at)


def _one_wave(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """Related trigonometric, hyperbolic or error functions, written through one of them."""
    return (Equation(form, y) for form in islice(_in_one_wave(f, at.x), 1))


def _in_one_wave(f: Expr, x: Symbol) -> Iterator[Expr]:
    return (form for form in reshaped(f, x) if in_one_generator(form, x) is not None)


def _tangent(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """A rational function of sines and cosines that is at most quadratic in a tangent."""
    # With the sine of a shift in its coefficients, the formula would say less than the equation.
    if (change := in_a_tangent(f, at.x)) is not None and not change.outer.has(*WAVES):
        found = in_one_generator(change.outer, change.variable)
        if found is not None and max(len(found[1]), len(found[2])) <= 3:
            yield from _away_from(cos(change.inner.args[0]), Equation.through(change, y), at)


def _cross_multiplied(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """(a P + b Q)/(c P + d Q), such as a posterior probability, as an equation for P/Q."""
    ring = Ring(f)
    top, bottom = (monomials(ring.expr(part), [at.x]) for part in ring.fraction(f))
    shapes = sorted({*top, *bottom}, key=lambda shape: (size(shape), default_sort_key(shape)))
    if len(shapes) == 2 == max(len(top), len(bottom)):
        (b, d), (a, c) = ((top.get(shape, S.Zero), bottom.get(shape, S.Zero)) for shape in shapes)
        yield from _away_from(shapes[0], Equation(shapes[1] / shapes[0], (d * y - b) / (a - c * y)), at)


def _two_square_roots(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """With the root of a linear function as the variable, one root is left."""
    if len(_radicands(f, at.x)) == 2:
        changes = (change for change in _inner_parts(f, at.x) if len(_radicands(change.outer, change.variable)) == 1)
        yield from (Equation.through(change, y) for change in sorted(changes, key=lambda c: size(c.inner))[:1])


def _two_arctangents(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """The tangent of atan(u) + atan(v) or of atan(u) - atan(v)."""
    constant, terms = weighted_terms(f, at.x)
    # With parameters, the seam and the sign of the root would make many cases that are hard to tell apart.
    if len(terms) == 2 and all(isinstance(shape, atan) for _, shape in terms) and not has_parameters(f, at.x):
        (scale, first), (other, second) = sorted(terms, key=lambda term: term[0].could_extract_minus_sign())
        if other in (scale, -scale):
            u, v = first.args[0], other / scale * second.args[0]
            if (slope := tan((y - constant) / scale)) is S.ComplexInfinity:
                yield Equation(expand(u * v), S.One, (1 - u * v,))
            else:
                yield from _away_from(1 - u * v, Equation(factored((u + v) / (1 - u * v)), slope), at)


def _logarithm(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """A product such as exp(-log(x)**2)/x, whose logarithm is in one generator."""
    if f.is_Mul and any(isinstance(factor, exp) and factor.has(log) for factor in f.args):
        pairs = [factor.as_base_exp() for factor in f.args]
        total = Add(*(power * log(base) for base, power in pairs))
        # A base whose logarithm stands in `f` is positive.
        bases_are_positive = all(base is S.Exp1 or f.has(log(base)) for base, _ in pairs)
        if bases_are_positive and in_one_generator(total, at.x) is not None:
            yield Equation(total, log(y))


def _split_logarithms(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """Logarithms such as log(2 x) and log(x**3), which are one generator once they are split."""
    if len({node for node in nodes(f) if isinstance(node, log) and depends(node, at.x)}) > 1:
        # No factor under a logarithm changes its sign on an analytic piece.
        plain = split_products(f, lambda factor: evident_sign(at.value(factor)))
        if plain != f and in_one_generator(plain, at.x) is not None:
            yield Equation(plain, y)


def _lambert_as_the_variable(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    if (change := in_lambert(f, at.x)) is not None:
        yield Equation.through(change, y)


_RULES = (
    _power,
    _one_generator,
    _moebius_power,
    _two_bases,
    _common_part,
    _cross_multiplied,
    _sum_of_logarithms,
    _product_of_powers,
    _one_square_root,
    _lambert,
    _one_wave,
    _tangent,
    _two_square_roots,
    _two_arctangents,
    _logarithm,
    _split_logarithms,
    _lambert_as_the_variable,
)
