"""The points of several finite features, and their masses in each class."""

from __future__ import annotations

import itertools
import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from sympy import Add, Expr, S, Tuple

from marginsym.errors import Unsupported
from marginsym.exact.calculus import substitute
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import ascending, by_value
from marginsym.laws.data import Atom, LineLaw
from marginsym.probability.table.evaluate import packed, unpacked
from marginsym.sympy_internals import raw_node

# Every row is worked out exactly and kept, so this bounds both time and memory.
MAX_ROWS = 100_000


def atoms_of(law: LineLaw) -> list[Atom]:
    _check_size(sum(int(run.high - run.low) for run in law.lattices))
    runs = ((S(j), run.mass) for run in law.lattices for j in range(run.low, run.high + 1))
    return [*law.atoms, *(Atom(point, substitute(mass, law.feature, point)) for point, mass in runs)]


def _check_size(count: int) -> None:
    if count > MAX_ROWS:
        raise Unsupported(f"the features have more combinations of values than the limit of {MAX_ROWS}")


def joint_masses(
    sides: Sequence[Sequence[LineLaw]], priors: Sequence[Expr] = ()
) -> tuple[list[Tuple], list[list[Any]]]:
    """Every point, and its probability on each side times that side's prior. Rationals come packed."""
    priors, axes, factors = priors or [S.One] * len(sides), [], []
    for lines in zip(*sides, strict=True):
        atoms = list(map(atoms_of, lines))
        axes.append(ascending(atom.point for own in atoms for atom in own))
        factors.append([masses_at(axes[-1], own) for own in atoms])
    _check_size(math.prod(map(len, axes)))
    numbers = [*priors, *(mass for feature in factors for side in feature for mass in side)]
    convert = packed if all(number.is_Rational for number in numbers) else S
    weights = [[convert(prior)] for prior in priors]
    for feature in factors:
        own = [list(map(convert, side)) for side in feature]
        weights = [[w * mass for w in old for mass in new] for old, new in zip(weights, own, strict=True)]
    return [raw_node(Tuple, *point) for point in itertools.product(*axes)], weights


def masses_at(points: list[Expr], atoms: list[Atom]) -> list[Expr]:
    masses = [S.Zero] * len(points)
    for atom in atoms:
        masses[bisect_left(points, by_value(atom.point), key=by_value)] += atom.mass
    return masses


def as_a_number(value: Any) -> Expr:
    return tidy(value) if isinstance(value, Expr) else unpacked(value)


def mass_function(law: LineLaw) -> Expr:
    x, masses = law.feature, dict[Expr, Expr]()
    for atom in atoms_of(law):
        masses[atom.point] = Add(masses.get(atom.point, S.Zero), atom.mass)
    if set(masses) == {S.Zero, S.One}:
        return masses[S.One] * x + masses[S.Zero] * (1 - x)
    return build.cases([*((mass, build.relation(x, "==", point)) for point, mass in masses.items()), (S.Zero, S.true)])
