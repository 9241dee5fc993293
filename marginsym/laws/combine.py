"""Laws made from others: mixed, or with values for their parameters."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sympy import Expr, Mul, Pow, S, Symbol

from marginsym.exact.algebra.factoring import linear
from marginsym.exact.calculus import depends, substitute
from marginsym.exact.given import exact_expression
from marginsym.laws.data import Atom, Lattice, LawPart, LineLaw, Spread, sorted_out
from marginsym.laws.discrete import run
from marginsym.laws.named import named_law
from marginsym.laws.needs import still_open


def mixed(components: Sequence[tuple[Expr, LineLaw]]) -> LineLaw:
    """The sum of (weight, law) pairs of one feature. A weight may hold the feature, and the mass need not be 1."""
    laws = [law for _, law in components]
    return LineLaw(
        laws[0].feature,
        *sorted_out(part for weight, law in components if weight is not S.Zero for part in _scaled(law, weight)),
        unproved=tuple(dict.fromkeys(written for law in laws for written in law.unproved)),
        conditions=tuple(dict.fromkeys(condition for law in laws for condition in law.conditions)),
        components=tuple(components),
        categories=laws[0].categories,
    )


def _scaled(law: LineLaw, factor: Expr) -> Iterable[LawPart]:
    yield from (replace(part, density=factor * part.density) for part in law.spreads)
    yield from (Atom(part.point, substitute(factor, law.feature, part.point) * part.mass) for part in law.atoms)
    yield from (Lattice(part.low, part.high, factor * part.mass) for part in law.lattices)


def substituted(law: LineLaw, values: Mapping[Symbol, Expr]) -> LineLaw:
    """`law` with exact values, or formulas, for some parameters. Values that break its conditions are refused.

    The parts are built anew, since they may change in kind where a condition holds with equality.

    >>> from sympy import S
    >>> from sympy.abc import p
    >>> from sympy.stats import Geometric
    >>> from marginsym.laws import line_law
    >>> substituted(line_law(Geometric("x", p)), {p: S.One}).atoms
    (Atom(point=1, mass=1),)
    """
    if not values:
        return law
    x = law.feature
    values = {symbol: exact_expression(value, f"the value of {symbol}") for symbol, value in values.items()}
    if law.name is not None:
        return named_law(x, law.name[0], tuple(argument.xreplace(values) for argument in law.name[1]))
    needs = (need.func(*(side.xreplace(values) for side in need.args), evaluate=False) for need in law.conditions)
    conditions = still_open(needs, lambda: f"the law of {x} is not valid at {values}")
    if law.components:
        components = [(weight.xreplace(values), substituted(part, values)) for weight, part in law.components]
        return replace(mixed(components), conditions=conditions)
    parts: list[LawPart] = [
        *(Spread(s.low.xreplace(values), s.high.xreplace(values), s.density.xreplace(values)) for s in law.spreads),
        *(Atom(atom.point.xreplace(values), atom.mass.xreplace(values)) for atom in law.atoms),
        *(part for lattice in law.lattices for part in _lattice_at(x, lattice, values)),
    ]
    unproved = tuple(substituted(written, values) for written in law.unproved)
    return LineLaw(x, *sorted_out(parts), unproved=unproved, conditions=conditions, categories=law.categories)


def _lattice_at(x: Symbol, lattice: Lattice, values: Mapping[Symbol, Expr]) -> list[LawPart]:
    def mass(k: Expr) -> Expr:
        return substitute(lattice.mass, x, k).xreplace(values)

    low, high = lattice.low.xreplace(values), lattice.high.xreplace(values)
    # A factor such as p^(k − 1) at p = 0 leaves only the end at which its exponent is 0.
    for factor in Mul.make_args(lattice.mass):
        if isinstance(factor, Pow) and factor.base.xreplace(values) is S.Zero and depends(factor.exp, x):
            line = linear(factor.exp.xreplace(values), x)
            if line is not None and (point := -line[0] / line[1]) in (low, high):
                return [Atom(point, mass(point))]
    return run(x, low, high, mass)
