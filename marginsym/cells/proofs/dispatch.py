"""Take an expression apart, and try the methods on each irreducible sum in it."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from typing import TYPE_CHECKING

import sympy as sp
from sympy import Expr, Mod, S, Symbol

from marginsym.cells.functions import MONOTONE, POSITIVE_ON_POSITIVES
from marginsym.cells.proofs.calculus import by_slope, by_zeros
from marginsym.cells.proofs.choices import with_choices_made
from marginsym.cells.proofs.implicit import against, by_defining_function, is_identity
from marginsym.cells.proofs.monotone import by_undoing
from marginsym.cells.proofs.relaxation import possible_signs
from marginsym.cells.signs import ANY, NONPOSITIVE, POSITIVE, ZERO, Finding, Undecided, plus, times
from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factors, linear
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import sign

if TYPE_CHECKING:
    from marginsym.cells.region import Region


def by_form(region: Region, expr: Expr) -> Finding:
    """The signs of an expression with symbols, from those of its parts."""
    if expr.is_Symbol:
        return region.beside(expr, S.Zero)
    if expr.is_Mul:
        return _product(map(region.find, expr.args))
    if expr.is_Pow:
        return _power(region, region.find(expr.base), expr.exp)
    if not expr.is_Add:
        return _function(region, expr)
    found = Finding(reduce(plus, map(region.signs, expr.args)))
    return found if len(found.signs) == 1 else found.also(_by_factors(region, expr))


def _product(findings: Iterable[Finding]) -> Finding:
    signs, pivot = POSITIVE, None
    for found in findings:
        signs = times(signs, found.signs)
        if pivot is None and len(found.signs) > 1:
            pivot = found.pivot
    return Finding(signs, pivot)


def _power(region: Region, base: Finding, exponent: Expr) -> Finding:
    if base.signs == POSITIVE:
        return base
    odd = region.oddness(exponent) if region.is_whole(exponent) else Finding(ZERO)
    signs = {s if remainder else abs(s) for s in base.signs for remainder in odd.signs}
    if 0 in signs and region.signs(exponent) != POSITIVE:
        # 0**0 is 1.
        signs = (signs - {0}) | {1 if s == 0 else 0 for s in region.signs(exponent) if s >= 0} or signs
    return Finding(frozenset(signs), base.pivot if len(base.signs) > 1 else odd.pivot)


def _function(region: Region, expr: Expr) -> Finding:
    if isinstance(expr, (sp.exp, sp.cosh, sp.erfc)):
        return Finding(POSITIVE)
    if isinstance(expr, (sp.Abs, sp.sign)):
        return _power(region, region.find(expr.args[0]), S(2 if isinstance(expr, sp.Abs) else 1))
    if isinstance(expr, Mod) and expr.args[1] == 2 and region.is_whole(expr.args[0]):
        return region.oddness(expr.args[0])
    if isinstance(expr, POSITIVE_ON_POSITIVES) and all(region.signs(part) == POSITIVE for part in expr.args):
        return Finding(POSITIVE)
    if (known := MONOTONE.get(type(expr))) is not None:
        return region.find(expr.args[0] - known.inverse(S.Zero)).scaled(known.direction)
    if isinstance(expr, (Root, Inverse)):
        try:
            return against(region, expr, S.Zero)
        except Undecided as needed:
            return Finding(ANY, needed.pivot)
    return _by_factors(region, expr)


def _by_factors(region: Region, expr: Expr) -> Finding:
    if any(isinstance(term, sp.floor) and expr == term - term.args[0] for term in expr.args):
        return Finding(NONPOSITIVE, expr)
    plain, needed = with_choices_made(region, expr)
    if plain != expr:
        return region.find(plain)
    constant, parts = factors(expr)
    if not constant:
        return Finding(ZERO)
    found = _product(
        _power(region, _irreducible(region, part) if len(parts) == 1 == power else region.find(part), S(power))
        for part, power in parts
    )
    return Finding(ANY, needed).also(found.scaled(sign(constant)))


def _irreducible(region: Region, expr: Expr) -> Finding:
    """The methods, in the order that the package's docstring gives."""
    if not (expr.is_Add or expr.is_Function) or not symbols_of(expr):
        return region.find(expr)
    x, *others = region.in_order(symbols_of(expr))
    if not others and (line := linear(expr, x)) is not None:
        direction = sign(line[1])
        return region.beside(x, expand(-line[0] / line[1])).scaled(direction) if direction else region.find(line[0])
    found = Finding(region.facts.get(expr, ANY))
    # A constant on the way may be too hard to compare. What was found before still stands.
    with suppress(Unsupported):
        if len(found.signs) > 1 and expr.is_Add:
            found = found.also(_as_a_simpler_sign(region, expr))
        if len(found.signs) < 2 or (not others and _is_bound(found.pivot, x)):
            return found
        if 0 in found.signs and is_identity(region, expr):
            return Finding(ZERO)
        if not others and (exact := by_zeros(region, expr, x)) is not None:
            return exact.also(found)
        found = Finding(possible_signs(region, expr, found.signs), found.pivot)
        if len(found.signs) > 1 and found.pivot is None:
            found = found.also(Finding(by_slope(region, expr)))
    return found.also(Finding(ANY, expr))


def _as_a_simpler_sign(region: Region, expr: Expr) -> Finding:
    try:
        return by_defining_function(region, expr) or by_undoing(region, expr) or Finding(ANY)
    except Undecided as needed:
        return Finding(ANY, needed.pivot)


def _is_bound(pivot: Expr | None, x: Symbol) -> bool:
    return pivot is not None and not symbols_of(pivot - x)
