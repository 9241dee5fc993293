"""The geometry of a model on finitely many points."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from sympy import Abs, Add, Expr, Le, S, Symbol, Tuple

from marginsym.decision.contact import Contact
from marginsym.decision.rows import FiniteSupport, Row
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, compare, known_sign, sign
from marginsym.geometry.base import Geometry
from marginsym.geometry.table_means import MOST_TIDIED, MeanLoss
from marginsym.narration import table as narration
from marginsym.narration.wording import BINARY_LABELS
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Region
from marginsym.probability.margin_law import LevelCase, MarginComponent, MarginLaw
from marginsym.probability.statistic import ETA, Loss, Paid, SmallMargins
from marginsym.probability.table.evaluate import compiled, packed, total, unpacked
from marginsym.steps import Block, Maths, Worked


def has_many_cases(etas: Iterable[Expr], level: Expr) -> bool:
    """Whether the level is a number, and several margins hold several parameters, so that their cases multiply."""
    uncertain = set(filter(symbols_of, etas))
    return not symbols_of(level) and min(len(uncertain), len(symbols_of(Tuple(*uncertain)))) > 1 and sign(level) > 0


def law_row_by_row(rows: Iterable[Row], name: object, cut: Cut, level: Expr) -> Worked[MarginLaw]:
    """A constant law that is right at `level` alone. Each mass counts under its own condition on the parameters."""
    table, terms = [], []
    for row in rows:
        signed, mass = cut.signed_margin(row.eta), tidy(row.mass)
        signed = min(tidy(signed), factored(signed), key=size)
        margin = Abs(signed, evaluate=False) if (way := known_sign(signed)) is None else way * signed
        table.append([row.value, mass, margin])
        if (order := known_sign(margin - level)) is None:
            terms.append(build.cases([(mass, Le(margin, level, evaluate=False)), (S.Zero, S.true)]))
        elif order <= 0:
            terms.append(mass)
    law = MarginLaw((LevelCase.constant(S.Zero, Add(*terms)),))
    return Worked(law, lambda: narration.row_by_row(name, table, level))


class TableGeometry(Geometry):
    def __init__(self, points: FiniteSupport, cut: Cut) -> None:
        self.points, self.rows, self.cut = points, points.rows, cut

    @cached_property
    def _signs(self) -> list[int]:
        threshold = self.cut.threshold
        known = {eta: compare(eta, threshold) for eta in dict.fromkeys(row.eta for row in self.rows)}
        return [known[row.eta] for row in self.rows]

    @cached_property
    def _bayes(self) -> list[int]:
        return [int(way >= 0) for way in self._signs]

    @cached_property
    def _margins(self) -> list[Expr]:
        signed = self.cut.signed_margin(ETA)
        by_sign = {way: compiled(way * signed, [ETA]) for way in (-1, 0, 1)}
        found = [by_sign[way]([packed(row.eta)]) for row, way in zip(self.rows, self._signs, strict=True)]
        return [tidy(m) if isinstance(m, Expr) and len(found) <= MOST_TIDIED else unpacked(m) for m in found]

    def _atoms(self) -> list[tuple[Expr, Expr]]:
        return [(margin, row.mass) for margin, row in zip(self._margins, self.rows, strict=True)]

    @cached_property
    def _law(self) -> MarginLaw:
        atoms = self._atoms()
        if not any(map(symbols_of, self._margins)) and not all(margin.is_Rational for margin in self._margins):
            # Floats suggest the order, and then a few comparisons for each row prove it.
            atoms.sort(key=lambda atom: float(enclose(atom[0]).mid()))
            for index, (margin, mass) in enumerate(atoms[1:]):
                if compare(atoms[index][0], margin) == 0:
                    atoms[index + 1] = atoms[index][0], mass
        return MarginLaw.of([MarginComponent.atom(*atom) for atom in atoms])

    def _where(self, chosen: Iterable[object]) -> Region:
        return self.points.as_set([row.value for row, keep in zip(self.rows, chosen, strict=True) if keep])

    @cached_property
    def _told(self) -> TableGeometry:
        """The table by which the steps go, where no rule needs the points themselves."""
        return self if (few := self.points.coarser()) is None else TableGeometry(few, self.cut)

    def _margin_steps(self) -> Iterator[Block]:
        return narration.margins(self._told.points, self.cut, self._told._margins)

    def setting(self) -> Iterable[Block]:
        return self.points.introduction()

    def support(self) -> Region:
        return self.points.as_set([row.value for row in self.rows])

    def threshold_set(self) -> Worked[Region]:
        found = self._where(way == 0 for way in self._signs)
        return Worked(found, lambda: narration.threshold_set(self.cut, found))

    def contacts(self) -> Worked[list[Contact]]:
        return Worked([], lambda: [narration.NO_CONTACT])

    def bayes_region(self) -> Worked[Region]:
        found = self._where(self._bayes)

        def steps() -> Iterable[Block]:
            if self._told is self or not found:
                return narration.bayes_region(self.cut, found)
            return [narration.bayes_values(self.cut, self._told.points.name, self._told.bayes_region().result)]

        return Worked(found, steps)

    def decision_boundary(self) -> Worked[Region]:
        return Worked(self.points.as_set([]), lambda: [narration.NO_BOUNDARY])

    def tie_mass(self) -> Worked[Expr]:
        masses = [row.mass for row, way in zip(self.rows, self._signs, strict=True) if way == 0]
        mass = tidy(total(map(packed, masses)))
        return Worked(mass, lambda: (*self.threshold_set().steps(), narration.tie_mass(self.cut, masses, mass)))

    def margin_gap(self) -> Worked[Expr]:
        positive = dict.fromkeys(margin for margin, way in zip(self._margins, self._signs, strict=True) if way)
        gap = min(positive, key=by_value, default=S.Infinity)
        return Worked(gap, lambda: (*self._margin_steps(), narration.gap(gap)))

    def margin_law(self, t: Expr) -> Worked[MarginLaw]:
        if has_many_cases((row.eta for row in self.rows), t):
            return law_row_by_row(self.rows, self.points.name, self.cut, t)
        law = (
            self._law
            if symbols_of(t)
            else MarginLaw.right_at([MarginComponent.atom(*atom) for atom in self._atoms()], t)
        )
        return Worked(law, lambda: (*self._margin_steps(), *narration.margin_law(self._law, t, len(self._told.rows))))

    def small_margins(self, t: Symbol, terms: int) -> Worked[SmallMargins]:
        return Worked(SmallMargins(()), lambda: self.margin_gap().steps())

    def expectation(self, loss: Loss, name: Maths, rule: object = None) -> Worked[Expr]:
        labels = self._bayes if rule is None else self.points.predictions(rule)
        mean = MeanLoss(loss, self.rows, list(zip(self._bayes, labels, strict=True)))

        def steps() -> Iterator[Block]:
            if rule is None and self._told is not self:
                yield from self._told.expectation(loss, name).steps()
                return
            if loss.kind not in (Paid.COST, Paid.REGRET) or len(self.rows) > narration.MOST_TERMS:
                yield narration.expectation(name, mean.by_row(), mean.value)
                return
            prices: list[Expr | None] = [tidy(price) for _, price in mean.by_row()]
            bayes, own = ([BINARY_LABELS[label] for label in column] for column in (self._bayes, labels))
            columns: dict[str, Sequence[object]]
            if loss.kind is Paid.REGRET:
                yield narration.regret_by_rows(is_halved=loss(1, 0) != self.cut.signed_margin(ETA))
                columns = {"$M$": self._margins, "$g^*$": bayes, "$g$": own}
                prices = [price if a != b else None for price, a, b in zip(prices, bayes, own, strict=True)]
            else:
                yield narration.RISK_BY_ROWS
                columns = {"$g^*$" if rule is None else "$g$": own, "cost": prices}
            yield from narration.shares(self.points, name, columns, prices, mean.value)

        return Worked(mean.value, steps)

    def rule_region(self, rule: object) -> Iterable[Block]:
        return [narration.rule_region(self._where(self.points.predictions(rule)))]

    def comparison(self, rule: object) -> Iterator[Block]:
        labels = self.points.predictions(rule)
        differing = [label != bayes for label, bayes in zip(labels, self._bayes, strict=True)]
        yield from self.bayes_region().steps()
        yield from self.rule_region(rule)
        yield narration.disagreement(self._where(differing))
