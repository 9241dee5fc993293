"""Integrals, sums and implicit roots. One that cannot be worked out at once waits for the values of its symbols."""

from __future__ import annotations

from sympy import Dummy, Expr, Integer, Integral, S, Sum

from marginsym.errors import OutOfTime, Unsupported
from marginsym.exact.calculus import depends, symbols_of
from marginsym.reading import arithmetic
from marginsym.reading.meaning.builder import Builder
from marginsym.reading.syntax.trees import (
    Node,
    Unreadable,
    arguments,
    bare,
    brackets,
    called,
    first,
    inside,
    is_equation,
    kind,
)


def integral(builder: Builder, node: Node) -> Expr:
    """`∫_a^b f dx`."""
    _, limits, *integrand, differential, variable = node.children
    body = integrand[0] if integrand else differential.update("NUMBER", "1")
    lower, upper = _scripts(limits)
    if upper is None:
        raise Unreadable(limits, r"an integral needs both its limits, as in \int_0^1")
    return _integral_or_sum(
        builder, Integral, body, variable, builder.formula(lower), _upper_limit(builder, upper, body)
    )


def series(builder: Builder, node: Node) -> Expr:
    """`∑_{k=a}^b f` or `∑_{k≥a} f`. It takes the product that follows it."""
    sign, limits, body = node.children
    if sign == "∪":
        raise Unreadable(sign, "expected a number or a formula, but found a union of sets")
    lower, upper = _scripts(limits)
    start = bare(lower)
    if kind(start) != "chain" or start.children[1::2] != [">=" if upper is None else "=="]:
        raise Unreadable(limits, r"expected the range of the index, as in \sum_{k=0}^n or \sum_{k \ge 1}")
    variable, _, low = start.children
    high = S.Infinity if upper is None else _upper_limit(builder, upper, body)
    return _integral_or_sum(builder, Sum, body, variable, builder.formula(low), high)


def integral_or_sum_call(builder: Builder, node: Node) -> Expr:
    """`Integral(f, (x, a, b))` or `Sum(f, (k, a, b))`, as SymPy writes them."""
    body, limits = arguments(node, 2, 2)
    if brackets(limits) != "()" or len(inside(limits)) != 3:
        raise Unreadable(limits, "expected a variable and its limits, as in (x, 0, 1)")
    variable, *ends = inside(limits)
    return _integral_or_sum(
        builder, Sum if called(node) == "sum" else Integral, body, variable, *map(builder.formula, ends)
    )


def root_call(builder: Builder, node: Node) -> Expr:
    """`Root(f, x, a, b)` or `Inverse(f, x, a, b, level)`, as our answers print them."""
    count = 4 if called(node) == "root" else 5
    body, variable, *rest = arguments(node, count, count)
    x = _bound_variable(variable)
    with builder.binding(variable, x):
        function = builder.formula(body)
    return _root_of(builder, node, function, x, *map(builder.formula, rest))


def root_in_words(builder: Builder, equation: Node, variable: Node, place: Node) -> Expr:
    """`the root of cos x = x in (0, 1)`. With a closed end, it is the inverse of the left side at the right side."""
    if not is_equation(equation) or kind(place) != "group" or len(inside(place)) != 2:
        raise Unreadable(equation, "expected an equation and an interval, as in 'the root of cos x = x in (0, 1)'")
    x, ends = _bound_variable(variable), [builder.formula(end) for end in inside(place)]
    with builder.binding(variable, x):
        left, right = map(builder.formula, equation.children[::2])
    if brackets(place) == "()" and all(end.is_Rational for end in ends):
        return _root_of(builder, equation, left - right, x, *ends)
    function, level = (left - right, S.Zero) if depends(right, x) else (left, right)
    return _root_of(builder, equation, function, x, *ends, level)


def _root_of(builder: Builder, place: Node, function: Expr, x: Dummy, *rest: Expr) -> Expr:
    """The root or inverse, proved unique. With parameters, that proof may be left until they have values."""
    from marginsym.reading.calculus import Unsolved, worked_out

    builder.unworked.add(first(place).start_pos)
    found = Unsolved(function, x, *rest)
    try:
        return worked_out(found)
    except Unsupported as error:
        if symbols_of(found) and not isinstance(error, OutOfTime):
            return found
        raise Unreadable(place, str(error)) from None


def _bound_variable(variable: Node) -> Dummy:
    if kind(variable) != "NAME" or not variable[0].isalpha():
        raise Unreadable(variable, "expected a variable")
    return Dummy(str(variable))


def _scripts(limits: Node) -> tuple[Node, Node | None]:
    """The lower and the upper script of an integral or a sum."""
    scripts = dict(zip(map(str, limits.children[::2]), limits.children[1::2], strict=True))
    return scripts["_"], scripts.get("^")


def _upper_limit(builder: Builder, upper: Node, body: Node) -> Expr:
    r"""Refuses `\int_0^12x`, where the limit runs into the integrand."""
    if kind(upper) == "NUMBER" and len(upper) > 1 and upper.end_pos == first(body).start_pos:
        raise Unreadable(upper, "it is not clear where the upper limit ends; put it in braces")
    return builder.formula(upper)


def _integral_or_sum(builder: Builder, operator: type[Expr], body: Node, variable: Node, low: Expr, high: Expr) -> Expr:
    """Its exact value or, if it has free symbols, SymPy's unevaluated `Integral` or `Sum`."""
    x = _bound_variable(variable)

    def at(value: Expr) -> Expr:
        with builder.binding(variable, value):
            return builder.formula(body)

    if operator is Sum and low.is_Integer and high.is_Integer and 0 <= high - low < arithmetic.MAX_TERMS:
        # Each term is read afresh, so that the limits of size apply to it.
        builder.repeat(body, int(high - low))
        return arithmetic.total([at(Integer(index)) for index in range(low, high + 1)])
    # Most texts need no integrator, and the command starts sooner without it.
    from marginsym.reading.calculus import worked_out

    builder.unworked.add(variable.start_pos)
    found = operator(at(x), (x, low, high))
    try:
        return found if symbols_of(found) else worked_out(found)
    except Unsupported as error:
        raise ValueError(str(error)) from None
