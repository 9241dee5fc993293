"""The law of the margin, where eta depends on normal features through a quadratic form with no elementary density."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from sympy import Abs, Add, Expr, S, Symbol, oo

from marginsym.errors import Unsupported, brief
from marginsym.exact.calculus import substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals.quadratic_forms.form import NormalQuadratic, analytic_ranges, thinner_density
from marginsym.exact.integrals.quadratic_forms.law import QuadraticCDF, QuadraticPDF
from marginsym.exact.series import Term, leading
from marginsym.exact.series.scale import Monomial
from marginsym.exact.signs.sign import ascending, by_value, compare, inside, sign
from marginsym.exact.solving.monotone import Branch, branches, inverses
from marginsym.exact.solving.pieces import pieces
from marginsym.narration.wording import margin_definition
from marginsym.probability.cut import Cut
from marginsym.probability.margin_law import LEVEL, MarginComponent, MarginLaw, MonotoneBranch
from marginsym.probability.space.algebra.statistic import Statistic
from marginsym.probability.space.joint import Source
from marginsym.probability.space.normal_forms import normal_quadratic
from marginsym.probability.space.posed import PosedSpace
from marginsym.probability.space.quadratic import mass_between, only_the_form_matters, range_ends
from marginsym.probability.statistic import SmallMargins
from marginsym.steps import Block, Worked, step
from marginsym.steps.letters import level_letter


@dataclass(frozen=True)
class QuadraticMargins:
    """`forms` has each source, and the statistic under it."""

    statistic: Statistic
    forms: tuple[tuple[Source, NormalQuadratic], ...]
    cut: Cut

    @classmethod
    def of(cls, posed: PosedSpace, cut: Cut) -> QuadraticMargins | None:
        if (statistic := posed.statistic) is None:
            return None
        found = [(source, normal_quadratic(statistic.inner, source.blocks)) for source in posed.sources]
        forms = tuple((source, form) for source, form in found if form)
        return cls(statistic, forms, cut) if len(forms) == len(found) else None

    def law(self, t: Expr) -> Worked[MarginLaw]:
        def steps() -> Iterator[Block]:
            yield only_the_form_matters(self.statistic.symbol, self.statistic.inner)
            yield step(
                "The margin ${margin}$ is at most ${t}$ where $−{t} ≤ {signed} ≤ {t}$. We solve that for ${z}$, and "
                "take differences of its distribution function.",
                margin=margin_definition(self.cut),
                t=level_letter(t),
                signed=self.cut.signed_margin(self.statistic.outer),
                z=self.statistic.symbol,
            )

        return Worked(self._law, steps)

    def gap(self) -> Worked[Expr]:
        z, inner = self.statistic.symbol, self.statistic.inner
        least = min(
            (component.least for component in self._components if sign(component.most)), key=by_value, default=oo
        )
        told = "Over the range of ${z} = {inner}$, the infimum of the positive margins is $Δ = {gap}$."
        return Worked(least, lambda: [step(told, z=z, inner=inner, gap=least)])

    def leading_term(self, t: Symbol) -> Worked[SmallMargins]:
        """Of P(0 < M <= t), if the margin vanishes like a power, and only where the form has a positive density."""
        z, terms = self.statistic.symbol, []
        for branch in (
            component.branch for component in self._components if component.branch and not sign(component.least)
        ):
            is_regular = QuadraticCDF(*self.forms[0][1], z).is_analytic_at(branch.near)
            if not is_regular or (first := leading(branch.margin, z, branch.near, branch.way)).drift:
                raise Unsupported(f"cannot expand the law of {brief(self.statistic.inner)} at {brief(branch.near)}")
            power = 1 / first.order
            terms.append((power, substitute(branch.density, z, branch.near) / first.coefficient**power))
        least = min((power for power, _ in terms), key=by_value, default=oo)
        constant = tidy(Add(*(scale for power, scale in terms if not compare(power, least))))
        found = (Term(constant, Monomial((-least,))),) if terms else ()

        def steps() -> Iterator[Block]:
            yield only_the_form_matters(z, self.statistic.inner)
            if not found:
                yield step("Over the range of ${z}$, the positive margins keep away from $0$.", z=z)
                return
            yield step(
                "Its density is continuous and positive where the margin vanishes. So $P(0 < M ≤ {t})$ is about that "
                "density times the length of the range of ${z}$ on which $M ≤ {t}$, which makes",
                "{term}.",
                t=t, z=z, term=found[0].at(t),
            )  # fmt: skip

        return Worked(SmallMargins(found), steps)

    @cached_property
    def _law(self) -> MarginLaw:
        return MarginLaw.of(self._components_within(range_ends(self.forms[0][1])))

    @cached_property
    def _components(self) -> list[MarginComponent]:
        """Each has a positive mass, with parameters too."""
        return self._components_within(ascending(end for span in analytic_ranges(self.forms[0][1]) for end in span))

    def _components_within(self, ends: list[Expr]) -> list[MarginComponent]:
        """Under every source the form has the same range, and its density is singular at the same level."""
        z, components = self.statistic.symbol, []
        margin = Abs(self.cut.signed_margin(self.statistic.outer), evaluate=False)
        for low, high, formula in (piece for span in pairwise(ends) for piece in pieces(margin, z, *span)):
            for branch in branches(formula, z, low, high):
                if branch.direction:
                    components += [self._component(*solved) for solved in inverses(branch, LEVEL)]
                else:
                    components.append(MarginComponent.atom(branch.start, self._mass(branch.low, branch.high)))
        return components

    def _mass(self, low: Expr, high: Expr) -> Expr:
        return Add(*(source.weight * mass_between(form, low, high) for source, form in self.forms))

    def _component(self, branch: Branch, crossing: Expr) -> MarginComponent:
        z, way = branch.x, branch.direction
        (near, far), (least, most) = (branch.low, branch.high)[::way], (branch.start, branch.stop)[::way]
        below = Add(*(source.weight * QuadraticCDF(*form, crossing) for source, form in self.forms))
        density = Add(*(source.weight * QuadraticPDF(*form, z, 0) for source, form in self.forms))
        rising = MonotoneBranch(
            z, near, far, way, branch.function, density, branch.function * density, crossing,
            moment_integral=self._moment_integral(branch),
            thinner=lambda: Add(*(source.weight * thinner_density(form, z, far, way) for source, form in self.forms)),
        )  # fmt: skip
        before = self._mass(-oo, near)
        return MarginComponent(least, most, self._mass(branch.low, branch.high), way * (below - before), branch=rising)

    def _moment_integral(self, branch: Branch) -> Expr | None:
        """With class laws, the margin times the density is a difference of the class weights."""
        if self.forms[0][0].label is None:
            return None
        eta = substitute(self.statistic.outer, branch.x, inside(branch.low, branch.high))
        side = sign(self.cut.signed_margin(eta))
        paid = ((source.weight * self.cut.signed_margin(S(source.label)), form) for source, form in self.forms)
        return Add(*(tidy(side * scale) * QuadraticCDF(*form, branch.x) for scale, form in paid))
