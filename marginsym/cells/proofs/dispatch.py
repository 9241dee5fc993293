"""Take an expression apart, and try the methods on each irreducible sum in it."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import reduce

import sympy as sp
from sympy import Abs, Expr, Max, Min, Mod, S, Symbol

from marginsym.cells.functions import MONOTONE
from marginsym.cells.parameter_set import ParameterSet
from marginsym.cells.proofs.calculus import by_slope, by_zeros
from marginsym.cells.proofs.implicit import by_defining_function, compare_solution, is_identity
from marginsym.cells.proofs.monotone import by_inverse_function
from marginsym.cells.proofs.relaxation import possible_signs
from marginsym.cells.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    PossibleSigns,
    Signs,
    SignVaries,
    plus,
    times,
)
from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factors, linear
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.calculus import rebuilt, symbols_of
from marginsym.exact.functions import ALWAYS_POSITIVE, ODD_AND_INCREASING, POSITIVE_ON_POSITIVES
from marginsym.exact.signs.sign import sign


def by_form(region: ParameterSet, expr: Expr) -> PossibleSigns:
    """The signs of an expression with symbols, from those of its parts."""
    if expr.is_Symbol:
        return region.compare_with(expr, S.Zero)
    if expr.is_Mul:
        return _product(map(region.find, expr.args))
    if expr.is_Pow:
        return _power(region, region.find(expr.base), expr.exp)
    if not expr.is_Add:
        return _function(region, expr)
    found = PossibleSigns(reduce(plus, map(region.signs, expr.args)))
    return found if len(found.signs) == 1 else found.intersect(_by_factors(region, expr))


def _product(findings: Iterable[PossibleSigns]) -> PossibleSigns:
    """The signs of a product, with the pivot of the first factor whose sign varies."""
    signs, pivot = POSITIVE, None
    for found in findings:
        signs = times(signs, found.signs)
        if pivot is None and len(found.signs) > 1:
            pivot = found.pivot
    return PossibleSigns(signs, pivot)


def _power(region: ParameterSet, base: PossibleSigns, exponent: Expr) -> PossibleSigns:
    """The signs of a real power, from those of its base and from the parity of a whole exponent."""
    if base.signs == POSITIVE:
        return base
    odd = region.parity_signs(exponent) if region.is_whole(exponent) else PossibleSigns(ZERO)
    signs = {s if remainder else abs(s) for s in base.signs for remainder in odd.signs}
    if 0 in signs and region.signs(exponent) != POSITIVE:
        # 0**0 is 1.
        signs = (signs - {0}) | {1 if s == 0 else 0 for s in region.signs(exponent) if s >= 0} or signs
    return PossibleSigns(frozenset(signs), base.pivot if len(base.signs) > 1 else odd.pivot)


def _function(region: ParameterSet, expr: Expr) -> PossibleSigns:
    """The signs of a function's value, from what is known of the function and from its argument."""
    if isinstance(expr, ALWAYS_POSITIVE):
        return PossibleSigns(POSITIVE)
    if isinstance(expr, (Abs, sp.sign)):
        # |u| has the signs of u², and sign(u) those of u.
        return _power(region, region.find(expr.args[0]), S(2 if isinstance(expr, Abs) else 1))
    if isinstance(expr, Mod) and expr.args[1] == 2 and region.is_whole(expr.args[0]):
        return region.parity_signs(expr.args[0])
    if isinstance(expr, POSITIVE_ON_POSITIVES) and all(region.signs(part) == POSITIVE for part in expr.args):
        return PossibleSigns(POSITIVE)
    # A run of counts from 0 is cut off at -1/2, so that is often all that is known of an atom with parameters.
    if isinstance(expr, sp.factorial) and any(region.signs(expr.args[0] + s) <= NONNEGATIVE for s in (0, S.Half)):
        return PossibleSigns(POSITIVE)
    if isinstance(expr, ODD_AND_INCREASING):
        return region.find(expr.args[0])
    if (known := MONOTONE.get(type(expr))) is not None:
        return region.find(expr.args[0] - known.inverse(S.Zero)).scaled(known.direction)
    if isinstance(expr, (Root, Inverse)):
        try:
            return compare_solution(region, expr, S.Zero)
        except SignVaries as needed:
            return PossibleSigns(ANY, needed.pivot)
    return _by_factors(region, expr)


def _by_factors(region: ParameterSet, expr: Expr) -> PossibleSigns:
    """The signs of a sum or a function, factor by factor, once its choices are made."""
    if any(isinstance(term, sp.floor) and expr == term - term.args[0] for term in expr.args):
        return PossibleSigns(NONPOSITIVE, expr)
    plain, needed = with_choices_made(region, expr)
    if plain != expr:
        return region.find(plain)
    constant, parts = factors(expr)
    if not constant:
        return PossibleSigns(ZERO)
    found = _product(
        _power(region, _irreducible(region, part) if len(parts) == 1 == power else region.find(part), S(power))
        for part, power in parts
    )
    return PossibleSigns(ANY, needed).intersect(found.scaled(sign(constant)))


def _irreducible(region: ParameterSet, expr: Expr) -> PossibleSigns:
    """The methods, in the order that the package's docstring gives."""
    if not (expr.is_Add or expr.is_Function) or not symbols_of(expr):
        return region.find(expr)
    x, *others = region.in_order(symbols_of(expr))
    if not others and (line := linear(expr, x)) is not None:
        direction = sign(line[1])
        return (
            region.compare_with(x, expand(-line[0] / line[1])).scaled(direction) if direction else region.find(line[0])
        )
    found = PossibleSigns(region.facts.get(expr, ANY))
    # A constant on the way may be too hard to compare. What was found before still stands.
    with suppress(Unsupported):
        if len(found.signs) > 1 and expr.is_Add:
            found = found.intersect(_as_a_simpler_sign(region, expr))
        if len(found.signs) < 2 or (not others and _is_bound(found.pivot, x)):
            return found
        if 0 in found.signs and is_identity(region, expr):
            return PossibleSigns(ZERO)
        if not others and (exact := by_zeros(region, expr, x)) is not None:
            return exact.intersect(found)
        found = PossibleSigns(possible_signs(region, expr, found.signs), found.pivot)
        if len(found.signs) > 1 and found.pivot is None:
            found = found.intersect(PossibleSigns(by_slope(region, expr)))
    return found.intersect(PossibleSigns(ANY, expr))


def _as_a_simpler_sign(region: ParameterSet, expr: Expr) -> PossibleSigns:
    """What follows from a simpler expression that has the same sign as a sum."""
    try:
        return by_defining_function(region, expr) or by_inverse_function(region, expr) or PossibleSigns(ANY)
    except SignVaries as needed:
        return PossibleSigns(ANY, needed.pivot)


def _is_bound(pivot: Expr | None, x: Symbol) -> bool:
    """Whether the pivot is `x` less a constant, so that no split could be simpler."""
    return pivot is not None and not symbols_of(pivot - x)


def with_choices_made(region: ParameterSet, expr: Expr) -> tuple[Expr, Expr | None]:
    """`expr` with each choice made that the region decides, and the pivot of one that it does not.

    The choices are those of `Abs`, `sign`, `Min` and `Max`, and the sign of a whole power of a negative base.
    """
    choices, needed = {}, None
    for node in nodes(expr):
        if node.is_Pow and symbols_of(node.exp) and region.is_whole(node.exp) and region.signs(node.base) == NEGATIVE:
            signs, pivot = region.parity_signs(node.exp)
            choice = (-1) ** min(signs) * (-node.base) ** node.exp if len(signs) == 1 else None
        elif isinstance(node, (Abs, sp.sign, Min, Max)) and symbols_of(node):
            signs, pivot = region.find(node.args[0] - node.args[1] if node.args[1:] else node.args[0])
            choice = _chosen(node, signs)
        else:
            continue
        if choice is not None:
            choices[node] = choice
        elif needed is None or pivot is not None:
            needed = pivot
    return expr.xreplace(choices) if choices else expr, needed


def _chosen(node: Expr, signs: Signs) -> Expr | None:
    """The formula of a choice, or None if it varies. `signs` are of the only argument, or the first less the second."""
    first = node.args[0]
    if isinstance(node, sp.sign):
        return S(min(signs)) if len(signs) == 1 else None
    if signs >= NONZERO:
        return None
    if isinstance(node, Abs):
        return first if signs <= NONNEGATIVE else -first
    winner = first if (signs <= NONNEGATIVE) == isinstance(node, Max) else node.args[1]
    return rebuilt(node, [winner, *node.args[2:]]) if node.args[2:] else winner
