"""Any law of one feature as a `LineLaw`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from sympy import Add, Piecewise, S, Symbol, oo, sqrt
from sympy.stats.rv import RandomSymbol

from marginsym.errors import InvalidInput, brief
from marginsym.exact.signs.sign import is_infinite
from marginsym.exact.solving.pieces import where
from marginsym.laws.combine import mixed
from marginsym.laws.data import Atom, LineLaw, Spread
from marginsym.laws.named import named_law
from marginsym.laws.own import Categorical, Density, Mixture, Truncated, UniformOn, features, gaussian_of
from marginsym.laws.truncation import truncated
from marginsym.laws.variables import argument_of
from marginsym.laws.written import from_atoms, from_density, from_masses, from_table, written

_WRITTEN: dict[str, Callable[..., LineLaw]] = {
    "ContinuousDistributionHandmade": from_density,
    "DiscreteDistributionHandmade": from_masses,
    "FiniteDistributionHandmade": from_table,
}


def line_law(law: object) -> LineLaw:
    """A law of one feature as plain, exact data. For a `UniformOn` with parameters, it depends on the current scope.

    >>> from sympy.stats import Beta
    >>> line_law(Beta("x", 2, 2.0)).spreads
    (Spread(low=0, high=1, density=6*x*(1 - x)),)
    """
    x, *others = features(law)
    if others:
        raise InvalidInput(f"a law of one feature is needed here, but {brief(law)} has {len(others) + 1}")
    if isinstance(law, Mixture):
        whole = mixed([(weight, line_law(part)) for weight, part in law.components])
        return replace(whole, conditions=tuple(dict.fromkeys(law.conditions + whole.conditions)))
    if isinstance(law, Categorical):
        labels = tuple(label for label, _ in law.masses)
        atoms = [Atom(S(place), mass) for place, (_, mass) in enumerate(law.masses)]
        return replace(from_atoms(x, atoms), categories=labels)
    if isinstance(law, Truncated):
        return truncated(line_law(*law.laws), law.condition)
    if (normal := gaussian_of(law)) is not None:
        deviation = sqrt(normal.covariance[0][0])
        return replace(named_law(x, "Normal", (normal.mean[0], deviation)), conditions=normal.conditions)
    if isinstance(law, UniformOn):
        return _uniform_on(x, law)
    if isinstance(law, Density):
        cases = (law.density, law.region), (S.Zero, True)
        return written(x, [Spread(-oo, oo, law.density if law.region is S.true else Piecewise(*cases))])
    return _of_variable(x, law)


def _of_variable(x: Symbol, law: RandomSymbol) -> LineLaw:
    distribution = law.pspace.distribution
    kind = type(distribution).__name__
    if kind in _WRITTEN:
        return _WRITTEN[kind](x, *distribution.args)
    subject = f"the law of {x.name}"
    arguments = tuple(argument_of(argument, (x,), subject) for argument in distribution.args)
    return named_law(x, kind.removesuffix("Distribution"), arguments)


def _uniform_on(x: Symbol, law: UniformOn) -> LineLaw:
    intervals = where(law.region, x, -oo, oo)
    if not intervals:
        raise InvalidInput(f"a uniform law needs a region of positive length, which {brief(law.region)} is not")
    if any(is_infinite(end) for interval in intervals for end in interval):
        raise InvalidInput(f"a uniform law needs a bounded region, which {brief(law.region)} is not")
    height = 1 / Add(*(high - low for low, high in intervals))
    name = ("Uniform", tuple(intervals[0])) if len(intervals) == 1 else None
    return LineLaw(x, tuple(Spread(low, high, height) for low, high in intervals), name=name)
