"""Several independent features that each take finitely many values. Their combinations make a table."""

from __future__ import annotations

import itertools
import math
from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

from sympy import Add, Expr, Mul, S, Symbol, Tuple

from marginsym import laws
from marginsym.decision.population import Population
from marginsym.decision.rows import FiniteSupport, Row, check_eta
from marginsym.errors import Unsupported
from marginsym.exact.calculus import substitute
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import ascending, by_value, sign
from marginsym.geometry.table import TableGeometry
from marginsym.laws.data import Atom, LineLaw
from marginsym.narration.actions import by_bayes_theorem
from marginsym.narration.table import MOST_TERMS
from marginsym.narration.wording import BINARY_LABELS, describe_priors
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import total_weight, weight
from marginsym.probability.line.validity import prove_law
from marginsym.probability.table.distribution import TableDistribution, TablePoint
from marginsym.probability.table.evaluate import packed, total, unpacked
from marginsym.problems.problem import ByClasses, ByPosteriors, Problem
from marginsym.steps import Block, Letter, Step, Table, joined, maths, step
from marginsym.steps.phrases import chain, spliced
from marginsym.sympy_internals import raw_node

# Every row is worked out exactly and kept, so this bounds both time and memory.
MAX_ROWS = 100_000

# A longer table of values is harder to read than the laws by their names.
_MOST_LISTED = 16
# More factors than this do not fit in a row.
_MOST_FACTORS = 8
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


class _Finite(Problem):
    """With a categorical feature, a point goes by its labels: one alone, or a tuple."""

    def _table(self, sides: Sequence[Sequence[LineLaw]], priors: Sequence[Expr] = (S.One,)) -> TableDistribution:
        coordinates, weights = _joint_masses(sides, priors)
        points = (
            TablePoint(self._named(own), own.args, tuple(masses), position)
            for position, (own, *masses) in enumerate(zip(coordinates, *weights, strict=True))
        )
        kept = [point for point in points if sign(unpacked(point.mass))]
        return TableDistribution(self.features, kept, frozenset if self.categories else build.points)

    def _named(self, point: Tuple) -> Hashable:
        if not (categories := self._categories):
            return point
        names = tuple(
            categories[x][own] if x in categories else own for x, own in zip(self.features, point, strict=True)
        )
        return names if len(names) > 1 else names[0]

    @cached_property
    def _categories(self) -> Mapping[Symbol, tuple[Hashable, ...]]:
        return self.categories

    @abstractmethod
    def _sides(self, values: Mapping[Symbol, Expr]) -> list[list[LineLaw]]:
        """The laws of the features, in each class or once."""

    @property
    def table_values(self) -> Collection[Hashable] | None:
        return dict.fromkeys(map(self._named, _joint_masses(self._sides({}))[0])) if self.categories else None

    def _points(
        self, table: TableDistribution, eta: Expr, introduction: Callable[[FiniteSupport], Iterable[Block]]
    ) -> FiniteSupport:
        points = replace(FiniteSupport.of(table, eta), name=list(self.features))
        return replace(points, introduction=partial(introduction, points))


class FiniteByPosteriors(_Finite, ByPosteriors):
    def _sides(self, values: Mapping[Symbol, Expr]) -> list[list[LineLaw]]:
        return [_lines(self.laws, values)]

    def posterior(self, label: int) -> Any:
        if not self.categories:
            return self.posteriors[label]
        points = _joint_masses(self._sides({}))[0]
        return {
            self._named(own): self.posteriors[label].xreplace(dict(zip(self.features, own, strict=True)))
            for own in points
        }

    def _distribution(self, values: Mapping[Symbol, Expr]) -> tuple[TableDistribution, Callable[[], Iterable[Block]]]:
        [lines] = sides = _proved(self._sides(values))

        def described() -> Iterable[Block]:
            if lines[1:] and not self.categories:
                # The code for several features takes a while to load, which a plain answer need not wait for.
                from marginsym.narration.space import describe_laws
                from marginsym.probability.space.joint import Source

                return describe_laws([Source(S.One, tuple(lines))], self.features)
            independent = [step("The features are independent.")] * bool(lines[1:])
            return *(_described(line, "The feature ${feature}$") for line in lines), *independent

        return self._table(sides), described

    def geometry(self, cut: Cut, values: Mapping[Symbol, Expr]) -> TableGeometry:
        (table, described), formula = self._distribution(values), self.eta.xreplace(values)

        def introduction(points: FiniteSupport) -> Iterator[Block]:
            yield from described()
            if self.categories:
                yield step("The table gives the probability $η$ of the label $⊕$.")
            else:
                text = "The probability of the label $⊕$ is"
                yield step(text, "η({features}) = {eta}.", features=list(self.features), eta=formula)
            few = coarser()
            yield from few.introduction() if few else [Table(["point", "probability", "$η$"], points.rows)]

        coarser = cache(lambda: None if self.categories else _by_a_statistic(table, formula))
        points = replace(self._points(table, formula, introduction), coarser=coarser)
        for row in {row.eta: row for row in reversed(points.rows)}.values():
            check_eta(row)
        return TableGeometry(points, cut)


class FiniteByClasses(_Finite, ByClasses):
    """All classes list their features in the same order."""

    def _sides(self, values: Mapping[Symbol, Expr]) -> list[list[LineLaw]]:
        return [_lines(own, values) for own in self.classes]

    def posterior(self, label: int) -> Any:
        if self.categories:
            points, weights = _joint_masses(self._sides({}), self.priors)
            rows = zip(points, *weights, strict=True)
            shares = ((point, unpacked(own[label]), total(own)) for point, *own in rows)
            return {self._named(point): tidy(part / whole) for point, part, whole in shares if whole is not S.Zero}
        weights = [
            prior * Mul(*map(_mass_function, lines)) for prior, lines in zip(self.priors, self._sides({}), strict=True)
        ]
        return weights[label] / Add(*weights)

    def population(self, values: Mapping[Symbol, Expr]) -> Population:
        priors, sides = self.priors_at(values), _proved(self._sides(values))
        table = self._table(sides, priors)

        def introduction() -> Iterator[Block]:
            yield from _by_values(sides, self.labels)
            yield from [step("Within each class the features are independent.")] * (len(self.features) > 1)
            yield describe_priors(priors, self.labels)
            yield by_bayes_theorem("mass function")
            header = ["point", *(maths("p_({k}) f_({k})", k=label) for label in self.labels)]
            yield Table(header, [[point.value, *_weights(point, sides, priors, table)] for point in table.points])

        return Population(self.labels, table, introduction, known_priors=priors)

    def geometry(self, cut: Cut, values: Mapping[Symbol, Expr]) -> TableGeometry:
        priors, sides = self.priors_at(values), _proved(self._sides(values))
        table = self._table(sides, priors)

        def introduction(points: FiniteSupport) -> Iterator[Block]:
            yield from _class_laws(sides)
            yield from [step("Within each class the features are independent.")] * (len(self.features) > 1)
            yield describe_priors(priors)
            product = "The mass function of a class, $f_⊖$ or $f_⊕$, is the product of those of the features."
            yield step(
                (product if len(self.features) > 1 else "Write $f_⊖$ and $f_⊕$ for the two mass functions.")
                + " With ${p} = {prior}$, a point has the probability $q = (1 − {p})f_⊖ + {p} f_⊕$, and Bayes' theorem "
                "gives $η = {p} f_⊕/q$.",
                p=_PRIOR,
                prior=priors[1],
            ).defining("ηqf")
            pairs = zip(points.rows, table.points, strict=True)
            cells = [[row.value, *_weights(point, sides, priors, table), row.mass, row.eta] for row, point in pairs]
            yield Table(["point", maths("(1 − {p})f_⊖", p=_PRIOR), maths("{p} f_⊕", p=_PRIOR), "$q$", "$η$"], cells)

        return TableGeometry(self._points(table, weight(1) / total_weight(2), introduction), cut)


def _by_a_statistic(table: TableDistribution, eta: Expr) -> FiniteSupport | None:
    """The values of a statistic on which eta depends, if they are few and the points are many."""
    if len(table.features) < 2 or len(table.points) <= MOST_TERMS:
        return None
    # The code for several features takes a while to load, which a plain answer need not wait for.
    from marginsym.probability.space.algebra.statistic import statistic_of

    found = statistic_of(eta, table.features, Letter("z", "statistic"))
    if found is None or found.inner == found.symbol or not found.inner.free_symbols <= {*table.features}:
        return None
    z, masses = found.symbol, dict[tuple[Expr, Expr], Expr]()
    for point, *own in zip(table.points, table.values(found.inner), table.values(eta), strict=True):
        key = _number(own[0]), _number(own[1])
        masses[key] = masses.get(key, S.Zero) + unpacked(point.mass)
        if len(masses) > MOST_TERMS:
            return None
    rows = [Row(value, tidy(masses[value, own]), own) for value, own in sorted(masses, key=lambda k: by_value(k[0]))]
    told = step(
        "It depends on the features only through ${z} = {inner}$. The table adds up the probabilities of the points "
        "with each value of that.",
        z=z, inner=found.inner,
    )  # fmt: skip
    steps = told, Table([z, "probability", "$η$"], rows)
    return FiniteSupport(rows, build.points, lambda _: [], lambda: steps, z)


def _class_laws(sides: Sequence[Sequence[LineLaw]]) -> Iterator[Block]:
    """Binary features need only their probability of being 1."""
    is_binary = (
        {atom.point for atom in _atoms(own)} == {0, 1} and not own.categories for side in sides for own in side
    )
    if not all(is_binary):
        yield from _by_values(sides, BINARY_LABELS)
        return
    features = [line.feature for line in sides[0]]
    chances = [[_masses_at([S.Zero, S.One], _atoms(line))[1] for line in pair] for pair in zip(*sides, strict=True)]
    if len(features) > 1 and all(own == chances[0] for own in chances):
        text = (
            "Each of {features} is $0$ or $1$. It is $1$ with probability ${a}$ in class $⊖$, and ${b}$ in class $⊕$."
        )
        yield step(text, features=features, a=chances[0][0], b=chances[0][1])
        return
    yield step("Each feature is $0$ or $1$, and the table gives the probability that it is $1$.")
    rows = [[x, *own] for x, own in zip(features, chances, strict=True)]
    yield Table(["feature", "in class $⊖$", "in class $⊕$"], rows)


def _by_values(sides: Sequence[Sequence[LineLaw]], labels: Sequence[object]) -> Iterator[Block]:
    """One table for several features with few values, and otherwise a sentence for each law."""
    rows: list[list[object]] = []
    for laws_of_one in zip(*sides, strict=True):
        points = ascending(atom.point for law in laws_of_one for atom in _atoms(law))
        masses = (_masses_at(points, _atoms(law)) for law in laws_of_one)
        first = laws_of_one[0]
        values = [first.categories[point] for point in points] if first.categories else points
        rows += [[first.feature, *row] for row in zip(values, *masses, strict=True)]
    if len(sides[0]) > 1 and len(rows) <= _MOST_LISTED and not any(law.lattices for side in sides for law in side):
        yield step("The table gives the probability of each value of each feature.")
        yield Table(["feature", "value", *(maths('"in class " {k}', k=label) for label in labels)], rows)
        return
    for label, lines in zip(labels, sides, strict=True):
        subject = "${feature}$" if lines[1:] else "the feature ${feature}$"
        clauses = {f"law{j}": laws.describe(line, subject, "", feature=line.feature) for j, line in enumerate(lines)}
        *others, last = (f"{{{name}}}" for name in clauses)
        yield spliced(f"In class ${{k}}$, {', '.join([*others, 'and ' * bool(others) + last])}.", k=label, **clauses)


def _described(law: LineLaw, subject: str, **values: Any) -> Step:
    """The feature keeps its small letter, since a capital Y is the label."""
    return laws.describe(law, subject, feature=law.feature, **values)


def _lines(given: Iterable[object], values: Mapping[Symbol, Expr]) -> list[LineLaw]:
    return [laws.substituted(laws.line_law(law), values) for law in given]


def _proved(sides: list[list[LineLaw]]) -> list[list[LineLaw]]:
    for line in itertools.chain(*sides):
        prove_law(line)
    return sides


def _atoms(law: LineLaw) -> list[Atom]:
    _check_size(sum(int(run.high - run.low) for run in law.lattices))
    runs = ((S(j), run.mass) for run in law.lattices for j in range(run.low, run.high + 1))
    return [*law.atoms, *(Atom(point, substitute(mass, law.feature, point)) for point, mass in runs)]


def _check_size(count: int) -> None:
    if count > MAX_ROWS:
        raise Unsupported(f"the features have more combinations of values than the limit of {MAX_ROWS}")


def _joint_masses(
    sides: Sequence[Sequence[LineLaw]], priors: Sequence[Expr] = ()
) -> tuple[list[Tuple], list[list[Any]]]:
    """Every point, and its probability on each side times that side's prior. Rationals come packed."""
    priors, axes, factors = priors or [S.One] * len(sides), [], []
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


def _weights(
    point: TablePoint, sides: Sequence[Sequence[LineLaw]], priors: Sequence[Expr], table: TableDistribution
) -> list[object]:
    """Each prior times the mass in its class, and in a small table the factors of that."""
    values = [*map(_number, point.weights)]
    factors = len(sides) * (len(sides[0]) + 1)
    if len(sides[0]) == 1 or len(table.points) > _MOST_LISTED or factors > _MOST_FACTORS:
        return values
    rows = (
        [
            prior,
            *(
                Add(*(a.mass for a in _atoms(law) if a.point == x))
                for law, x in zip(side, point.coordinates, strict=True)
            ),
        ]
        for prior, side in zip(priors, sides, strict=True)
    )
    return [
        chain(joined("·", row), value) if value.is_Rational else value for row, value in zip(rows, values, strict=True)
    ]


def _number(value: Any) -> Expr:
    return tidy(value) if isinstance(value, Expr) else unpacked(value)


def _mass_function(law: LineLaw) -> Expr:
    x, masses = law.feature, dict[Expr, Expr]()
    for atom in _atoms(law):
        masses[atom.point] = Add(masses.get(atom.point, S.Zero), atom.mass)
    if set(masses) == {S.Zero, S.One}:
        return masses[S.One] * x + masses[S.Zero] * (1 - x)
    return build.cases([*((mass, build.relation(x, "==", point)) for point, mass in masses.items()), (S.Zero, S.true)])
