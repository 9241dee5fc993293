"""The steps that state several finite features, and the table of eta that they lead to."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from sympy import Add, Expr, S

from marginsym import laws
from marginsym.decision.rows import FiniteSupport, Row
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import ascending, by_value
from marginsym.laws.data import LineLaw
from marginsym.narration.table import COUNT_OF_ONES, MOST_TERMS
from marginsym.narration.wording import BINARY_LABELS
from marginsym.probability.table.distribution import TableDistribution, TablePoint
from marginsym.probability.table.evaluate import unpacked
from marginsym.problems.finite_masses import as_a_number, atoms_of, masses_at
from marginsym.steps import Block, Evaluated, Letter, Step, Table, joined, maths, step
from marginsym.steps.phrases import chain, spliced

# A longer table of values is harder to read than the laws by their names.
_MOST_LISTED = 16
# More factors than this do not fit in a row.
_MOST_FACTORS = 8
_PRIOR = Letter("p", "prior")
_WEIGHTS = maths("(1 − {p})f_⊖", p=_PRIOR), maths("{p} f_⊕", p=_PRIOR)


def class_laws(sides: Sequence[Sequence[LineLaw]], labels: Sequence[object] = BINARY_LABELS) -> Iterator[Block]:
    """Binary features need only their probability of being 1."""
    if not _are_binary(sides):
        yield from by_values(sides, labels)
        return
    features = [line.feature for line in sides[0]]
    chances = [[masses_at([S.Zero, S.One], atoms_of(line))[1] for line in pair] for pair in zip(*sides, strict=True)]
    if len(sides) == 2 and len(features) > 1 and all(own == chances[0] for own in chances):
        yield step(
            "Each of {features} is $0$ or $1$. It is $1$ with probability ${a}$ in class ${j}$, "
            "and ${b}$ in class ${k}$.",
            features=features, a=chances[0][0], b=chances[0][1], j=labels[0], k=labels[1],
        )  # fmt: skip
        return
    yield step("Each feature is $0$ or $1$, and the table gives the probability that it is $1$.")
    rows = [[x, *own] for x, own in zip(features, chances, strict=True)]
    yield Table(["feature", *(maths('"in class " {k}', k=label) for label in labels)], rows)


def _are_binary(sides: Sequence[Sequence[LineLaw]]) -> bool:
    return all(
        {atom.point for atom in atoms_of(own)} == {0, 1} and not own.categories for side in sides for own in side
    )


def by_values(sides: Sequence[Sequence[LineLaw]], labels: Sequence[object]) -> Iterator[Block]:
    """One table for several features with few values, and otherwise a sentence for each law."""
    rows: list[list[object]] = []
    for laws_of_one in zip(*sides, strict=True):
        points = ascending(atom.point for law in laws_of_one for atom in atoms_of(law))
        masses = (masses_at(points, atoms_of(law)) for law in laws_of_one)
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


def described_law(law: LineLaw, subject: str, **values: Any) -> Step:
    """The feature keeps its small letter, since a capital Y is the label."""
    return laws.describe(law, subject, feature=law.feature, **values)


def weighted_masses(
    point: TablePoint, sides: Sequence[Sequence[LineLaw]], priors: Sequence[Expr], table: TableDistribution
) -> list[object]:
    """Each prior times the mass in its class, and in a small table the factors of that."""
    values = [*map(as_a_number, point.weights)]
    factors = len(sides) * (len(sides[0]) + 1)
    if len(sides[0]) == 1 or len(table.points) > _MOST_LISTED or factors > _MOST_FACTORS:
        # Among many classes, the reader looks for the greatest in each row.
        return [*map(Evaluated, values)] if len(sides) > 2 else values
    rows = (
        [
            prior,
            *(
                Add(*(a.mass for a in atoms_of(law) if a.point == x))
                for law, x in zip(side, point.coordinates, strict=True)
            ),
        ]
        for prior, side in zip(priors, sides, strict=True)
    )
    return [
        chain(joined("·", row), value) if value.is_Rational else value for row, value in zip(rows, values, strict=True)
    ]


def by_a_statistic(table: TableDistribution, eta: Expr) -> FiniteSupport | None:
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
        key = as_a_number(own[0]), as_a_number(own[1])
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


def by_the_count(table: TableDistribution, sides: Sequence[Sequence[LineLaw]], prior: Expr) -> FiniteSupport | None:
    """The number of ones among several binary features that are alike in each of two classes."""
    n, masses = len(table.features), [{tuple(atoms_of(law)) for law in side} for side in sides]
    if (
        not 2 < n < MOST_TERMS
        or len(table.points) != 2**n
        or not _are_binary(sides)
        or any(len(own) > 1 for own in masses)
    ):
        return None
    rows, cells = [], []
    for count in range(n + 1):
        point = next(own for own in table.points if Add(*own.coordinates) == count)
        zero, one = (tidy(math.comb(n, count) * as_a_number(own)) for own in point.weights)
        rows.append(Row(S(count), tidy(zero + one), tidy(one / (zero + one))))
        cells.append([count, zero, one, *rows[-1][1:]])
    told = step(
        "The features are alike, so only the number ${K}$ of ones matters. In each class it is binomial, with ${n}$ "
        "trials and the mass function $f_⊖$ or $f_⊕$. With ${p} = {prior}$, a value of ${K}$ has the probability "
        "$q = (1 − {p})f_⊖ + {p} f_⊕$, and Bayes' theorem gives $η = {p} f_⊕/q$.",
        K=COUNT_OF_ONES, n=n, p=_PRIOR, prior=prior,
    ).defining("ηqf")  # fmt: skip
    steps = told, Table([COUNT_OF_ONES, *_WEIGHTS, "$q$", "$η$"], cells)
    return FiniteSupport(rows, build.points, lambda _: [], lambda: steps, COUNT_OF_ONES)


def by_points(
    points: FiniteSupport, table: TableDistribution, sides: Sequence[Sequence[LineLaw]], priors: Sequence[Expr]
) -> Iterator[Block]:
    """Bayes' theorem for two classes, at each point."""
    product = "The mass function of a class, $f_⊖$ or $f_⊕$, is the product of those of the features."
    yield step(
        (product if len(table.features) > 1 else "Write $f_⊖$ and $f_⊕$ for the two mass functions.")
        + " With ${p} = {prior}$, a point has the probability $q = (1 − {p})f_⊖ + {p} f_⊕$, and Bayes' theorem "
        "gives $η = {p} f_⊕/q$.",
        p=_PRIOR,
        prior=priors[1],
    ).defining("ηqf")
    pairs = zip(points.rows, table.points, strict=True)
    cells = [[row.value, *weighted_masses(point, sides, priors, table), row.mass, row.eta] for row, point in pairs]
    yield Table(["point", *_WEIGHTS, "$q$", "$η$"], cells)
