"""Equal forms of an expression in which related functions may cancel. `tidy` keeps one only if it is shorter."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

import sympy as sp
from sympy import Add, Expr, Mul, S, cos, exp, log, pi, sin

from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.algebra.rewrite import (
    by_definitions,
    in_common_angles,
    is_radical,
    nodes,
    reduced_gamma,
    split_products,
    transformed,
    without_squared_cosines,
)
from marginsym.exact.algebra.ring import content, expand
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.cyclotomic import as_cosines
from marginsym.exact.functions import ARCS, INVERSE_HYPERBOLIC, ODD_AND_INCREASING
from marginsym.exact.signs.identity import evident_sign

_MOST_COMPARED = 8


def variants(expr: Expr) -> Iterator[Expr]:
    """One form for each identity that may apply to the functions in `expr`."""
    parts = set(nodes(expr))
    functions = [node for node in parts if node.is_Function]

    def count(*kinds: type) -> int:
        return sum(isinstance(node, kinds) for node in functions)

    def replaced(kind: type[Expr], rule: Callable[[Expr], Expr]) -> Expr:
        return transformed(expr, lambda node: rule(node.args[0]) if isinstance(node, kind) else node)

    yield from _of_powers(expr, parts)
    if not functions:
        return
    if count(sin, cos) and not symbols_of(expr) and (cosines := as_cosines(expr)) is not None:
        yield cosines
    if count(sp.acos) and pi in parts:
        yield by_definitions(expr, (sp.acos,))
    yield from _of_logarithms(expr, functions)
    if any(node.is_Pow and isinstance(node.base, cos) and sin(*node.base.args) in parts for node in parts):
        yield without_squared_cosines(expr)
    if count(sp.gamma) > 1:
        yield transformed(expr, reduced_gamma)
    if count(sp.erfc):
        expr = by_definitions(expr, (sp.erfc,))
        yield expr
    if 1 < count(*ODD_AND_INCREASING, sp.erfc) <= _MOST_COMPARED and (opposites := _opposites(expr)):
        expr = transformed(expr, lambda node: opposites.get(node, node))
        yield expr
    # Where the sign of its argument is not known, a lone error function is tried as either tail.
    tails = count(sp.erf, sp.erfc)
    for guess in (1, -1) if tails == 1 and symbols_of(expr) else (1,) if tails else ():
        yield replaced(sp.erf, partial(_as_a_tail, guess))
    if any(isinstance(node, (sin, cos, sp.tan)) and node.args[0].has(*ARCS) for node in functions):
        yield in_common_angles(by_definitions(expr, (sp.tan,)))
    if any(isinstance(node, (exp, sp.sinh, sp.cosh, sp.tanh)) and _unwinds(node.args[0]) for node in functions):
        yield expand(by_definitions(expr))


def _unwinds(exponent: Expr) -> bool:
    """Whether its exponential may be simpler in logarithms. The root of a cubic, cosh(acosh(u)/3), only grows."""
    scale, rest = exponent.as_coeff_Mul()
    return exponent.has(log, *INVERSE_HYPERBOLIC) and not (
        isinstance(rest, INVERSE_HYPERBOLIC) and scale.q > 2 and symbols_of(rest)
    )


def _of_logarithms(expr: Expr, functions: list[Expr]) -> Iterator[Expr]:
    if sum(isinstance(node, log) and bool(symbols_of(node)) for node in functions) > 1:
        yield transformed(expr, lambda node: _paired_logarithms(node) if node.is_Add else node)
        yield transformed(expr, lambda node: split_products(node, evident_sign) if isinstance(node, log) else node)
    areas = {node: node.args[0] for node in functions if isinstance(node, sp.atanh) and not symbols_of(node)}
    if areas:
        yield expr.xreplace({node: log(factored((1 + u) / (1 - u))) / 2 for node, u in areas.items()})


def _of_powers(expr: Expr, parts: set[Expr]) -> Iterator[Expr]:
    if any(_has_content_under_a_root(node) for node in parts):
        yield transformed(expr, _with_content_outside)
    if any(is_radical(node) and node.base.is_Pow for node in parts):
        # Tidying it once more joins the two exponents.
        yield expr
    if sum(is_radical(node) and node.base.is_Add and node.has(exp) for node in parts) > 1:
        yield split_products(expr, evident_sign)
    if any(isinstance(node, exp) and symbols_of(node) and node.has(log) for node in parts):
        yield transformed(expr, _as_a_power)


def _is_exponential(node: Expr) -> bool:
    return bool(node.is_Pow and node.base.is_Rational and symbols_of(node.exp))


def with_powers_inside(node: Expr) -> Expr:
    """(2**a - 1)/2**a as 1 - 2**-a."""
    if not node.is_Mul or not any(map(_is_exponential, nodes(node))):
        return node
    constant, parts = factors(node)
    powers = Mul(*(factor**count for factor, count in parts if _is_exponential(factor)))
    sums = [
        factor for factor, count in parts if count == 1 and factor.is_Add and any(map(_is_exponential, nodes(factor)))
    ]
    if len(sums) != 1 or powers is S.One:
        return node
    others = (factor**count for factor, count in parts if not _is_exponential(factor) and factor != sums[0])
    inside = expand(sums[0] * powers)
    return Mul(constant * content(inside), inside / content(inside), *others)


def _as_a_power(node: Expr) -> Expr:
    """exp(c log(u)) as u**c."""
    logarithms = (
        [part for part in Mul.make_args(node.args[0]) if isinstance(part, log)] if isinstance(node, exp) else []
    )
    return logarithms[0].args[0] ** (node.args[0] / logarithms[0]) if len(logarithms) == 1 else node


def _has_content_under_a_root(node: Expr) -> bool:
    return bool(is_radical(node) and node.base.is_Add) and content(node.base) is not S.One


def _with_content_outside(node: Expr) -> Expr:
    if not _has_content_under_a_root(node):
        return node
    return content(node.base) ** node.exp * (node.base / content(node.base)) ** node.exp


def _opposites(expr: Expr) -> dict[Expr, Expr]:
    """f(b) as -f(a), for each odd function with two arguments that add up to 0."""
    odd = [node for node in dict.fromkeys(nodes(expr)) if isinstance(node, ODD_AND_INCREASING)]
    return {b: -a for a, b in combinations(odd, 2) if a.func is b.func and expand(a.args[0] + b.args[0]) is S.Zero}


def _paired_logarithms(total: Expr) -> Expr:
    """c log(a) - c log(b) as c log(a/b)."""
    others: list[Expr] = []
    arguments: dict[Expr, Expr] = {}
    for term in total.args:
        logarithm = next(
            (factor for factor in Mul.make_args(term) if isinstance(factor, log) and symbols_of(factor)), None
        )
        if logarithm is None:
            others.append(term)
        else:
            way = -1 if term.could_extract_minus_sign() else 1
            multiple = way * term / logarithm
            arguments[multiple] = arguments.get(multiple, S.One) * logarithm.args[0] ** way
    return Add(*others, *(multiple * log(factored(argument)) for multiple, argument in arguments.items()))


def _as_a_tail(guess: int, argument: Expr) -> Expr:
    way = evident_sign(argument) or guess
    return way * (1 - sp.erfc(way * argument))
