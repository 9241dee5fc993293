"""Two classes whose Bayes rule cuts their log ratio at one level. That is where eta meets its threshold."""

from __future__ import annotations

from abc import abstractmethod

from sympy import Expr, S

from marginsym.decision.contact import Contact
from marginsym.exact.forms.tidy import tidy
from marginsym.narration.likelihoods import LOG_RATIO, level_name
from marginsym.narration.space import ETA_MEANING
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Region
from marginsym.routes.base import OffRoute, Steps
from marginsym.routes.classes import ClassRoute
from marginsym.steps import maths, step
from marginsym.steps.phrases import times


class RatioTest(ClassRoute):
    # What the Bayes rule compares with the `level`.
    ratio: Expr = LOG_RATIO

    @abstractmethod
    def test(self) -> Steps:
        """The densities, and the Bayes rule as a comparison of them."""

    @property
    def has_a_logarithm(self) -> bool:
        """Whether the `test` is that of the log ratio."""
        return True

    @property
    def cut(self) -> Cut:
        if self.model.cut is None or not self.has_a_logarithm:
            raise OffRoute
        return self.model.cut

    def odds(self) -> Steps:
        """How eta rises with the log ratio."""
        odds, shift = tidy(self.cut.at_zero / self.cut.at_one), self.ratio - level_name(self.level)
        yield ETA_MEANING.defining("η")
        yield step(
            "By Bayes' theorem, its odds are $η/(1 − η) = {odds}$.", odds=times(odds, maths("e^({shift})", shift=shift))
        )

    def threshold_set(self, found: Region) -> Steps:
        yield from (*self.test(), *self.odds())
        is_empty = found is S.EmptySet
        yield step(
            "So $η = {threshold}$ exactly where ${name} = {L}$, and the threshold set is" + " empty." * is_empty,
            "" if is_empty else "S = {found}.",
            threshold=self.cut.threshold, name=self.ratio, L=level_name(self.level), found=self.written_set(found),
        )  # fmt: skip

    def contacts(self, found: list[Contact]) -> Steps:
        if self.model.geometry is None or {(contact.order, contact.kind) for contact in found} != {(1, "crossing")}:
            raise OffRoute
        yield from self.threshold_set(self.model.geometry.threshold_set().result)
        which = "the contact is" if len(found) == 1 else "each piece of it is"
        where = "There" if len(found) == 1 else "Almost everywhere on it,"
        text = f"{where} ${{name}}$ changes sign with a nonzero slope, so {which} a crossing of order $1$."
        yield step(text, name=self.ratio - level_name(self.level))
