"""The posteriors at one point, from the prior and the likelihood of each class there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Add, Expr, Mul, S, exp, pi, sqrt

from marginsym.exact.calculus import substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import compare
from marginsym.laws import Gaussian
from marginsym.laws.data import Lattice, LineLaw, Spread
from marginsym.narration.likelihoods import JOINT_DENSITY
from marginsym.narration.normal import (
    VECTOR,
    distance_defined,
    normal_classes,
    normal_constant,
    normal_densities,
    squared_distance,
)
from marginsym.probability.space.algebra.formulas import Point
from marginsym.probability.space.algebra.matrices import inverted
from marginsym.probability.space.joint import BlockLaw, Written, as_gaussian, features_of
from marginsym.routes.base import OffRoute, Structure, require_equal
from marginsym.steps import Approximately, Block, Evaluated, Letter, Maths, Table, joined, maths, step
from marginsym.steps.phrases import chain

_PRIOR = Letter("p", "prior of a class")
# With more features, their factors do not fit in a row.
_MOST_FACTORS = 5


class Likelihoods:
    """Raises `OffRoute` unless they give the `posteriors` that the engine has proved.

    If the densities `are_written` out before its steps, it calls them as they are called there.
    """

    def __init__(self, model: Structure, at: Sequence[Expr], posteriors: Sequence[Expr], are_written: bool) -> None:
        self.are_written, self.density = are_written, maths("f") if are_written else JOINT_DENSITY
        if [source.label for source in model.sources] != [*range(len(posteriors))]:
            raise OffRoute
        self.model, self.point = model, dict(zip(model.features, at, strict=True))
        self.priors = [source.weight for source in model.sources]
        self.factors = [[_factor(block, self.point) for block in source.blocks] for source in model.sources]
        self.values = [tidy(Mul(*own)) for own in self.factors]
        self.products = [tidy(prior * own) for prior, own in zip(self.priors, self.values, strict=True)]
        if not all(own.is_finite is not False for own in self.values) or not any(own != 0 for own in self.values):
            raise OffRoute
        for own, proved in zip(self.products, posteriors, strict=True):
            require_equal(own / Add(*self.products), proved)

    def steps(self, shown: object, posteriors: Sequence[Expr] = ()) -> Iterator[Block]:
        """The point is written as `shown`. The table ends with the `posteriors`, if they are given."""
        model, f = self.model, self.density
        blocks = [block for source in model.sources for block in source.blocks]
        is_joint = any(isinstance(block, Gaussian) for block in blocks)
        columns: list[tuple[object, Sequence[object]]] = [
            ("class $k$", model.label_names),
            (maths("{p}_k", p=_PRIOR), self.priors),
        ]
        if is_joint and (laws := normal_classes(model.sources, model.features)):
            yield from (*normal_densities(laws), distance_defined(laws))
            distances = [tidy(squared_distance(law).xreplace(self.point)) for law in laws]
            columns.append((maths("D_k({x})", x=VECTOR), distances))
        elif not self.are_written:
            yield step(f"Write ${{f}}_k$ for the {_noun(blocks)} of class $k$.", f=f)
            if all(len(own) == len(model.features) > 1 for own in self.factors):
                yield step("By independence, it is a product with one factor for each feature.")
        yield step(
            "By Bayes' theorem, class $k$ with the prior ${p}_k$ has the posterior probability "
            "${p}_k {f}_k/Σ_j {p}_j {f}_j$. The table gives these at ${point}$.",
            p=_PRIOR, f=f, point=shown,
        )  # fmt: skip
        likelihoods = [*map(self._likelihood, range(len(self.priors)))]
        columns += [(maths("{f}_k", f=f), likelihoods), (self._product(maths("k")), [*map(_briefly, self.products)])]
        columns += [("posterior", [*map(_briefly, posteriors)])] * bool(posteriors)
        yield Table([heading for heading, _ in columns], [*zip(*(cells for _, cells in columns), strict=True)])

    def _likelihood(self, label: int) -> object:
        blocks, factors, value = self.model.sources[label].blocks, self.factors[label], self.values[label]
        if len(blocks) > _MOST_FACTORS:
            return Evaluated(value)
        normals = [*map(as_gaussian, blocks)]
        pairs = zip(normals, factors, strict=True)
        product = joined("·", [_normal_density(law, self.point) if law else own for law, own in pairs])
        if any(normals):
            return maths("{product}{size}", product=product, size=Approximately(value))
        return chain(product if blocks[1:] else None, value)

    def quotient(self, label: int) -> object:
        """Bayes' theorem for one class, in numbers if they are short, and otherwise in the names of the table."""
        are_short = all(own.is_Rational for own in self.products)
        terms = self.products if are_short else [*map(self._product, self.model.label_names)]
        return maths("({own})/({total})", own=terms[label], total=joined(" + ", terms))

    def _product(self, label: object) -> object:
        return maths("{p}_({k}) {f}_({k})", p=_PRIOR, f=self.density, k=label)


def _briefly(value: Expr) -> object:
    """The exact form of such a number would only repeat its factors."""
    return Evaluated(value) if value.is_Rational or symbols_of(value) else maths("{size}", size=Approximately(value))


def _normal_density(law: Gaussian, point: Point) -> Maths:
    """With the deviation and the root of 2π apart, as in the formula that it comes from."""
    count, root = len(law.features), sqrt(inverted(law.covariance)[1])
    turn = normal_constant(count)
    scale = turn if root is S.One else maths("{root}{turn}" if count == 1 else "{turn}·{root}", root=root, turn=turn)
    return maths("({top})/({scale})", top=exp(tidy(-squared_distance(law).xreplace(point) / 2)), scale=scale)


def _noun(blocks: Sequence[BlockLaw]) -> str:
    kinds = {not isinstance(block, LineLaw) or bool(block.spreads) for block in blocks}
    return "likelihood" if len(kinds) > 1 else "density" if kinds == {True} else "mass function"


def _factor(block: BlockLaw, point: Point) -> Expr:
    """The density or the mass of some features at the point."""
    if isinstance(block, Gaussian):
        scale = sqrt((2 * pi) ** len(block.features) * inverted(block.covariance)[1])
        return tidy(exp(-squared_distance(block).xreplace(point) / 2) / scale)
    if isinstance(block, Written):
        holds = block.region.xreplace(point)
        if block.density is None or holds not in (S.true, S.false):
            raise OffRoute
        return tidy(block.density.xreplace(point)) if holds else S.Zero
    [x] = features_of(block)
    at, parts = point[x], list[Spread | Lattice]([*block.spreads, *block.lattices])
    ends = [*(end for part in parts for end in (part.low, part.high)), *(atom.point for atom in block.atoms)]
    # To compare them would open a new case of the parameters.
    if any(symbols_of(end - at) for end in ends if end.is_finite is not False):
        raise OffRoute
    if block.spreads and (block.atoms or block.lattices):
        raise OffRoute
    runs = (run for run in block.lattices if at.is_integer and compare(run.low, at) <= 0 <= compare(run.high, at))
    formulas = [*(part.density for part in block.spreads if part.holds(at)), *(run.mass for run in runs)]
    masses = (atom.mass for atom in block.atoms if not compare(atom.point, at))
    return tidy(Add(*(substitute(formula, x, at) for formula in formulas), *masses))
