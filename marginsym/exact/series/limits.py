"""One-sided limits. Continuity settles most of them, and series the rest."""

from __future__ import annotations

from sympy import Add, Expr, Mul, S, Symbol, log, oo

from marginsym.exact.algebra.polynomials import from_fmpq, rational_function, to_fmpq
from marginsym.exact.arithmetic import raised
from marginsym.exact.balls.enclose import ball_sign
from marginsym.exact.calculus import applied, depends, rebuilt, symbols_of
from marginsym.exact.functions import BOUNDED, ENTIRE, RECORDS, WITH_CLOSED_DOMAIN
from marginsym.exact.functions.record import EVEN
from marginsym.exact.series.expander import Expander, with_argument
from marginsym.exact.series.local_forms import has_local_forms
from marginsym.exact.series.truncated import TooShallow, cheap_sign
from marginsym.exact.signs.sign import is_infinite
from marginsym.limits import activity

# Functions that are continuous wherever their argument can tend to.
_CONTINUOUS = frozenset({*ENTIRE, *(function for function in WITH_CLOSED_DOMAIN if function in BOUNDED)})


@activity("finding a limit of")
def limit(expr: Expr, x: Symbol, point: Expr, side: int) -> Expr:
    """The limit from the right (`side` 1) or the left (-1): a finite value, `oo` or `-oo`.

    >>> from sympy import S, Symbol
    >>> x = Symbol("x")
    >>> limit(x**x, x, S.Zero, 1)
    1
    """
    if not depends(expr, x):
        return expr
    if (point.is_Rational or is_infinite(point)) and (fraction := rational_function(expr, x)) is not None:
        top, bottom = fraction
        if point.is_Rational and (below := bottom(to_fmpq(point))):
            return from_fmpq(top(to_fmpq(point)) / below)
        return Expander(x, point, side).quotient(top, bottom, 1).limit()
    value = _limit(expr, near := Expander(x, point, side))
    if value is None:
        raise near.refusal(expr, "the limit")
    return value


def _limit(expr: Expr, near: Expander) -> Expr | None:
    """By continuity where that will do, and else by series. None if neither does."""
    value = _by_continuity(expr, near)
    if value is not None or not expr.is_Add:
        return near.limit(expr) if value is None else value
    # Terms with a plain finite limit take no part in any cancellation.
    values = {term: _by_continuity(term, near) for term in expr.args}
    plain = {term: value for term, value in values.items() if value is not None and not is_infinite(value)}
    value = near.limit(Add(*(term for term in expr.args if term not in plain)))
    return value if value is None or is_infinite(value) else Add(value, *plain.values())


def _by_continuity(expr: Expr, near: Expander) -> Expr | None:
    """The limit, if it follows from those of the parts without a question about parameters."""
    if not depends(expr, near.x):
        return expr
    if expr.is_Symbol:
        return near.point
    if type(expr) in _CONTINUOUS or isinstance(expr, log):
        return _of_function(type(expr), _limit(expr.args[0], near))
    if not (expr.is_Add or expr.is_Mul or expr.is_Pow):
        return _at_regular_point(expr, near)
    values = []
    for argument in expr.args:
        if (value := _by_continuity(argument, near)) is None:
            return _beside_wave(expr, argument, near) if expr.is_Mul else None
        values.append(value)
    if expr.is_Pow:
        return _of_power(values[0], values[1], constant=not depends(expr.exp, near.x))
    infinite = {value for value in values if is_infinite(value)}
    if not infinite:
        return rebuilt(expr, values)
    if expr.is_Add:
        return infinite.pop() if len(infinite) == 1 else None
    signs = [cheap_sign(value) for value in values]
    return (-1) ** signs.count(-1) * oo if all(signs) else None


def _beside_wave(product: Expr, wave: Expr, near: Expander) -> Expr | None:
    """The infinite limit of a product with a factor that oscillates, but keeps away from 0."""
    reach = near.wave_range(wave)
    if not (way := ball_sign(reach)):
        return None
    value = _limit(Mul(*(factor for factor in product.args if factor is not wave)), near)
    return value * way if value is not None and is_infinite(value) else None


def _of_function(kind: type, at: Expr | None) -> Expr | None:
    """The limit of a continuous function or a logarithm whose argument tends to `at`, if that is enough to tell."""
    if at is None:
        return None
    if kind is log:
        direction = cheap_sign(at)
        return applied(log, at) if direction == 1 else -oo if direction == 0 else None
    if not is_infinite(at):
        return applied(kind, at)
    record = RECORDS[kind]
    return record.limits[at is oo or record.parity == EVEN] if record.monotone and kind in ENTIRE else None


def _of_power(base: Expr, exponent: Expr, constant: bool) -> Expr | None:
    """The limit of a power from those of its base and its `constant` or moving exponent. None if indeterminate."""
    if is_infinite(exponent):
        return None
    if is_infinite(base):
        direction = cheap_sign(exponent) if base is oo or exponent.is_Integer else None
        return None if not direction else S.Zero if direction < 0 else oo if base is oo or exponent.p % 2 == 0 else base
    if constant and exponent.is_Rational and exponent.p > 0 and (exponent.q == 1 or symbols_of(base)):
        return raised(base, exponent)
    direction = cheap_sign(base)
    if not direction:
        return S.Zero if direction == 0 and cheap_sign(exponent) == 1 else None
    return raised(base, exponent) if direction > 0 or (constant and exponent.is_integer) else None


def _at_regular_point(node: Expr, near: Expander) -> Expr | None:
    """The limit of a function whose argument tends to a point where it is analytic."""
    position, *others = near.moving(node)
    if others or not has_local_forms(node, position):
        return None
    try:
        if near.form(node) is not None:
            return None
    except TooShallow:
        return None
    return with_argument(node, position, near.limit(node.args[position]))
