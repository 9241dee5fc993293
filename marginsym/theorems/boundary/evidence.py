"""The sentences on the hypotheses that are the same on the line and with several features."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sympy import And, Eq, Expr, Mod

from marginsym.errors import Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import compare, floor_of, is_infinite, sign
from marginsym.steps import step
from marginsym.theorems.record import Evidence, refuted

EMPTY = refuted("(iii) The threshold set $S$ is empty.")
_HYPOTHESES = {
    "i": "the support is compact",
    "ii": "$η$ is continuous",
    "iii": "$S$ is a nonempty smooth hypersurface",
    "iv": "$S$ lies in the interior of the support",
    "v": "the density is continuous and positive near $S$",
    "vi": "each piece of $S$ has an integer order",
}


def attempted(number: str, examine: Callable[[], Evidence]) -> Evidence:
    """One hypothesis may stay undecided, since another that fails still settles the matter."""
    try:
        return examine()
    except Unsupported:
        return Evidence(None, step(f"({number}) We could not decide whether {_HYPOTHESES[number]}."))


def without_a_density(reason: str, **values: Any) -> Evidence:
    return refuted(f"(v) The features have no density, since {reason}.", **values)


def of_integer_orders(orders: Sequence[tuple[object, Expr, int]], told: Evidence) -> Evidence:
    """Each contact has a place, an order m, and -1 or 1 as its sides are a·|u|^m with opposite signs or the same.

    The result is `told` if every one is a·u^m, for an integer m.
    """
    conditions = []
    for place, order, turn in orders:
        values = {"place": place, "m": order}
        if is_infinite(order) or sign(order) <= 0:
            return refuted("(vi) At ${place}$, the contact has no finite positive order.", **values)
        if not symbols_of(order) and compare(order, floor_of(order)):
            return refuted("(vi) At ${place}$, the contact has the order ${m}$, which is no integer.", **values)
        order = order if symbols_of(order) else floor_of(order)
        remainder = int(turn < 0)
        if order.is_integer and sign(Mod(order, 2)) != remainder:
            parity, signs = ("even", "differ") if remainder else ("odd", "agree")
            return refuted(
                f"(vi) At ${{place}}$ the order ${{m}}$ is {parity}, but the signs on the two sides {signs}, so the "
                "two sides have no common coefficient.",
                **values,
            )
        conditions += [] if order.is_integer else [Eq(Mod(order, 2), remainder)]
    if not conditions:
        return told
    needs = {f"m{index}": condition.lhs.args[0] for index, condition in enumerate(conditions)}
    clauses = " and ".join(_parities(conditions))
    text = f"(vi) The contacts have integer orders, with one coefficient for both sides, only if {clauses}."
    return Evidence(And(*conditions), step(text, **needs), told.working)


def _parities(conditions: list[Eq]) -> Iterator[str]:
    for index, condition in enumerate(conditions):
        yield f"${{m{index}}}$ is an {'odd' if condition.rhs else 'even'} integer"
