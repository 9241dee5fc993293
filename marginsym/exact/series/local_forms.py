"""A function near a point, as elementary functions and power series: from its record, or from its equation."""

from __future__ import annotations

from collections.abc import Callable

from sympy import Expr

from marginsym.errors import Unsupported, brief
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.functions import RECORDS
from marginsym.exact.functions.formal import local_inverse
from marginsym.exact.functions.record import Approach
from marginsym.exact.signs.sign import compare, floor_of, is_infinite, sign


def in_basic_functions(node: Expr, moving: list[int], sign_nearby: Callable[[Expr], int]) -> Expr | None:
    """An equal formula near the point, for a function that has no local form in its `moving` arguments."""
    record = RECORDS.get(type(node))
    if record is None:
        return None
    if record.definition and not record.local_form:
        return record.definition(*node.args)
    if record.by_sign:
        return record.by_sign(sign_nearby(node.args[0]), *node.args)
    return record.in_one_variable(moving, sign_nearby, *node.args) if record.in_one_variable else None


def has_local_forms(node: Expr, position: int) -> bool:
    """Whether `local_form` knows all the singular points of a function in one of its arguments."""
    if hasattr(node, "LEVEL_POSITION"):
        return position == node.LEVEL_POSITION
    record = RECORDS.get(type(node))
    return record is not None and record.local_form is not None and position == record.variable % len(node.args)


def local_form(node: Expr, at: Expr, sign_nearby: Callable[[Expr], int]) -> Expr | None:
    """What equals a function that `has_local_forms`, as its argument tends to `at`. None if it has no special form."""
    if isinstance(node, Inverse):
        return _local_inverse_form(node, at, sign_nearby)
    if hasattr(node, "is_analytic_at"):
        if not node.is_analytic_at(at):
            raise Unsupported(f"cannot expand {brief(node)} at the level {brief(at)}")
        return None
    form = RECORDS[type(node)].local_form
    return form(Approach(at, sign, floor_of, sign_nearby), *node.args) if form else None


def _local_inverse_form(node: Inverse, at: Expr, sign_nearby: Callable[[Expr], int]) -> Expr:
    """A monotone branch near the limit `at` of its level. Beyond the ends of its range it is constant."""
    rising = compare(node.stop, node.start)
    ends = ((node.start, node.low, 1), (node.stop, node.high, -1))
    for value, end, side in ends:
        beyond = -side * rising * compare(at, value)
        if beyond > 0:
            return end
        if beyond == 0 and is_infinite(at):
            return local_inverse(sign(at) * node.level, sign(at) * node.function, node.variable, end, side)
        if beyond == 0:
            point, direction = end, sign_nearby(node.level - at)
            if direction != side * rising:
                return end
            break
    else:
        point, direction = node.func(*node.args[:4], at, *node.args[5:]), sign_nearby(node.level - at)
    if not direction:
        return point
    return local_inverse(
        direction / (node.level - at), direction / (node.function - at), node.variable, point, direction * rising
    )
