"""Several independent features that each take finitely many values. Their combinations make a table."""

from __future__ import annotations

import itertools
import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sympy import Add, Expr, Mul, S, Symbol, Tuple

from marginsym import laws
from marginsym.decision.rows import Row, check_eta
from marginsym.errors import Unsupported
from marginsym.exact.calculus import substitute
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import ascending, by_value, sign
from marginsym.geometry.table import TableGeometry
from marginsym.laws.data import Atom, LineLaw
from marginsym.probability.cut import Costs, check_prior
from marginsym.probability.line.validity import prove_law
from marginsym.probability.table.evaluate import packed, unpacked
from marginsym.problems.combinations import Combinations, values_at
from marginsym.problems.problem import ByClasses, ByEta
from marginsym.steps import Block, Letter, Step, Table, maths, step
from marginsym.sympy_internals import raw_node

MAX_ROWS = 100_000

_PRIOR = Letter("p", "prior")


def are_finite(given: Iterable[object]) -> bool:
    """Whether each law is that of one feature with finitely many values."""
    for law in given:
        if isinstance(law, (laws.UniformOn, laws.Density)) or len(laws.features(law)) > 1:
            return False
        line = laws.line_law(law)
        if line.spreads or not all(run.low.is_Integer and run.high.is_Integer for run in line.lattices):
            return False
    return True


class FiniteByEta(ByEta):
    def geometry(self, costs: Costs, values: Mapping[Symbol, Expr]) -> TableGeometry:
        lines, formula, features = _proved(self.laws, values), self.formula.xreplace(values), self.features
        points, (masses,) = _joint_masses([lines])
        support = [(point, mass) for point, mass in zip(points, map(_number, masses), strict=True) if sign(mass)]
        etas = values_at(formula, "eta", features, [point for point, _ in support])
        rows = [Row(point, mass, eta) for (point, mass), eta in zip(support, etas, strict=True)]
        for row in {row.eta: row for row in reversed(rows)}.values():
            check_eta(row)

        def introduction() -> Iterator[Block]:
            yield from (_described(line, "The feature ${feature}$") for line in lines)
            yield step(
                "The features are independent, and the probability of the label $⊕$ is",
                "η({features}) = {eta}.",
                features=list(features),
                eta=formula,
            )
            yield Table(["point", "probability", "$η$"], rows)

        return TableGeometry(Combinations(features, rows, introduction), costs)


class FiniteByClasses(ByClasses):
    """Both classes list their features in the same order."""

    def eta(self) -> Expr:
        first, second = (Mul(*map(_mass_function, map(laws.line_law, side))) for side in (self.class0, self.class1))
        return self.prior * second / ((1 - self.prior) * first + self.prior * second)

    def geometry(self, costs: Costs, values: Mapping[Symbol, Expr]) -> TableGeometry:
        prior = self.prior.xreplace(values)
        check_prior(prior)
        sides = [_proved(side, values) for side in (self.class0, self.class1)]
        points, weights = _joint_masses(sides, (1 - prior, prior))
        rows, kept = [], []
        for point, first, second in zip(points, *weights, strict=True):
            if sign(mass := _number(first + second)):
                rows.append(Row(point, mass, _number(second / (first + second))))
                kept.append((first, second))

        def introduction() -> Iterator[Block]:
            yield from _class_laws(sides)
            yield step(
                "Within each class the features are independent, so its mass function, $f_⊖$ or $f_⊕$, is the product "
                "of theirs. With the prior ${p} = P(Y = ⊕) = {prior}$, a point has the probability "
                "$q = (1 − {p})f_⊖ + {p} f_⊕$, and Bayes' theorem gives $η = {p} f_⊕/q$.",
                p=_PRIOR,
                prior=prior,
            )
            cells = [[row.value, *map(_number, pair), row.mass, row.eta] for row, pair in zip(rows, kept, strict=True)]
            yield Table(["point", maths("(1 − {p})f_⊖", p=_PRIOR), maths("{p} f_⊕", p=_PRIOR), "$q$", "$η$"], cells)

        return TableGeometry(Combinations(self.features, rows, introduction), costs)


def _class_laws(sides: Sequence[Sequence[LineLaw]]) -> Iterator[Block]:
    """One table if all the features are binary, and otherwise a sentence for each law."""
    if not all({atom.point for atom in _atoms(line)} == {S.Zero, S.One} for lines in sides for line in lines):
        for label, lines in zip("⊖⊕", sides, strict=True):
            yield from (_described(line, f"In class ${label}$, the feature ${{feature}}$") for line in lines)
        return
    yield step("Each feature is $0$ or $1$, and the table gives the probability that it is $1$.")
    yield Table(
        ["feature", "in class $⊖$", "in class $⊕$"],
        [
            [pair[0].feature, *(_masses_at([S.Zero, S.One], _atoms(line))[1] for line in pair)]
            for pair in zip(*sides, strict=True)
        ],
    )


def _described(law: LineLaw, subject: str) -> Step:
    """The feature keeps its small letter, since a capital Y is the label."""
    return laws.describe(law, subject, feature=law.feature)


def _proved(given: Iterable[object], values: Mapping[Symbol, Expr]) -> list[LineLaw]:
    lines = [laws.substituted(laws.line_law(law), values) for law in given]
    for line in lines:
        prove_law(line)
    return lines


def _atoms(law: LineLaw) -> list[Atom]:
    _check_size(sum(int(run.high - run.low) for run in law.lattices))
    runs = ((S(j), run.mass) for run in law.lattices for j in range(run.low, run.high + 1))
    return [*law.atoms, *(Atom(point, substitute(mass, law.feature, point)) for point, mass in runs)]


def _check_size(count: int) -> None:
    if count > MAX_ROWS:
        raise Unsupported(f"the features have more combinations of values than the limit of {MAX_ROWS}")


def _joint_masses(
    sides: Sequence[Sequence[LineLaw]], priors: Sequence[Expr] = (S.One,)
) -> tuple[list[Tuple], list[list[Any]]]:
    """Every point, and its probability on each side times that side's prior. Rationals come packed."""
    axes, factors = [], []
    for lines in zip(*sides, strict=True):
        atoms = list(map(_atoms, lines))
        axes.append(ascending(atom.point for own in atoms for atom in own))
        factors.append([_masses_at(axes[-1], own) for own in atoms])
    _check_size(math.prod(map(len, axes)))
    numbers = [*priors, *(mass for feature in factors for side in feature for mass in side)]
    convert = packed if all(number.is_Rational for number in numbers) else S
    weights = [[convert(prior)] for prior in priors]
    for feature in factors:
        own = [list(map(convert, side)) for side in feature]
        weights = [[w * mass for w in old for mass in new] for old, new in zip(weights, own, strict=True)]
    return [raw_node(Tuple, *point) for point in itertools.product(*axes)], weights


def _masses_at(points: list[Expr], atoms: list[Atom]) -> list[Expr]:
    masses = [S.Zero] * len(points)
    for atom in atoms:
        masses[bisect_left(points, by_value(atom.point), key=by_value)] += atom.mass
    return masses


def _number(value: Any) -> Expr:
    return tidy(value) if isinstance(value, Expr) else unpacked(value)


def _mass_function(law: LineLaw) -> Expr:
    x, masses = law.feature, dict[Expr, Expr]()
    for atom in _atoms(law):
        masses[atom.point] = Add(masses.get(atom.point, S.Zero), atom.mass)
    if set(masses) == {S.Zero, S.One}:
        return masses[S.One] * x + masses[S.Zero] * (1 - x)
    return build.cases([*((mass, build.relation(x, "==", point)) for point, mass in masses.items()), (S.Zero, S.true)])
