"""Which long formulas deserve a letter of their own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from sympy import (
    Basic,
    Dummy,
    Expr,
    FiniteSet,
    Interval,
    LambertW,
    Max,
    Min,
    Piecewise,
    Pow,
    S,
    Set,
    acos,
    asin,
    atan,
    ceiling,
    floor,
    log,
)

from marginsym.exact.calculus import size, symbols_of

_SHORTEST_ROOT, _SHORTEST_CALL, _FEWEST_USES, _FEWEST_USES_OF_A_POINT = 7, 12, 6, 3


def long_and_repeated(formulas: Sequence[Basic]) -> dict[Expr, str]:
    """What is long and written many times, with letters to name it by: the points of a set, and roots, logarithms and
    the like of constants or of the level t."""
    uses = Counter(part for formula in formulas for part in _long_parts(formula))
    found = {
        part: "nmj" if isinstance(part, floor | ceiling) else "wcv"
        for part, count in uses.items()
        if count >= _FEWEST_USES
    }
    sets = (part for formula in formulas if isinstance(formula, Set) for part in formula.atoms(FiniteSet, Interval))
    for point in {point for part in sets for point in part.args}:
        plain = point.is_Add or point.is_Mul or point.is_Pow
        if plain and size(point) > _SHORTEST_ROOT and sum(f.has(point) for f in formulas) >= _FEWEST_USES_OF_A_POINT:
            found[point] = "szb"
    return found


def _long_parts(formula: Basic) -> Iterator[Expr]:
    if not formula.args or hasattr(formula, "bound_symbols") or size(formula) < _SHORTEST_ROOT:
        return
    core = _core(formula) if formula.is_Pow or size(formula) >= _SHORTEST_CALL else None
    symbols = symbols_of(formula)
    if core is not None and (not symbols or any(s.name == "t" and not isinstance(s, Dummy) for s in symbols)):
        yield from [core] if size(core) >= _SHORTEST_ROOT else []
    else:
        for part in formula.args:
            yield from _long_parts(part)


def _core(formula: Basic) -> Expr | None:
    """What would be named: the square root that a formula is a power of, up to a constant, or the call that it is."""
    if formula.is_Pow and formula.exp.is_Rational and formula.exp.q == 2:
        return Pow(formula.base.primitive()[1], S.Half, evaluate=False)
    return formula if isinstance(formula, log | LambertW | asin | acos | atan | floor | ceiling) else None


def abbreviated(formula: Basic, long: Mapping[Expr, str], name: Callable[[Expr], Expr]) -> Basic:
    """A sum, product, power or call with a name for each of its `long` parts."""
    plain = formula.is_Add or formula.is_Mul or formula.is_Pow or formula.is_Function
    if not plain or isinstance(formula, Piecewise | Min | Max) or not isinstance(formula, Expr):
        return formula
    if formula in long:
        return name(formula)
    if (core := _core(formula)) in long:
        if not formula.is_Pow:
            return name(core)
        return formula.base.primitive()[0] ** formula.exp * name(core) ** (2 * formula.exp)
    parts = tuple(abbreviated(part, long, name) for part in formula.args)
    return formula if parts == formula.args or hasattr(formula, "bound_symbols") else formula.func(*parts)
