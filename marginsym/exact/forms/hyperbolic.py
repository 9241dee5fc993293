"""tanh, sinh and cosh in place of exponentials, where that is shorter.

The engine works with the exponentials, so this is a last touch for answers and for print, and no rule of `tidy`.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from sympy import Add, Basic, Expr, Mul, Piecewise, S, Set, cosh, exp, sinh, tanh

from marginsym.exact.algebra.factoring import factors
from marginsym.exact.algebra.rewrite import is_open
from marginsym.exact.calculus import CACHE_SIZE, rebuilt, size, symbols_of
from marginsym.exact.forms import build

# A longer formula does not come down to a product of a few hyperbolic functions.
_LONGEST = 40


def with_hyperbolic_functions(value: Basic) -> Basic:
    """A formula or its cases, with each largest part that has a `hyperbolic_form` in that."""
    if not value.args or isinstance(value, Set) or not _has_an_exponential(value):
        return value
    if isinstance(value, Piecewise):
        rows = [(with_hyperbolic_functions(own), with_hyperbolic_functions(holds)) for own, holds in value.args]
        return value if rows == [tuple(row) for row in value.args] else build.cases(rows)
    if not (value.is_Relational or is_open(value)):
        return value
    if (form := hyperbolic_form(value)) != value:
        return form
    parts = tuple(map(with_hyperbolic_functions, value.args))
    if parts == value.args:
        return value
    return build.relation(parts[0], value.rel_op, parts[1]) if value.is_Relational else rebuilt(value, parts)


@lru_cache(CACHE_SIZE)
def _has_an_exponential(value: Basic) -> bool:
    return isinstance(value, exp) or value is S.Exp1 or any(map(_has_an_exponential, value.args))


@lru_cache(CACHE_SIZE)
def hyperbolic_form(value: Expr) -> Expr:
    """A sum or a product as one product with hyperbolic factors, if that is shorter, and else as it is.

    >>> from sympy import exp
    >>> hyperbolic_form(1 - 2/(1 + exp(4)))
    tanh(2)
    """
    if not (value.is_Add or value.is_Mul) or not _has_an_exponential(value) or size(value) > _LONGEST:
        return value
    if not any(map(_as_one_call, _sums(value))):
        return value
    constant, parts = factors(value)
    exponents: list[Expr] = []
    others = []
    for factor, power in parts:
        if (call := _as_one_call(factor)) is not None:
            scale, exponent, factor = call
            constant, exponents = constant * scale**power, [*exponents, power * exponent]
        if (own := _exponent(factor)) is None:
            others.append(factor**power)
        else:
            exponents.append(power * own)
    product = _with_quotients_joined(Mul(*others))
    if any(
        isinstance(base, sinh | cosh) and power.is_negative
        for base, power in product.as_powers_dict().items()
        if isinstance(power, Expr)
    ):
        return value
    # A difference such as exp(-4) - exp(-6) is no clearer as a multiple of sinh(1).
    if (left := Add(*exponents)) is not S.Zero and (symbols_of(left) or not symbols_of(product)):
        return value
    form = constant * exp(left) * product
    return form if form.has(sinh, cosh, tanh) and size(form) < size(value) else value


def _sums(value: Expr) -> Iterator[Expr]:
    """Those that lie within no function or root."""
    yield from [value] * value.is_Add
    is_whole_power = value.is_Pow and value.exp.is_Integer
    for part in value.args if value.is_Add or value.is_Mul else (value.base,) if is_whole_power else ():
        yield from _sums(part)


def _exponent(factor: Expr) -> Expr | None:
    base, power = factor.as_base_exp()
    return S.Zero if factor is S.One else power if base is S.Exp1 else None


def _as_one_call(total: Expr) -> tuple[Expr, Expr, Expr] | None:
    """c exp(a) ± c exp(b) as a number, an exponent, and the cosh or sinh of (a - b)/2."""
    if not total.is_Add or len(total.args) != 2:
        return None
    (scale, first), (other, second) = (term.as_coeff_Mul(rational=True) for term in total.args)
    a, b = _exponent(first), _exponent(second)
    if a is None or b is None or abs(scale) != abs(other):
        return None
    way = -1 if (a - b).could_extract_minus_sign() else 1
    half = way * (a - b) / 2
    return (2 * scale, (a + b) / 2, cosh(half)) if scale == other else (2 * way * scale, (a + b) / 2, sinh(half))


def _with_quotients_joined(product: Expr) -> Expr:
    """sinh(u)/cosh(u) as tanh(u). Factoring splits exp(2u) - 1, so a product sinh(u) cosh(u) is joined first."""
    while pairs := [
        call for call in product.atoms(sinh) if _power(product, call) == _power(product, cosh(*call.args)) != 0
    ]:
        call, power = pairs[0], _power(product, pairs[0])
        product *= (sinh(2 * call.args[0]) / (2 * call * cosh(*call.args))) ** power
    for call in product.atoms(sinh):
        if (power := _power(product, call)) and power == -_power(product, cosh(*call.args)):
            product *= (tanh(*call.args) * cosh(*call.args) / call) ** power
    return product


def _power(product: Expr, base: Expr) -> Expr:
    return S(product.as_powers_dict().get(base, 0))
