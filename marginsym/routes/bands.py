"""The Bayes rule beyond one threshold: bands of the log ratio for many actions, and discriminants for many classes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sympy import Expr, Interval, S, oo, sqrt

from marginsym.decision.losses import REJECT, LossTable
from marginsym.exact.algebra.factoring import monomials
from marginsym.exact.algebra.ring import expand
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import ascending, by_value, sign
from marginsym.laws import Gaussian
from marginsym.narration.curves import by_falling_degree
from marginsym.narration.likelihoods import LOG_RATIO, logarithm, threshold_of_the_ratio
from marginsym.narration.normal import VECTOR, squared_distance, vector_of
from marginsym.probability.cut import Cut
from marginsym.probability.space.algebra.matrices import dot, inverted
from marginsym.routes.base import Structure
from marginsym.steps import Block, Letter, Table, maths, step
from marginsym.steps.phrases import between, times, weighted


def verb_for(model: Structure) -> str:
    """What a rule does with an action other than rejecting."""
    return "predicts" if {*model.losses.actions} <= {*model.losses.labels, REJECT} else "takes the action"


class Bands(NamedTuple):
    """For two classes: the best `actions` as eta rises, and the `thresholds` of eta between them.

    The `levels` are those of the log ratio at the thresholds.
    """

    priors: Sequence[Expr]
    actions: list[int]
    thresholds: list[Expr]
    levels: list[Expr]

    def intervals(self, losses: LossTable, ends: Sequence[Expr]) -> list[list[Interval]]:
        """For each action, its interval between some `ends` that stand for the thresholds, if it has one."""
        rank = losses.by_preference.index
        to_the_right = [rank(after) > rank(before) for before, after in pairwise(self.actions)]
        spans = zip(pairwise([-oo, *ends, oo]), pairwise([False, *to_the_right, True]), strict=True)
        found = [build.interval(low, high, not has_low, lacks_high) for (low, high), (has_low, lacks_high) in spans]
        by_action = dict(zip(self.actions, found, strict=True))
        return [[by_action[action]] if action in by_action else [] for action in range(len(losses.actions))]

    def steps(self, model: Structure) -> Iterator[Block]:
        losses, eta = model.losses, Letter("η")
        odds = times(tidy(self.priors[1] / self.priors[0]), maths("e^({name})", name=LOG_RATIO))
        yield step(
            "By Bayes' theorem, the probability $η$ of class ${one}$ given the features has the odds "
            "$η/(1 − η) = {odds}$. The Bayes rule $g^*$ takes the action of least mean cost, which the table gives "
            "in terms of $η$, and so of ${name}$.",
            one=model.label_names[1], odds=odds, name=LOG_RATIO,
        )  # fmt: skip
        columns = [self.intervals(losses, ends) for ends in (self.thresholds, self.levels)]
        rows = [
            [
                name,
                tidy(losses.cost(action, (1 - eta, eta))),
                *(_within(x, own[action]) for x, own in zip((eta, LOG_RATIO), columns, strict=True)),
            ]
            for action, name in enumerate(model.action_names)
        ]
        yield Table(["action", "mean cost", "best where", "that is"], rows)


def _within(x: Expr, parts: Sequence[Interval]) -> object:
    if not parts or parts[0] is S.Reals:
        return "everywhere" if parts else "nowhere"
    [part] = parts
    return between(x, part.start, part.end, "".join("<" if own else "≤" for own in (part.left_open, part.right_open)))


def bands_of(losses: LossTable, priors: Sequence[Expr]) -> Bands:
    """The lower envelope of the mean costs, which are linear in eta."""
    if (cut := losses.cut) is not None:
        return Bands(priors, [0, 1], [cut.threshold], [threshold_of_the_ratio(priors, cut)])
    gaps = ((first[0] - second[0], second[1] - first[1]) for first in losses.rows for second in losses.rows)
    meetings = ascending([S.Zero, *(tidy(a / (a + b)) for a, b in gaps if sign(a) > 0 and sign(b) > 0), S.One])
    actions: list[int] = []
    thresholds = []
    for low, high in pairwise(meetings):
        eta = (low + high) / 2
        best = min(reversed(losses.by_preference), key=lambda action: by_value(losses.cost(action, (1 - eta, eta))))
        if best not in actions:
            thresholds += [low] * bool(actions)
            actions.append(best)
    return Bands(priors, actions, thresholds, [threshold_of_the_ratio(priors, Cut(at, 1 - at)) for at in thresholds])


def by_discriminants(model: Structure, priors: Sequence[Expr], laws: Sequence[Gaussian]) -> Iterator[Block]:
    """The log of each prior times its normal density, without the terms that all classes share."""
    is_shared, is_even = (len(set(own)) == 1 for own in ([law.covariance for law in laws], priors))
    on_the_line = len(model.features) == 1
    x = model.features[0] if on_the_line else VECTOR
    formula = {
        (True, True): "μ_k {x}/σ² − μ_k²/(2σ²)",
        (True, False): "−({x} − μ_k)²/(2σ_k²) − ln σ_k",
        (False, True): "μ_k^⊤ Σ⁻¹{x} − ½μ_k^⊤ Σ⁻¹μ_k",
        (False, False): "−½({x} − μ_k)^⊤ {Sigma}⁻¹({x} − μ_k) − ½ ln det {Sigma}",
    }[on_the_line, is_shared]
    names = f"mean $μ_k$ and variance $σ{'' if is_shared else '_k'}²$" if on_the_line else ""
    yield from () if on_the_line else [vector_of(model.features)]
    if model.losses.is_zero_one:
        opening = "The Bayes rule $g^*$ predicts the class $k$ whose prior $p_k$ times its normal density is greatest."
    else:
        opening = "The posterior of class $k$ is in proportion to its prior $p_k$ times its normal density."
    yield step(
        f"{opening} We take logarithms, and drop the terms that are the same in all classes. "
        + (f"For the {names}, this" if names else "This")
        + " leaves the discriminant",
        f"δ_k({{x}}) = {formula}{'' if is_even else ' + ln p_k'}.",
        x=x,
        Sigma=Letter("Σ_k"),
    )
    scores: Iterator[object] = (
        _discriminant(law, is_shared) + (0 if is_even else logarithm(p)) for law, p in zip(laws, priors, strict=True)
    )
    if is_shared and not on_the_line:
        scores = (by_falling_degree(monomials(own, model.features), model.features) for own in scores)
    yield step("The table gives it for each class.")
    yield Table(["class $k$", "$δ_k$"], [*zip(model.label_names, scores, strict=True)])


def by_posteriors(model: Structure) -> Iterator[Block]:
    """After `by_discriminants`, the Bayes rule for other losses than that of the errors alone."""
    losses = model.losses
    yield step("So class $k$ has the posterior probability $η_k = e^(δ_k)/Σ_j e^(δ_j)$.").defining("η")
    if (cost := losses.cost_of_rejecting) is not None and losses.without_rejection.is_zero_one:
        yield step(
            "Predicting $k$ errs with probability $1 − η_k$. So the Bayes rule $g^*$ takes the class $k$ with the "
            "greatest $δ_k$. It predicts that class if $1 − η_k ≤ {c}$, that is, if",
            "e^(δ_k) ≥ {least}Σ_j e^(δ_j),", c=cost, least=1 - cost,
        )  # fmt: skip
        yield step("and otherwise it rejects.")
        return
    powers = [maths("e^(δ_({k}))", k=k) for k in model.label_names]
    sums = (weighted(pair for pair in zip(row, powers, strict=True) if pair[0] != 0) for row in losses.rows)
    yield step(
        "The conditional risk of an action weights its costs by these. Their denominator is the same for all actions, "
        "so the Bayes rule $g^*$ takes the one with the least sum in the table, and at a tie the later one."
    )
    yield Table(["action", "sum"], [*zip(model.action_names, sums, strict=True)])


def _discriminant(law: Gaussian, is_shared: bool) -> Expr:
    inverse, determinant = inverted(law.covariance)
    if is_shared:
        pull = [dot(row, law.mean) for row in inverse]
        return expand(dot(pull, law.features) - dot(pull, law.mean) / 2)
    return -squared_distance(law) / 2 - logarithm(sqrt(determinant))
