"""The two ways in which eta comes to have a few values: it is written in cases, or each class is uniform."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from sympy import Add, And, Expr, Mul, Not, Piecewise, S
from sympy.logic.boolalg import Boolean

from marginsym.exact.calculus import involves
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import sign
from marginsym.laws.data import LineLaw
from marginsym.narration.means import mean_is
from marginsym.narration.shapes import Shape, shape_of, shape_within, size_noun
from marginsym.probability.space.joint import Source, domains
from marginsym.probability.space.regions.domains import Domain, conditions_of, narrowed
from marginsym.routes.base import Steps, Structure, is_equal, require_equal, rule_name
from marginsym.routes.pieces import ConstantPiece, Pieces, summed
from marginsym.steps import Block, Evaluated, Letter, Maths, Role, Step, Table, joined, maths, step
from marginsym.steps.phrases import chain, spliced, times

# With more cases, the parts are too many to describe one by one.
MOST_CASES = 6


def uniform_domain(source: Source, model: Structure) -> Domain | None:
    """The region of a source, with the features in their order, if its density there is constant."""
    if any(isinstance(block, LineLaw) and (block.atoms or block.lattices) for block in source.blocks):
        return None
    first, *others = domains(source.blocks)
    if others or involves(first.density, model.features):
        return None
    return Domain({x: first.ranges[x] for x in model.features}, first.conditions, first.density)


def conjuncts(condition: Boolean) -> list[Boolean]:
    return list(condition.args) if isinstance(condition, And) else [condition] * (condition is not S.true)


def _set(index: object) -> Letter:
    return Letter(f"A_{index}", "part")


def sized(subject: Step, shape: Shape, dimension: int) -> Step:
    """The sentence that says what a set is, and how large."""
    noun, size = size_noun(dimension), joined(" = ", [*shape.working, shape.size])
    if shape.name is not None:
        return spliced(f"{{subject}} is {{name}}, with {noun} ${{size}}$.", subject=subject, name=shape.name, size=size)
    if shape.working:
        return spliced(f"{{subject}} has the {noun}", "{size}.", subject=subject, size=size)
    return spliced(f"{{subject}} has the {noun} ${{size}}$.", subject=subject, size=size)


def _less(whole: Expr, taken: Sequence[Expr]) -> object:
    return joined(" = ", [joined(" − ", [whole, *taken]), tidy(whole - Add(*taken))])


class EtaInCases(Pieces):
    """Eta is a constant in each of a few cases. Under a uniform law, their probabilities are areas."""

    def __init__(self, model: Structure, eta: Piecewise) -> None:
        super().__init__(model)
        self.values, self.conditions = [pair.expr for pair in eta.args], [pair.cond for pair in eta.args]
        self.support = uniform_domain(model.sources[0], model) if len(model.sources) == 1 else None
        self.dimension = len(model.features)

    def _case(self, index: int) -> list[Boolean]:
        earlier = (Not(condition).to_nnf(simplify=False) for condition in self.conditions[:index])
        return [part for own in (*earlier, self.conditions[index]) for part in conjuncts(own)]

    def _measure(self, index: int, extra: Sequence[Boolean], earlier: Sequence[Expr]) -> tuple[list[Block], Expr]:
        """The size of a case, or of its part where the `extra` conditions hold, from those of the earlier cases."""
        name = maths("{A} ∩ {{g = ⊕}}", A=_set(index + 1)) if extra else _set(index + 1)
        if self.support is None:
            mean = self.model.actions().population.expect(S.One, *self._case(index), *extra, bounded=True)
            if index == len(self.values) - 1 and not extra:
                rest = maths("P({A}) = {value}", A=name, value=_less(S.One, earlier))
                return [step("The rest has the probability ${rest}$.", rest=rest)], mean.value
            return list(mean_is("We have", maths("P({A})", A=name), mean)), mean.value
        subject, noun = step("The set ${A}$", A=name), size_noun(self.dimension)
        exact = shape_within(self.support, [*self._case(index), *extra])
        if index and exact.size is not S.Zero:
            own = conjuncts(self.conditions[index])
            whole = shape_within(self.support, [*own, *extra])
            if is_equal(whole.size, exact.size) and whole.name is not None:
                exact = whole
            elif is_equal(whole.size - Add(*earlier), exact.size) and whole.name is not None:
                text = f"{{subject}} is {{whole}}, with {{others}} taken out, so its {noun} is ${{size}}$."
                size, others = _less(whole.size, earlier), [_set(own + 1) for own in range(index)]
                if exact.name is None or (exact.working and not extra):
                    return [spliced(text, subject=subject, others=others, whole=whole.name, size=size)], exact.size
        return [sized(subject, exact, self.dimension)], exact.size

    def _measured(self, extra: Sequence[Boolean]) -> tuple[list[Block], list[Expr]]:
        steps: list[Block] = []
        sizes: list[Expr] = []
        for index in range(len(self.values)):
            own, size = self._measure(index, extra, sizes)
            steps, sizes = steps + own, [*sizes, size]
        return steps, sizes

    @cached_property
    def _whole(self) -> tuple[list[Block], list[Expr]]:
        return self._measured(())

    def _mass(self, size: Expr) -> Expr:
        return size if self.support is None else tidy(size * self.support.density)

    @cached_property
    def parts(self) -> list[ConstantPiece]:
        found = enumerate(zip(self.values, self._whole[1], strict=True))
        return [ConstantPiece(_set(index + 1), eta, self._mass(size)) for index, (eta, size) in found if sign(size)]

    def layout(self) -> Steps:
        names, (steps, sizes) = [_set(index + 1) for index in range(len(self.values))], self._whole
        yield step("Write {names} for the parts of the support on which these cases hold, in their order.", names=names)
        yield from steps
        rows = [
            [name, size, Evaluated(self._mass(size)), eta]
            for name, size, eta in zip(names, sizes, self.values, strict=True)
        ]
        if self.support is not None:
            noun = size_noun(self.dimension)
            how = f"the {noun}" if self.support.density is S.One else f"that times the {noun}"
            yield step(f"The density is ${{q}}$, so each probability is {how}.", q=self.support.density)
            yield Table(["part", noun, "probability", "$η$"], rows)

    def risk(self, rule: object, value: Expr) -> Steps:
        if rule is not None or value is not S.Zero or not {*self.values} <= {S.Zero, S.One}:
            return super().risk(rule, value)
        text = (
            "Since $η$ is $0$ or $1$ everywhere, the features determine the label. The Bayes rule $g^*$ predicts it, "
        )
        return [step(text + "and has the risk $R(g^*) = 0$.").that(Role.CONCLUDES)]

    def within(self, rule: Boolean) -> tuple[list[Block], list[Expr]]:
        steps, sizes = self._measured(conjuncts(rule))
        return steps, [self._mass(size) for size, whole in zip(sizes, self._whole[1], strict=True) if sign(whole)]


class UniformClasses(Pieces):
    """Each of two classes is uniform on a region."""

    def __init__(self, model: Structure, regions: Sequence[Domain]) -> None:
        super().__init__(model)
        self.weights = [tidy(part.weight * own.density) for part, own in zip(model.sources, regions, strict=True)]
        self.densities = [own.density for own in regions]
        self.supports = [Domain(own.ranges, own.conditions) for own in regions]
        self.overlap = narrowed(self.supports[0], conditions_of(self.supports[1]))
        self.dimension = len(model.features)
        self.names = [maths("{A}_({k})", A=Letter("A", "support"), k=label) for label in model.label_names]

    @cached_property
    def _shapes(self) -> list[Shape]:
        return [*map(shape_of, (*self.supports, self.overlap))]

    @cached_property
    def _inner(self) -> int | None:
        """The class whose support lies within that of the other, if there is one."""
        return next((label for label in (0, 1) if is_equal(self._shapes[label].size, self._shapes[2].size)), None)

    def _divided(self, shapes: Sequence[Shape]) -> list[Expr]:
        """From the sizes in each support and in the overlap, those in class 0 alone, in both, and in class 1 alone."""
        zero, one, both = (shape.size for shape in shapes)
        return [tidy(zero - both), both, tidy(one - both)]

    @cached_property
    def _rows(self) -> list[tuple[object, Expr, Expr, Expr]]:
        """The name of each part, its size, the density of the features there, and eta."""
        (first, second), (zero, one) = self.names, self.weights
        is_apart = self._shapes[2].size is S.Zero
        both = joined(" ∩ ", self.names) if self._inner is None else self.names[self._inner]
        alone = self.names if is_apart else [joined(" ∖ ", [first, second]), joined(" ∖ ", [second, first])]
        names = [alone[0], both, alone[1]]
        columns = [zero, tidy(zero + one), one], [S.Zero, tidy(one / (zero + one)), S.One]
        return list(zip(names, self._divided(self._shapes), *columns, strict=True))

    @cached_property
    def parts(self) -> list[ConstantPiece]:
        return [ConstantPiece(name, eta, tidy(size * density)) for name, size, density, eta in self._rows if sign(size)]

    def _support(self, label: int) -> Step:
        subject = step("The support ${A}$ of class ${k}$", A=self.names[label], k=self.model.label_names[label])
        return sized(subject, self._shapes[label], self.dimension)

    def _described(self) -> Steps:
        noun, names = size_noun(self.dimension), self.names
        yield from map(self._support, (0, 1))
        if self._shapes[2].size is S.Zero:
            yield step(f"Their overlap has no {noun}.")
        elif self._inner is not None:
            yield step(
                "The set ${inner}$ lies within ${outer}$.", inner=names[self._inner], outer=names[1 - self._inner]
            )
        else:
            yield sized(step("Their overlap"), self._shapes[2], self.dimension)

    def likelihood_ratio(self) -> Steps:
        yield from self._described()
        noun, (f0, f1) = size_noun(self.dimension), self.densities
        yield step(
            "So the class densities are $f_⊖ = {f0}$ on ${A0}$ and $f_⊕ = {f1}$ on ${A1}$. Their ratio is constant on "
            f"each of the following parts, whose probability in a class is its {noun} times the density.",
            f0=f0, f1=f1, A0=self.names[0], A1=self.names[1],
        )  # fmt: skip
        heights = (f0, S.Zero, S.Zero), (f0, f1, tidy(f1 / f0)), (S.Zero, f1, S.Infinity)
        rows = [[name, size, *own] for (name, size, *_), own in zip(self._rows, heights, strict=True) if sign(size)]
        yield Table(["part", noun, "$f_⊖$", "$f_⊕$", "$f_⊕/f_⊖$"], rows[::-1])

    def chernoff_bound(self, name: Maths, s: Expr, value: Expr) -> Steps:
        (zero, one), both = self.weights, self._shapes[2].size
        require_equal(both * one**s * zero ** (1 - s), value)
        yield from self._described()
        height = "√({one}·{zero})" if s is S.Half else "{one}^({s})·{zero}^({rest})"
        working = maths("{size}·" + height, size=both, zero=zero, one=one, s=s, rest=1 - s)
        yield step(
            "The integrand is $0$ outside the overlap. On it, prior times density is ${zero}$ for class $⊖$, and "
            "${one}$ for class $⊕$. So",
            "{bound}.", zero=zero, one=one, bound=chain(name, working, value),
        )  # fmt: skip

    def layout(self) -> Steps:
        noun, names = size_noun(self.dimension), self.names
        yield from self._described()
        zero, one = (
            times(part.weight, maths(f"f_{label}")) for part, label in zip(self.model.sources, "⊖⊕", strict=True)
        )
        yield step(
            "So the class densities are $f_⊖ = {f0}$ on ${A0}$ and $f_⊕ = {f1}$ on ${A1}$. By Bayes' theorem, the "
            "features have the density $q = {zero} + {one}$, and class $⊕$ has the conditional probability "
            "$η = {one}/q$. Both are constant on each of the following parts.",
            f0=self.densities[0], f1=self.densities[1], A0=names[0], A1=names[1], zero=zero, one=one,
        )  # fmt: skip
        rows = [
            [name, size, q, Evaluated(tidy(size * q)), Evaluated(eta)]
            for name, size, q, eta in self._rows
            if sign(size)
        ]
        yield Table(["part", noun, "$q$", "probability", "$η$"], rows)

    def within(self, rule: Boolean) -> tuple[list[Block], list[Expr]]:
        shapes = [shape_within(domain, conjuncts(rule)) for domain in (*self.supports, self.overlap)]
        names = [*self.names, joined(" ∩ ", self.names)]
        steps: list[Block] = []
        steps += [
            self._cut_by_the_rule(name, shape)
            for name, shape, whole in zip(names, shapes, self._shapes, strict=True)
            if whole.size is not S.Zero
        ][: 3 if self._inner is None else 2]
        pairs = zip(self._divided(shapes), self._rows, strict=True)
        return steps, [tidy(size * density) for size, (_, whole, density, _) in pairs if sign(whole)]

    def _predicting_one(self, rule: object, labels: Sequence[int]) -> tuple[list[Block], dict[int, Expr]]:
        """For each of these classes, the size of the part of its support on which the rule predicts 1."""
        if rule is None:
            parts = (row for row in self._rows if sign(row[1]))
            ones = [(eta, size) for (_, size, _, eta), part in zip(parts, self.parts, strict=True) if self._bayes(part)]
            sizes = {k: tidy(Add(*(size for eta, size in ones if eta != 1 - k))) for k in labels}
            return list(self._decisions()), sizes
        shapes = {k: shape_within(self.supports[k], conjuncts(self._rule(rule))) for k in labels}
        steps: list[Block] = [*map(self._support, labels), step("The rule $g$ predicts $⊕$ where ${rule}$.", rule=rule)]
        steps += [self._cut_by_the_rule(self.names[k], shape) for k, shape in shapes.items()]
        return steps, {k: shape.size for k, shape in shapes.items()}

    def _cut_by_the_rule(self, name: object, shape: Shape) -> Step:
        return sized(step("The set ${A} ∩ {{g = ⊕}}$", A=name), shape, self.dimension)

    def _by_areas(self, rule: object, entries: Sequence[tuple[int, int]]) -> tuple[list[Block], list[Expr]]:
        """The probability of each action in each class."""
        steps, ones = self._predicting_one(rule, sorted({label for _, label in entries}))
        noun, values = size_noun(self.dimension), []
        opening = f"In a uniform class, a probability is a share of the support. With bars for the {noun} of a set,"
        for place, (action, label) in enumerate(entries):
            whole, one = self._shapes[label].size, ones[label]
            part = one if action else tidy(whole - one)
            names = {"g": rule_name(rule), "a": self.model.action_names[action], "k": self.model.label_names[label]}
            top = maths("{whole} − {one}", whole=whole, one=one) if rule is not None and not action else part
            values.append(tidy(part / whole))
            is_plain = top == part and (whole == 1 or values[-1].as_numer_denom() == (part, whole))
            rate = chain(
                maths("P({g} = {a} | Y = {k})", **names),
                maths("(|{A} ∩ {{{g} = {a}}}|)/(|{A}|)", A=self.names[label], **names),
                None if is_plain else maths("({top})/({whole})", top=top, whole=whole),
                values[-1],
            )
            is_last = place == len(entries) - 1
            steps.append(step("and" * is_last if place else opening, "{rate}" + ",."[is_last], rate=rate))
        return steps, values

    def rates(self, rule: object, values: dict[tuple[int, int], Expr]) -> Steps:
        steps, own = self._by_areas(rule, list(values))
        for found, proved in zip(own, values.values(), strict=True):
            require_equal(found, proved)
        return steps

    def _on_the_overlap(self, value: Expr) -> Steps:
        """The Bayes risk, which arises only where both classes are possible."""
        name, area, _, eta = self._rows[1]
        taken = self._bayes(ConstantPiece(name, eta, area))
        cost, prior = self.model.losses.rows[taken][1 - taken], self.model.sources[1 - taken].weight
        factors = [*[cost] * (cost is not S.One), prior, self.densities[1 - taken], area]
        require_equal(Mul(*factors), value)
        yield from self._decisions()
        yield step(
            "The rule can err only on ${both}$, where both classes are possible. There it predicts ${a}$, and so "
            f"misses class ${{k}}$. {'Prior' if cost is S.One else 'Cost times prior'} times density times "
            f"{size_noun(self.dimension)} gives the risk",
            "{risk}.",
            both=name, a=self.model.action_names[taken], k=self.model.label_names[1 - taken],
            risk=chain(maths("R(g^*)"), joined("·", factors), value),
        )  # fmt: skip

    def risk(self, rule: object, value: Expr) -> Steps:
        losses = self.model.losses
        if rule is None:
            has_an_overlap = losses.prices_errors_only and sign(self._shapes[2].size)
            return self._on_the_overlap(value) if has_an_overlap else super().risk(rule, value)
        entries = [(a, k) for k in (0, 1) for a in (0, 1) if losses.rows[a][k] is not S.Zero]
        steps, rates = self._by_areas(rule, entries)
        weights = (tidy(losses.rows[a][k] * self.model.sources[k].weight) for a, k in entries)
        lead = f"Weighting these by the priors{'' if losses.is_zero_one else ' and the costs'} gives the risk"
        return *steps, summed(lead, maths("R(g)"), list(zip(weights, rates, strict=True)), value)
