"""Gamma, beta, zeta and Bessel integrals in a power of x, and the same with logarithms."""

from __future__ import annotations

from collections import defaultdict

from sympy import (
    Add,
    Dummy,
    Expr,
    Mul,
    S,
    Symbol,
    besselk,
    default_sort_key,
    exp,
    factorial,
    gamma,
    log,
    pi,
    sin,
    sqrt,
    zeta,
)

from marginsym.exact.algebra.dense import dense
from marginsym.exact.algebra.rewrite import split_products
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, derivative, separate, size, substitute
from marginsym.exact.integrals.parts import (
    beta_form,
    exponents_of,
    is_zero,
    of_degree,
    parts_with,
    polynomial_factor,
    square_root,
    with_powers_merged,
)
from marginsym.exact.signs.sign import inside, is_infinite, known_sign, sign

_U = Dummy("u", positive=True)
_ANY_POWER = Dummy("n")
# The k-th logarithm log(g) is the derivative of g**e in the k-th of these exponents, at 0.
_EXPONENTS = (Dummy("e"), Dummy("e"))


def mellin_integral(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    """From an end of the range, or from the middle where `f` is even, to the next singular point."""
    if not _may_fit(f, x, is_infinite(low) or is_infinite(high)):
        return None
    if low == -high and substitute(f, x, -x) == f:
        return _from_zero(2 * f, x, high)
    if is_infinite(low):
        return None if is_infinite(high) else _from_zero(substitute(f, x, high - x), x, -low)
    # SymPy leaves oo - erfinv(1/2) as it is.
    return _from_zero(substitute(f, x, low + x), x, high if is_infinite(high) else high - low)


def _may_fit(f: Expr, x: Symbol, unbounded: bool) -> bool:
    """A quick test, before anything is factored. No formula has an exponential beside the logarithm of a sum."""
    functions = [node for node in parts_with(f, x) if node.is_Function]
    others = [node for node in functions if not isinstance(node, exp)]
    if not all(isinstance(node, log) for node in others):
        return False
    return others == functions or (unbounded and not any(node.has(Add) for node in others))


def _from_zero(f: Expr, x: Symbol, high: Expr) -> Expr | None:
    """The integral from 0 to `high`, as a Mellin transform for each power of x in the polynomial factor."""
    poly, kernel = polynomial_factor(f, x)
    kernel = _with_powers_for_logarithms(kernel, x)
    if kernel is None:
        return None
    constant, kernel = separate(_with_powers_of_x_outside(kernel, x, inside(S.Zero, high)), x, Mul)
    terms = []
    for power, c in enumerate(dense(poly, x) or ()):
        if (term := _in_one_power(x**power * kernel, x, high) if c else S.Zero) is None:
            return None
        terms.append(c * term)
    found = constant * Add(*terms)
    for exponent in (e for e in _EXPONENTS if depends(constant * kernel, e)):
        found = derivative(found, exponent)
    return _at_zero(found)


def _at_zero(expr: Expr) -> Expr:
    return expr.xreplace(dict.fromkeys(_EXPONENTS, S.Zero))


def _with_powers_for_logarithms(kernel: Expr, x: Symbol) -> Expr | None:
    """With g**e for each factor log(g), which is its derivative in e at 0. None if there are too many."""
    counts = {base: n for base, n in exponents_of(kernel).items() if isinstance(base, log)}
    if not all(n.is_Integer and n > 0 for n in counts.values()) or sum(counts.values()) > len(_EXPONENTS):
        return None
    arguments = [base.args[0] for base, n in counts.items() for _ in range(n)]
    rest = kernel / Mul(*(base**n for base, n in counts.items()))
    return rest * Mul(*(g**e for g, e in zip(arguments, _EXPONENTS, strict=False)))


def _with_powers_of_x_outside(kernel: Expr, x: Symbol, point: Expr) -> Expr:
    """Each base is factored, and the factors other than x that then have the same exponent are multiplied out.

    Signs are taken at `point`. They hold throughout if the result fits a formula, whose base has no zero in the range.
    """
    exponents: defaultdict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for whole, power in exponents_of(kernel).items():
        split = split_products(whole**_ANY_POWER, lambda factor: known_sign(substitute(factor, x, point)) or None)
        for base, count in exponents_of(split).items():
            exponents[base] += substitute(count, _ANY_POWER, power)
    sums: defaultdict[Expr, Expr] = defaultdict(lambda: S.One)
    for base in [base for base in exponents if base.is_Add and depends(base, x)]:
        sums[expand(exponents.pop(base))] *= base
    others = (base**part for base, power in exponents.items() for part in separate(expand(power), x, Add))
    return Mul(*others, *(expand(base) ** power for power, base in sums.items()))


def _in_one_power(f: Expr, x: Symbol, high: Expr) -> Expr | None:
    """For f = x**p * g(x**k), with u = x**k as the variable."""
    exponents = exponents_of(f)
    p = exponents.pop(x, S.Zero)
    rest = Mul(*(base**power for base, power in exponents.items()))
    inner = {node.exp for node in parts_with(rest, x) if node.is_Pow and node.base == x}
    k = min(inner, key=lambda power: (size(power), default_sort_key(power)), default=S.One)
    if depends(p + k, x) or depends(rest := rest.xreplace({x**k: _U, x**-k: 1 / _U}), x):
        return None
    side = sign(k)
    if not side or (side < 0 and not is_infinite(high)):
        return None
    (constant, g), s = separate(rest, _U, Mul), expand((p + 1) / k)
    if g.has(exp):
        found = _exponential_transform(g, s) if is_infinite(high) else None
    else:
        found = _beta_transform(g, s, high if is_infinite(high) else high**k)
    return None if found is None else constant * found / (side * k)


def _is_positive(shape: Expr) -> bool:
    return sign(_at_zero(shape)) > 0


def _beta_transform(g: Expr, s: Expr, high: Expr) -> Expr | None:
    """The integral of u**(s - 1) * g(u) from 0 to `high`, for g = (a + b*u)**q."""
    form = beta_form(g, _U)
    if form is None or form[0] != 0:
        return None
    _, q, a, b = form
    side = sign(b)
    if not (is_infinite(high) if side > 0 else not is_infinite(high) and is_zero(expand(a + b * high))):
        return None
    second = -q - s if side > 0 else q + 1
    if not (_is_positive(s) and _is_positive(second)):
        return None
    beta = pi / sin(pi * s) if s + second == 1 else gamma(s) * gamma(second) / gamma(s + second)
    return a**q * (side * a / b) ** s * beta


def _exponential_transform(g: Expr, s: Expr) -> Expr | None:
    """The integral of u**(s - 1) * g(u) over u > 0, for g = exp(-a*u), exp(-a*u - b/u) or 1/(exp(a*u) ± 1)."""
    base, exponent = with_powers_merged(g).as_base_exp()
    # The derivatives of zeta and of Bessel's function in s have no short form.
    plain = _at_zero(s) == s
    if base is not S.Exp1:
        return _zeta_transform(g, s) if plain else None
    form = of_degree(expand(-exponent * _U), _U, 2)
    if form is None or form[1] != 0 or sign(form[2]) < 0:
        return None
    b, _, a = form
    if is_zero(b):
        return gamma(s) / a**s if _is_positive(s) else None
    if sign(b) < 0 or not plain:
        return None
    z = 2 * square_root(a * b)
    return 2 * (b / a) ** (s / 2) * _bessel_k(-s if known_sign(s) == -1 else s, z)


def _bessel_k(order: Expr, z: Expr) -> Expr:
    """Elementary at the orders n + 1/2."""
    n = order - S.Half
    if not n.is_Integer:
        return besselk(order, z)
    terms = (factorial(n + k) / (factorial(k) * factorial(n - k) * (2 * z) ** k) for k in range(n + 1))
    return sqrt(pi / (2 * z)) * exp(-z) * Add(*terms)


def _zeta_transform(g: Expr, s: Expr) -> Expr | None:
    """The Mellin transform at `s` of 1/(exp(a*u) - 1) or 1/(exp(a*u) + 1)."""
    if not (found := [node for node in parts_with(g, _U) if isinstance(node, exp)]):
        return None
    growth, *others = found
    rate = expand(growth.args[0] / _U)
    if any(other != 1 / growth for other in others) or depends(rate, _U) or not _is_positive(s):
        return None
    side = sign(rate)
    whole, large = gamma(s) / (side * rate) ** s, growth**side
    if expand(g * (large - 1)) == 1 and sign(s - 1) > 0:
        return whole * zeta(s)
    if expand(g * (large + 1)) == 1 and not is_zero(s - 1):
        return whole * (1 - 2 ** (1 - s)) * zeta(s)
    return None
