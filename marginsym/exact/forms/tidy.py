"""The shortest of a few equal ways to write an answer. It replaces `simplify`, which is slow and may hang.

`tidy` goes once through the table `_RULES`. To add a form, write its rule and give it a row there.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from functools import lru_cache, partial
from itertools import combinations
from typing import Any, NamedTuple

import sympy as sp
from sympy import Add, Expr, S, cos, exp, log, pi, sin

from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import (
    by_definitions,
    in_common_angles,
    is_open,
    is_radical,
    nodes,
    split_products,
    transformed,
    with_gammas_joined,
    without_squared_cosines,
)
from marginsym.exact.algebra.ring import (
    expand,
)
from marginsym.exact.arithmetic import is_monomial
from marginsym.exact.balls.large import with_coefficients_absorbed
from marginsym.exact.calculus import CACHE_SIZE, rebuilt, size, symbols_of
from marginsym.exact.forms import constants, logarithms, powers, surds
from marginsym.exact.forms.shortest import MAX_TIDIED_SIZE, has_a_denominator, shortest, with_minus_sign_absorbed
from marginsym.exact.functions import ARCS, INVERSE_HYPERBOLIC, ODD_AND_INCREASING
from marginsym.exact.signs.identity import evident_sign

__all__ = ["shortest", "tidy"]

# Arguments of odd functions are compared in pairs, up to so many functions.
_MAX_COMPARED = 8


class _Keep(Enum):
    """What becomes of the form that a rule gives."""

    # It is the best form so far, and the one from which alternatives start.
    ALWAYS = auto()
    # The rule changes the best form, and the result is kept if it is shorter, or if it is no longer.
    IF_SHORTER = auto()
    IF_NO_LONGER = auto()
    # Related functions may cancel in it. So it is normalised, and then kept if it is shorter than the best.
    AS_ALTERNATIVE = auto()
    # The same, and the later alternatives start from it.
    AS_ALTERNATIVE_AND_START = auto()


class _Inventory:
    """The distinct parts of a normalised form, which tell quickly whether an alternative is worth trying."""

    def __init__(self, expr: Expr) -> None:
        self.parts = set(nodes(expr))
        self.is_constant = not symbols_of(expr)
        self.powers = [node for node in self.parts if node.is_Pow]
        self.functions = [node for node in self.parts if node.is_Function]

    def calls(self, *kinds: Any) -> list[Expr]:
        return [node for node in self.functions if isinstance(node, kinds)] if self.functions else []


class _Rewriting(NamedTuple):
    """`rule` gives an equal form, or None. An alternative has a test of whether it `applies`."""

    rule: Callable[[Expr], Expr | None]
    keep: _Keep
    applies: Callable[[_Inventory], object] | None = None


@lru_cache(CACHE_SIZE)
def tidy(expr: Expr) -> Expr:
    """An equal expression, wherever `expr` is real and defined, written as briefly as we can."""
    if len(terms := Add.make_args(expr)) <= 2 and all(map(is_monomial, terms)):
        return expr
    expr = with_coefficients_absorbed(expr)
    if MAX_TIDIED_SIZE < size(expr) <= 2 * MAX_TIDIED_SIZE and not symbols_of(expr):
        # A point put into a root may leave a long radicand that is a short one.
        expr = transformed(expr, _with_tidy_arguments)
    if expr.is_Atom or size(expr) > MAX_TIDIED_SIZE:
        return expr
    best, start, inventory = expr, expr, None
    for rule, keep, applies in _RULES:
        if applies is not None:
            inventory = inventory or _Inventory(start)
            if applies(inventory) and (form := rule(start)) is not None:
                best = min(best, _normalised(form), key=size)
                start = form if keep is _Keep.AS_ALTERNATIVE_AND_START else start
        elif keep is _Keep.ALWAYS:
            best = start = rule(best)
        else:
            best = min(best, rule(best), key=size) if keep is _Keep.IF_SHORTER else min(rule(best), best, key=size)
    return best


def _normalised(expr: Expr) -> Expr:
    """In its shortest form, and so too each argument of a function or a root."""
    return shortest(transformed(expr, _with_tidy_arguments))


def _with_tidy_arguments(node: Expr) -> Expr:
    """A root or a function with its arguments in their shortest form, and with what that lets it shed."""
    if is_radical(node):
        return powers.tidy_power(shortest(node.base), shortest(node.exp))
    if not (node.is_Function and is_open(node)):
        return node
    arguments = tuple(map(shortest, node.args))
    if isinstance(node, log):
        return logarithms.tidy_logarithm(arguments[0])
    if isinstance(node, (sp.floor, sp.ceiling)):
        return node.func(logarithms.in_logarithms(arguments[0]))
    if isinstance(node, sp.erfinv) and arguments[0].could_extract_minus_sign():
        return -sp.erfinv(-arguments[0])
    if isinstance(node, (sp.sin, sp.cos)) and node.has(pi) and symbols_of(node):
        # Multiplied out, an angle may shed a multiple of pi/2.
        return node.func(expand(arguments[0]))
    return node if arguments == node.args else rebuilt(node, arguments)


def _with_opposites_joined(expr: Expr) -> Expr | None:
    """f(b) as -f(a), for each odd function with two arguments that add up to 0."""
    odd: list[Expr] = [node for node in dict.fromkeys(nodes(expr)) if isinstance(node, ODD_AND_INCREASING)]
    images = {b: -a for a, b in combinations(odd, 2) if a.func is b.func and expand(a.args[0] + b.args[0]) is S.Zero}
    return transformed(expr, lambda node: images.get(node, node)) if images else None


def _erf_as_a_tail(guess: int, node: Expr) -> Expr:
    """erf(u) as 1 - erfc(u) or as erfc(-u) - 1: by the sign of u if that is evident, and else by the guess."""
    if not isinstance(node, sp.erf):
        return node
    way = evident_sign(node.args[0]) or guess
    return way * (1 - sp.erfc(way * node.args[0]))


def _with_short_exponents(expr: Expr) -> Expr:
    """b**(1 + 1/(p - 1)), which multiplying out leaves, as b**(p/(p - 1))."""
    long = [
        node for node in nodes(expr) if node.is_Pow and node.exp.is_Add and any(map(has_a_denominator, node.exp.args))
    ]
    return (
        expr.xreplace({node: node.base ** with_minus_sign_absorbed(factored(node.exp)) for node in long})
        if long
        else expr
    )


def _undoes_a_logarithm(call: Expr) -> bool:
    """Whether an exponential may be simpler in logarithms. The root of a cubic, cosh(acosh(u)/3), only grows."""
    scale, rest = call.args[0].as_coeff_Mul()
    is_a_root = isinstance(rest, INVERSE_HYPERBOLIC) and scale.q > 2 and symbols_of(rest)
    return call.args[0].has(log, *INVERSE_HYPERBOLIC) and not is_a_root


def _has_several_logarithms(inventory: _Inventory) -> bool:
    return sum(bool(symbols_of(call)) for call in inventory.calls(log)) > 1


def _at_each_node(rule: Callable[[Expr], Expr]) -> Callable[[Expr], Expr]:
    return lambda expr: transformed(expr, rule)


def _alternative(rule: Callable[[Expr], Expr | None], applies: Callable[[_Inventory], object]) -> _Rewriting:
    return _Rewriting(rule, _Keep.AS_ALTERNATIVE, applies)


# In order. Of two forms of the same size, the earlier is kept.
_RULES = (
    _Rewriting(constants.recognised, _Keep.ALWAYS),
    _Rewriting(constants.as_one_angle, _Keep.ALWAYS),
    _Rewriting(_normalised, _Keep.ALWAYS),
    # Roots and powers
    _alternative(
        _at_each_node(powers.with_content_outside), lambda c: any(map(powers.has_content_under_a_root, c.powers))
    ),
    # Normalising a power of a power once more joins the two exponents.
    _alternative(lambda expr: expr, lambda c: any(is_radical(node) and node.base.is_Pow for node in c.powers)),
    _alternative(
        lambda expr: split_products(expr, evident_sign),
        lambda c: sum(is_radical(node) and node.base.is_Add and node.has(exp) for node in c.powers) > 1,
    ),
    _alternative(
        _at_each_node(powers.exponential_as_power),
        lambda c: any(symbols_of(call) and call.has(log) for call in c.calls(exp)),
    ),
    # Angles
    _alternative(constants.as_cosines, lambda c: c.is_constant and c.calls(sin, cos)),
    _alternative(lambda expr: by_definitions(expr, (sp.acos,)), lambda c: c.calls(sp.acos) and pi in c.parts),
    # Logarithms
    _alternative(_at_each_node(logarithms.paired_logarithms), _has_several_logarithms),
    _alternative(_at_each_node(logarithms.split_logarithm), _has_several_logarithms),
    _alternative(
        _at_each_node(logarithms.with_the_exponential_outside),
        lambda c: c.is_constant and sum(call.has(exp, S.Exp1) for call in c.calls(log)) > 1,
    ),
    _alternative(logarithms.constant_artanh_as_logarithm, lambda c: not all(map(symbols_of, c.calls(sp.atanh)))),
    # Pythagoras, and the recurrence of the gamma function
    _alternative(
        without_squared_cosines,
        lambda c: any(isinstance(node.base, cos) and sin(*node.base.args) in c.parts for node in c.powers),
    ),
    _alternative(with_gammas_joined, lambda c: len(c.calls(sp.gamma)) > 1),
    # Error functions and other odd ones. A lone error function of unknown sign is tried as either tail.
    _Rewriting(
        lambda expr: by_definitions(expr, (sp.erfc,)), _Keep.AS_ALTERNATIVE_AND_START, lambda c: c.calls(sp.erfc)
    ),
    _Rewriting(
        _with_opposites_joined,
        _Keep.AS_ALTERNATIVE_AND_START,
        lambda c: 1 < len(c.calls(ODD_AND_INCREASING, sp.erfc)) <= _MAX_COMPARED,
    ),
    _alternative(_at_each_node(partial(_erf_as_a_tail, 1)), lambda c: c.calls(sp.erf, sp.erfc)),
    _alternative(
        _at_each_node(partial(_erf_as_a_tail, -1)), lambda c: len(c.calls(sp.erf, sp.erfc)) == 1 and not c.is_constant
    ),
    # A function of its own inverse, or of a relative of that
    _alternative(
        lambda expr: in_common_angles(by_definitions(expr, (sp.tan,))),
        lambda c: any(call.args[0].has(*ARCS) for call in c.calls(sin, cos, sp.tan)),
    ),
    _alternative(
        lambda expr: expand(by_definitions(expr)),
        lambda c: any(map(_undoes_a_logarithm, c.calls(exp, sp.sinh, sp.cosh, sp.tanh))),
    ),
    _alternative(
        surds.without_inverse_hyperbolics, lambda c: c.is_constant and any(map(_undoes_a_logarithm, c.calls(exp)))
    ),
    # Last touches, which normalising would undo
    _Rewriting(powers.with_powers_joined, _Keep.IF_SHORTER),
    _Rewriting(_with_short_exponents, _Keep.IF_SHORTER),
    _Rewriting(powers.with_powers_inside, _Keep.IF_NO_LONGER),
    _Rewriting(logarithms.with_logarithms_joined, _Keep.ALWAYS),
)
