"""Three or more uniform classes. Where their supports overlap, the greatest prior times density decides."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

from sympy import Add, Expr, S

from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, sign
from marginsym.narration import actions as narration
from marginsym.narration.shapes import Shape, shape_of, size_noun
from marginsym.probability.distribution import Region
from marginsym.probability.space.regions.domains import Domain, conditions_of, narrowed
from marginsym.routes.areas import sized
from marginsym.routes.base import OffRoute, Steps, Structure
from marginsym.routes.few_margins import FewMargins
from marginsym.routes.pieces import summed
from marginsym.steps import Evaluated, Letter, Maths, Table, joined, maths, step

# With more classes, the overlaps are too many to describe one by one.
MOST_CLASSES = 4


class Overlaps(FewMargins):
    """A part is named by the classes that are possible on it."""

    def __init__(self, model: Structure, regions: Sequence[Domain]) -> None:
        super().__init__(model)
        self.weights = [tidy(part.weight * own.density) for part, own in zip(model.sources, regions, strict=True)]
        self.supports = [Domain(own.ranges, own.conditions) for own in regions]

    @cached_property
    def _shapes(self) -> dict[tuple[int, ...], Shape]:
        """Of each support, and of each intersection of supports that has any size."""
        labels, found = range(len(self.supports)), {}
        for first, *others in (own for count in labels for own in combinations(labels, count + 1)):
            shape = shape_of(
                narrowed(self.supports[first], [c for k in others for c in conditions_of(self.supports[k])])
            )
            if sign(shape.size):
                found[first, *others] = shape
        return found

    @cached_property
    def _parts(self) -> dict[tuple[int, ...], Expr]:
        """Their sizes, by inclusion and exclusion."""
        sizes = {
            own: tidy(
                Add(
                    *(
                        (-1) ** (len(more) - len(own)) * shape.size
                        for more, shape in self._shapes.items()
                        if {*own} <= {*more}
                    )
                )
            )
            for own in self._shapes
        }
        return {own: size for own, size in sizes.items() if sign(size)}

    def _name(self, labels: Sequence[int]) -> Maths:
        return joined(
            " ∩ ", (maths("{A}_({k})", A=Letter("A", "support"), k=self.model.label_names[k]) for k in labels)
        )

    def _best(self, labels: Sequence[int]) -> int:
        return max(reversed(labels), key=lambda k: by_value(self.weights[k]))

    def _layout(self) -> Steps:
        names, dimension = self.model.label_names, len(self.model.features)
        for labels, shape in self._shapes.items():
            subject = "The overlap ${A}$" if labels[1:] else "The support ${A}$ of class ${k}$"
            yield sized(step(subject, A=self._name(labels), k=names[labels[0]]), shape, dimension)
        heights = [maths("p_({k}) f_({k}) = {w}", k=k, w=w) for k, w in zip(names, self.weights, strict=True)]
        yield step(
            "On its support, the prior $p_k$ times the density $f_k$ of each class is constant: {heights}. We divide "
            "the supports into parts, by the classes that are possible there.",
            heights=heights,
        )

    def _table(self, headings: Sequence[str], cells: Sequence[Sequence[object]]) -> Table:
        names, parts = self.model.label_names, self._parts.items()
        rows = [[[names[k] for k in own], size, *more] for (own, size), more in zip(parts, cells, strict=True)]
        return Table(["possible classes", size_noun(len(self.model.features)), *headings], rows)

    def regions(self, rule: object) -> Steps:
        if rule is not None:
            raise OffRoute
        yield from self._layout()
        yield step("The Bayes rule $g^*$ predicts the class with the greatest $p_k f_k$, and at a tie the later one.")
        yield self._table(["$g^*$"], [[self.model.label_names[self._best(own)]] for own in self._parts])

    def decision_boundary(self, found: Region) -> Steps:
        return *self.regions(None), narration.decision_boundary(found)

    def risk(self, rule: object, value: Expr) -> Steps:
        yield from self.regions(rule)
        terms = [(size, self.weights[k]) for own, size in self._parts.items() for k in own if k != self._best(own)]
        lead = f"On each part, $g^*$ misses the other classes. Adding up {size_noun(len(self.model.features))} times "
        yield summed(lead + "$p_k f_k$ for those gives the risk", maths("R(g^*)"), terms or [(S.Zero, S.One)], value)

    def _density(self, labels: Sequence[int]) -> Expr:
        return tidy(Add(*(self.weights[k] for k in labels)))

    def _margin(self, labels: Sequence[int]) -> Expr:
        *_, second, best = sorted([S.Zero, *(self.weights[k] for k in labels)], key=by_value)
        return tidy(self.model.margin_scale * (best - second) / self._density(labels))

    @cached_property
    def margins(self) -> list[tuple[Expr, Expr]]:
        return [(self._margin(own), tidy(size * self._density(own))) for own, size in self._parts.items()]

    def margins_by_part(self) -> Steps:
        yield from self._layout()
        amount = "" if self.model.margin_scale is S.One else "half "
        yield step(
            "The features have the density $q = ∑_k p_k f_k$, and class $k$ has the posterior probability "
            f"$p_k f_k/q$. The margin $M$ is {amount}the lead of the greatest of these over the next. Both $q$ and $M$ "
            "are constant on each part."
        )
        pairs = zip(self._parts, self.margins, strict=True)
        cells = [[self._density(own), Evaluated(mass), Evaluated(margin)] for own, (margin, mass) in pairs]
        yield self._table(["$q$", "probability", "$M$"], cells)

    def threshold_set(self, found: Region) -> Steps:
        return *self.margins_by_part(), narration.threshold_set(found)
