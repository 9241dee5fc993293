"""Three or more uniform classes. Where their supports overlap, the greatest prior times density decides."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

from sympy import Add, Expr, S
from sympy.logic.boolalg import Boolean

from marginsym.decision.rules import partition
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, sign
from marginsym.narration import actions as narration
from marginsym.narration.shapes import Shape, shape_of, shape_within, size_noun
from marginsym.probability.distribution import Region
from marginsym.probability.space.regions.domains import Domain, conditions_of, narrowed
from marginsym.routes.areas import conjuncts, sized
from marginsym.routes.base import OffRoute, Steps, Structure, require_equal, rule_name
from marginsym.routes.few_margins import FewMargins
from marginsym.routes.pieces import summed
from marginsym.steps import Block, Evaluated, Letter, Maths, Table, joined, maths, step
from marginsym.steps.phrases import chain

# With more classes, the overlaps are too many to describe one by one.
MOST_CLASSES = 4
_DIVIDED = step("We divide the supports into parts, by the classes that are possible there.")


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

    def _layout(self, with_overlaps: bool = True) -> Steps:
        names, dimension = self.model.label_names, len(self.model.features)
        for labels, shape in self._shapes.items():
            subject = "The overlap ${A}$" if labels[1:] else "The support ${A}$ of class ${k}$"
            if with_overlaps or not labels[1:]:
                yield sized(step(subject, A=self._name(labels), k=names[labels[0]]), shape, dimension)
        heights = [maths("p_({k}) f_({k}) = {w}", k=k, w=w) for k, w in zip(names, self.weights, strict=True)]
        yield step(
            "On its support, the prior $p_k$ times the density $f_k$ of each class is constant: {heights}.",
            heights=heights,
        )

    def _table(self, headings: Sequence[str], cells: Sequence[Sequence[object]]) -> Table:
        names, parts = self.model.label_names, self._parts.items()
        rows = [[[names[k] for k in own], size, *more] for (own, size), more in zip(parts, cells, strict=True)]
        return Table(["possible classes", size_noun(len(self.model.features)), *headings], rows)

    def regions(self, rule: object) -> Steps:
        if rule is not None:
            raise OffRoute
        yield from (*self._layout(), _DIVIDED)
        yield step("The Bayes rule $g^*$ predicts the class with the greatest $p_k f_k$, and at a tie the later one.")
        yield self._table(["$g^*$"], [[self.model.label_names[self._best(own)]] for own in self._parts])

    def decision_boundary(self, found: Region) -> Steps:
        return *self.regions(None), narration.decision_boundary(found)

    def _missed(self) -> list[tuple[Expr, Expr]]:
        """The size of each part, with the weight of each class that the Bayes rule misses there."""
        return [(size, self.weights[k]) for own, size in self._parts.items() for k in own if k != self._best(own)]

    def _sizes(self, rule: object, entries: Sequence[tuple[int, int]]) -> tuple[list[Block], list[list[Expr]]]:
        """For each action and class, the sizes of the pieces of its support on which the rule takes that action."""
        if rule is None:
            parts = self._parts.items()
            sizes = [[size for own, size in parts if k in own and self._best(own) == a] for a, k in entries]
            return list(self.regions(None)), sizes
        names, dimension = self.model.label_names, len(self.model.features)
        taken = [own for own in partition(self.model.actions(), rule) if isinstance(own, Boolean)]
        shapes = [shape_within(self.supports[k], conjuncts(taken[a])) for a, k in entries]
        steps = [*self._layout(with_overlaps=False), step("The rule $g$ predicts each class on the following set.")]
        steps.append(
            Table(["class", "where"], [[k, own] for k, own in zip(names, taken, strict=True) if own is not S.false])
        )
        for (a, k), shape in zip(entries, shapes, strict=True):
            subject = step("The set ${A} ∩ {{g = {a}}}$", A=self._name([k]), a=names[a])
            steps += [sized(subject, shape, dimension)] * (taken[a] is not S.false)
        return steps, [[shape.size] * (shape.size is not S.Zero) for shape in shapes]

    def risk(self, rule: object, value: Expr) -> Steps:
        adding = f"Adding up {size_noun(len(self.model.features))} times $p_k f_k$"
        if rule is None:
            lead = f"On each part, $g^*$ misses the other classes. {adding} for those gives the risk"
            return *self.regions(None), summed(lead, maths("R(g^*)"), self._missed() or [(S.Zero, S.One)], value)
        steps, sizes = self._sizes(rule, [(k, k) for k in range(len(self.weights))])
        terms = [(size, weight) for own, weight in zip(sizes, self.weights, strict=True) for size in own]
        return (
            *steps,
            summed(f"The rule is right on these sets. {adding} gives", maths("P(g = Y)"), terms, tidy(1 - value)),
            step("Its risk is the probability of an error,", "R(g) = 1 − P(g = Y) = {value}.", value=value),
        )

    def excess_risk(self, rule: object, value: Expr) -> Steps:
        least = tidy(Add(*(size * weight for size, weight in self._missed())))
        own = tidy(least + value)
        yield from (*self.risk(None, least), *self.risk(rule, own))
        excess = chain(maths("R(g) − R(g^*)"), joined(" − ", [own, least]), value)
        yield step("The excess risk is the difference,", "{excess}.", excess=excess)

    def rates(self, rule: object, values: dict[tuple[int, int], Expr]) -> Steps:
        entries = [entry for entry, value in values.items() if value is not S.Zero] or list(values)
        steps, sizes = self._sizes(rule, entries)
        yield from steps
        names, noun = self.model.label_names, size_noun(len(self.model.features))
        opening = f"In a uniform class, the probability of an action is its share of the {noun} of the support. So"
        for place, ((a, k), own) in enumerate(zip(entries, sizes, strict=True)):
            whole, value, is_last = self._shapes[k,].size, values[a, k], place == len(entries) - 1
            require_equal(Add(*own) / whole, value)
            is_plain = not own or (len(own) == 1 and value.as_numer_denom() == (own[0], whole))
            share = None if is_plain else maths("({top})/({whole})", top=joined(" + ", own), whole=whole)
            rate = chain(maths("P({g} = {a} | Y = {k})", g=rule_name(rule), a=names[a], k=names[k]), share, value)
            yield step("and" * is_last if place else opening, "{rate}" + ",."[is_last], rate=rate)

    def _density(self, labels: Sequence[int]) -> Expr:
        return tidy(Add(*(self.weights[k] for k in labels)))

    def _margin(self, labels: Sequence[int]) -> Expr:
        *_, second, best = sorted([S.Zero, *(self.weights[k] for k in labels)], key=by_value)
        return tidy(self.model.margin_scale * (best - second) / self._density(labels))

    @cached_property
    def margins(self) -> list[tuple[Expr, Expr]]:
        return [(self._margin(own), tidy(size * self._density(own))) for own, size in self._parts.items()]

    def margins_by_part(self) -> Steps:
        yield from (*self._layout(), _DIVIDED)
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
