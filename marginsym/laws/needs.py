"""What a law needs of its arguments: checked where they are numbers, and kept as conditions where they are not."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from sympy import Add, Basic, Contains, Eq, Expr, Ge, Gt, Integer, Le, Lt, S
from sympy.logic.boolalg import Boolean

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import compare, floor_of, sign
from marginsym.limits import MAX_DEGREE

# These build conditions without SymPy's attempt to decide them, which is slow and trusts floats.


def below(left: Expr, right: Expr) -> Boolean:
    return Lt(left, right, evaluate=False) if symbols_of(left) else Gt(right, left, evaluate=False)


def at_most(left: Expr, right: Expr) -> Boolean:
    return Le(left, right, evaluate=False) if symbols_of(left) else Ge(right, left, evaluate=False)


def positive(*values: Expr) -> list[Boolean]:
    return [below(S.Zero, value) for value in values if not (value.is_Rational and value.p > 0)]


def nonnegative(*values: Expr) -> list[Boolean]:
    return [at_most(S.Zero, value) for value in values if not (value.is_Rational and value.p >= 0)]


def probability(value: Expr) -> list[Boolean]:
    return [*nonnegative(value), at_most(value, S.One)]


def whole(*values: Expr) -> list[Boolean]:
    return [Contains(value, S.Integers, evaluate=False) for value in values if not value.is_Integer]


def still_open(needs: Iterable[Boolean], subject: Callable[[], str]) -> tuple[Boolean, ...]:
    """The needs that depend on parameters. One that fails is an error, whose message `subject` begins."""
    remaining = []
    for need in needs:
        holds = _holds(need)
        if holds is None:
            remaining.append(need)
        elif not holds:
            wanted = f"{brief(need.args[0])} to be an integer" if isinstance(need, Contains) else brief(need)
            raise InvalidInput(f"{subject()}: it would need {wanted}")
    return tuple(dict.fromkeys(remaining))


def _holds(need: Boolean) -> bool | None:
    if isinstance(need, Contains):
        value = need.args[0]
        return value.is_integer if symbols_of(value) else compare(floor_of(value), value) == 0
    if not isinstance(need, Lt | Le | Gt | Ge):
        return None if symbols_of(need) else compare(*need.args) == 0
    strict = isinstance(need, Lt | Gt)
    gap = need.gts - need.lts if symbols_of(need) else None
    if gap is None or not symbols_of(gap):
        return (compare(need.gts, need.lts) if gap is None else compare(gap, S.Zero)) >= strict
    # A parameter is real whatever its symbol says, so only a proved opposite counts as failure.
    if gap.is_positive if strict else gap.is_nonnegative:
        return True
    return False if (gap.is_nonpositive if strict else gap.is_negative) else None


def modest(*values: Expr) -> list[Boolean]:
    """No condition, but a limit on numbers that end up in exponents and factorials, which nothing could interrupt."""
    for value in values:
        if not symbols_of(value) and compare(value, Integer(MAX_DEGREE)) > 0:
            raise Unsupported(f"a law's argument {brief(value)} is past the limit of degree {MAX_DEGREE}")
    return []


def shapes(*values: Expr) -> list[Boolean]:
    return modest(*values) + positive(*values)


def unit_total(shares: Sequence[Expr], subject: str) -> tuple[Boolean, ...]:
    """The conditions under which `shares`, which `subject` names, are nonnegative and sum to 1."""
    for share in shares:
        if not symbols_of(share) and sign(share) < 0:
            raise InvalidInput(f"{subject} must not be negative, but one is {brief(share)}")
    total = Add(*shares)
    if symbols_of(total):
        total = S.One if vanishes(total - 1) else factored(total)
    if not symbols_of(total) and compare(total, S.One):
        raise InvalidInput(f"{subject} must sum to 1, but they sum to {brief(total)}")
    needs = nonnegative(*shares) + ([Eq(total, 1, evaluate=False)] if symbols_of(total) else [])
    return still_open(needs, lambda: f"{subject} are not valid")


def check_finite(value: Basic, subject: str) -> None:
    if value.is_Rational:
        return
    if not isinstance(value, Expr) or value.is_Matrix or value.has(S.Infinity, S.NegativeInfinity, S.NaN):
        raise InvalidInput(f"{subject} must be a finite number or formula, not {brief(value)}")
    if not symbols_of(value) and value.is_extended_real is False:
        raise InvalidInput(f"{subject} must be real, not {brief(value)}")
