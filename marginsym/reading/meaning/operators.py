"""Definite integrals and sums. One without free symbols is worked out at once, and any other waits for their values."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sympy import Dummy, Expr, Integer, Integral, S, Sum

from marginsym.errors import Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.reading import arithmetic
from marginsym.reading.syntax.trees import (
    Node,
    Unreadable,
    arguments,
    bare,
    brackets,
    called,
    first,
    inside,
    kind,
)

if TYPE_CHECKING:
    from marginsym.reading.meaning.formulas import Formulas


def integral(builder: Formulas, node: Node) -> Expr:
    """`∫_a^b f dx`."""
    _, limits, *integrand, differential, variable = node.children
    body = integrand[0] if integrand else differential.update("NUMBER", "1")
    lower, upper = _scripts(limits)
    if upper is None:
        raise Unreadable(limits, r"an integral needs both its limits, as in \int_0^1")
    return _over(builder, Integral, body, variable, builder.formula(lower), _upper(builder, upper, body))


def series(builder: Formulas, node: Node) -> Expr:
    """`∑_{k=a}^b f` or `∑_{k≥a} f`. It takes the product that follows it."""
    sign, limits, body = node.children
    if sign == "∪":
        raise Unreadable(sign, "expected a number or a formula, but found a union of sets")
    lower, upper = _scripts(limits)
    start = bare(lower)
    if kind(start) != "chain" or start.children[1::2] != [">=" if upper is None else "=="]:
        raise Unreadable(limits, r"expected the range of the index, as in \sum_{k=0}^n or \sum_{k \ge 1}")
    variable, _, low = start.children
    high = S.Infinity if upper is None else _upper(builder, upper, body)
    return _over(builder, Sum, body, variable, builder.formula(low), high)


def as_a_call(builder: Formulas, node: Node) -> Expr:
    """`Integral(f, (x, a, b))` or `Sum(f, (k, a, b))`, as SymPy writes them."""
    body, limits = arguments(node, 2, 2)
    if brackets(limits) != "()" or len(inside(limits)) != 3:
        raise Unreadable(limits, "expected a variable and its limits, as in (x, 0, 1)")
    variable, *ends = inside(limits)
    return _over(builder, Sum if called(node) == "sum" else Integral, body, variable, *map(builder.formula, ends))


def _scripts(limits: Node) -> tuple[Node, Node | None]:
    scripts = dict(zip(map(str, limits.children[::2]), limits.children[1::2], strict=True))
    return scripts["_"], scripts.get("^")


def _upper(builder: Formulas, upper: Node, body: Node) -> Expr:
    if kind(upper) == "NUMBER" and len(upper) > 1 and upper.end_pos == first(body).start_pos:
        raise Unreadable(upper, "it is not clear where the upper limit ends; put it in braces")
    return builder.formula(upper)


def _over(builder: Formulas, operator: type[Expr], body: Node, variable: Node, low: Expr, high: Expr) -> Expr:
    if kind(variable) != "NAME" or not variable[0].isalpha():
        raise Unreadable(variable, "expected a variable")

    def at(value: Expr) -> Expr:
        with builder.binding(variable, value):
            return builder.formula(body)

    if operator is Sum and low.is_Integer and high.is_Integer and 0 <= high - low < arithmetic.MAX_TERMS:
        # Each term is read afresh, so that the limits of size apply to it.
        builder.repeat(body, int(high - low))
        return arithmetic.total([at(Integer(index)) for index in range(low, high + 1)])
    # Most texts need no integrator, and the command starts sooner without it.
    from marginsym.reading.calculus import worked_out

    x = Dummy(str(variable))
    found = operator(at(x), (x, low, high))
    try:
        return found if symbols_of(found) else worked_out(found)
    except Unsupported as error:
        raise ValueError(str(error)) from None
