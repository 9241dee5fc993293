"""Taking an integrand or a summand apart, and what is proved of the constants in it."""

from __future__ import annotations

from collections import defaultdict

from sympy import Add, Expr, Mul, Pow, S, Symbol, exp, log, sqrt

from marginsym.exact.algebra.dense import Dense, dense, from_dense
from marginsym.exact.algebra.factoring import factored, factors, in_one_generator
from marginsym.exact.algebra.kinds import is_polynomial, is_rational
from marginsym.exact.algebra.rewrite import nodes, transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.arithmetic import added, multiplied
from marginsym.exact.calculus import depends, separate, size, without
from marginsym.exact.signs.sign import sign


def is_zero(expr: Expr) -> bool:
    return not sign(expr)


def square_root(value: Expr) -> Expr:
    """The square root of a positive constant, with squares taken out."""
    constant, parts = factors(value)
    outside, inside = S.One, constant
    for factor, power in parts:
        if power % 2:
            inside *= factor**power
        else:
            outside *= (factor if power % 4 == 0 else sign(factor) * factor) ** (power // 2)
    return outside * sqrt(inside)


def trimmed(poly: Dense) -> Dense:
    """With a leading coefficient that is proved not to vanish, unless it is the only one."""
    while len(poly) > 1 and is_zero(poly[-1]):
        poly = poly[:-1]
    return poly


def of_degree(expr: Expr, x: Symbol, degree: int) -> Dense | None:
    """The coefficients, if `expr` is proved to be a polynomial of just this degree."""
    poly = dense(expr, x)
    return poly if poly is not None and len(poly) == degree + 1 and not is_zero(poly[-1]) else None


def parts_with(f: Expr, x: Symbol) -> list[Expr]:
    """The distinct parts that depend on `x`."""
    return [node for node in dict.fromkeys(nodes(f)) if depends(node, x)]


def sums_below(f: Expr, x: Symbol) -> set[Expr]:
    """The sums that depend on `x` and stand in a denominator."""
    return {node.base for node in parts_with(f, x) if node.is_Pow and node.base.is_Add and node.exp.is_negative}


def polynomial_factor(term: Expr, x: Symbol) -> tuple[Expr, Expr]:
    """The factors that are polynomials, and the others."""
    parts = Mul.make_args(term)
    plain = [part for part in parts if is_polynomial(part, [x])]
    return multiplied(*plain), multiplied(*(part for part in parts if part not in plain))


def exponents_of(product: Expr) -> dict[Expr, Expr]:
    """The exponent of each base."""
    found: dict[Expr, Expr] = {}
    for factor in Mul.make_args(product):
        base, exponent = (factor, S.One) if factor.is_Rational else factor.as_base_exp()
        found[base] = found.get(base, S.Zero) + exponent
    return found


def beta_form(f: Expr, x: Symbol) -> tuple[Expr, Expr, Expr, Expr] | None:
    """(p, q, a, b) if f = x**p * (a + b*x)**q with a > 0."""
    exponents = exponents_of(f)
    p = exponents.pop(x, S.Zero)
    if len(exponents) != 1 or p.has(x):
        return None
    ((base, q),) = exponents.items()
    form = None if q.has(x) else of_degree(base, x, 1)
    return (p, q, form[0], form[1]) if form is not None and sign(form[0]) > 0 else None


def with_powers_merged(expr: Expr) -> Expr:
    """With the powers of each base in a product gathered."""

    def rule(node: Expr) -> Expr:
        if not node.is_Mul:
            return node
        return Mul(*(base ** (e if base is S.Exp1 else expand(e)) for base, e in exponents_of(node).items()))

    return transformed(expr, rule)


def with_factored_base(node: Expr) -> Expr:
    """A power of a long sum with that sum factored, if this is shorter."""
    if node.is_Pow and node.base.is_Add and len(node.base.args) > 2 and node.exp.is_Integer:
        return min(node.base, factored(node.base), key=size) ** node.exp
    return node


def summands(f: Expr, x: Symbol) -> list[Expr]:
    """`f` multiplied out, with the terms that differ by a polynomial factor kept together."""
    groups: defaultdict[Expr, list[Expr]] = defaultdict(list)
    for term in _distributed(f, x):
        parts = Mul.make_args(term)
        below = multiplied(*(part for part in parts if part.is_Pow and part.base.is_Add and part.exp.is_negative))
        scale, above = separate(expand(without(term, below)), x, Mul)
        above = multiplied(*map(with_factored_base, Mul.make_args(above)))
        total = next((part for part in Mul.make_args(above) if part.is_Add), S.One)
        for monomial in Add.make_args(total):
            poly, kernel = polynomial_factor(multiplied(scale, monomial, without(above, total), below), x)
            groups[kernel].append(poly)
    return [multiplied(added(*polys), kernel) for kernel, polys in groups.items()]


def _distributed(f: Expr, x: Symbol) -> list[Expr]:
    """The terms, with a sum of fractions opened up. Over one denominator, a logarithm would get new poles."""
    found: list[Expr] = []
    for term in Add.make_args(f):
        sums = [part for part in Mul.make_args(term) if part.is_Add and part.has(log) and sums_below(part, x)]
        found += [multiplied(without(term, sums[0]), own) for own in sums[0].args] if len(sums) == 1 else [term]
    return found


def in_square(expr: Expr, symbol: Symbol, square: Expr) -> Expr | None:
    """An even rational function of `symbol`, with the given value for its square."""
    found = in_one_generator(expr, symbol) if is_rational(expr, symbol) else None
    if found is None or any(found[1][1::2]) or any(found[2][1::2]):
        return None
    top, bottom = (from_dense(side[::2], square) for side in found[1:])
    return factored(top / bottom)


def with_logarithms_undone(node: Expr, u: Symbol) -> Expr:
    """exp(a*log(u) + b) as u**a * exp(b)."""
    if isinstance(node, exp) and depends(node, u) and node.has(log):
        terms = Add.make_args(expand(node.args[0]))
        split = [separate(term, u, Mul) for term in terms]
        return Mul(*(Pow(part.args[0], c) if isinstance(part, log) else exp(c * part) for c, part in split))
    return node
