"""What a route is given, and what it may tell."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from sympy import Dummy, Expr, S, Symbol, asin, atan, erf, erfc, pi, sqrt

from marginsym.decision.actions import Actions
from marginsym.decision.contact import Contact
from marginsym.decision.losses import LossTable
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import known_sign
from marginsym.geometry.base import Geometry
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Region
from marginsym.probability.margin_law import MarginLaw
from marginsym.probability.statistic import Loss, SmallMargins
from marginsym.steps import Block, Maths, maths

if TYPE_CHECKING:
    from marginsym.probability.space.joint import Source

Steps = Iterable[Block]


class OffRoute(Exception):
    """The route does not lead to this answer."""


@dataclass(frozen=True)
class Structure:
    """A valid model, for numbers or for one case of its parameters.

    The `sources` have labels unless `eta` is given. The `cut` is that of the margin, if two actions have a threshold.
    `region` gives the set on which a rule, or for None the Bayes rule, takes an action, as the engine finds
    it by the `actions` or by the `geometry` of eta.
    """

    features: tuple[Symbol, ...]
    sources: Sequence[Source]
    eta: Expr | None
    losses: LossTable
    cut: Cut | None
    margin_scale: Expr
    label_names: Sequence[object]
    action_names: Sequence[object]
    region: Callable[[Any, int], Region]
    actions: Callable[[], Actions]
    geometry: Geometry | None


def rule_name(rule: object) -> Maths:
    return maths("g^*" if rule is None else "g")


def is_equal(own: Expr, proved: Expr, inside: Callable[[Expr], Expr] = lambda u: u) -> bool:
    """Whether that can be proved without a new case of the parameters.

    Error functions are matched by their arguments, each of which is first rewritten by `inside`.
    """
    gap = own - proved
    if gap is S.Zero or not symbols_of(gap):
        others = (gap.replace(asin, partial(_as_an_arctangent, way)) for way in (1, -1) if gap.has(asin))
        return (
            vanishes(gap)
            or any(map(vanishes, others))
            or (gap.has(atan) and vanishes(gap.replace(atan, _by_the_smaller_angle)))
        )
    marks, known = {}, dict[Expr, Expr]()
    for call in gap.atoms(erf, erfc):
        u = inside(call.args[0])
        same = (way * mark for other, mark in known.items() for way in (1, -1) if _vanishes_here(u - way * other))
        mark = next(same, None) or known.setdefault(u, Dummy())
        marks[call] = mark if isinstance(call, erf) else 1 - mark
    return _vanishes_here(gap.xreplace(marks))


def _as_an_arctangent(way: int, sine: Expr) -> Expr:
    """By the half of the angle from either end of the half circle."""
    return way * (pi / 2 - 2 * atan(tidy(sqrt((1 - way * sine) / (1 + way * sine)))))


def _by_the_smaller_angle(slope: Expr) -> Expr:
    """Its arctangent, by the complement if that is above π/4."""
    return pi / 2 - atan(tidy(1 / slope)) if known_sign(slope - 1) == 1 else atan(tidy(slope))


def _vanishes_here(gap: Expr) -> bool:
    """What the signs of one case of the parameters prove must not be cached."""
    return vanishes.__wrapped__(gap, known_sign)


def require_equal(own: Expr, proved: Expr, inside: Callable[[Expr], Expr] = lambda u: u) -> None:
    if not is_equal(own, proved, inside):
        raise OffRoute


class Route:
    """Each method is given the engine's answer, and tells how a textbook comes to it. A rule of None is the Bayes rule.

    The steps take only the statement of the model as read, and may repeat those of another method.
    """

    def __init__(self, model: Structure) -> None:
        self.model = model

    def regions(self, rule: object) -> Steps:
        """Where the rule takes each action."""
        raise OffRoute

    def decision_boundary(self, found: Region) -> Steps:
        raise OffRoute

    def posteriors(self) -> Steps:
        """As formulas in the features."""
        raise OffRoute

    def likelihood_ratio(self) -> Steps:
        """Of two classes, from their densities."""
        raise OffRoute

    def parts_by_ratio(self) -> dict[Expr, list[object]]:
        """If the `likelihood_ratio` has a few values: for each, the names of the parts on which it has that one."""
        return {}

    def auc(self, value: Expr) -> Steps:
        raise OffRoute

    def mean(self, name: Maths, loss: Loss, value: Expr, meaning: Steps) -> Steps:
        """Of a loss that depends on eta alone. The steps of its `meaning` follow those that define eta."""
        raise OffRoute

    def risk(self, rule: object, value: Expr) -> Steps:
        raise OffRoute

    def rates(self, rule: object, values: dict[tuple[int, int], Expr]) -> Steps:
        """The probability of each action in each class, for the pairs of them that are given."""
        raise OffRoute

    def excess_risk(self, rule: object, value: Expr) -> Steps:
        raise OffRoute

    def disagreement(self, rule: object, value: Expr) -> Steps:
        raise OffRoute

    def threshold_set(self, found: Region) -> Steps:
        raise OffRoute

    def contacts(self, found: list[Contact]) -> Steps:
        raise OffRoute

    def tie_mass(self, mass: Expr) -> Steps:
        raise OffRoute

    def margin_gap(self, gap: Expr) -> Steps:
        raise OffRoute

    def margin_law(self, t: Expr, law: MarginLaw) -> Steps:
        raise OffRoute

    def small_margins(self, t: Symbol, small: SmallMargins) -> Steps:
        raise OffRoute

    def written_risk(self, rule: object, value: Expr) -> Expr:
        """The same value, in the form that the route comes to."""
        return value

    def written_excess_risk(self, rule: object, value: Expr) -> Expr:
        return value

    def written_rate(self, rule: object, action: int, label: int, value: Expr) -> Expr:
        return value

    def written_set(self, found: Region) -> Region:
        return found
