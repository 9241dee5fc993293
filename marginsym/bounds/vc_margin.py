"""The VC margin bound for boosting, and the sample that it needs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr, Integer, Rational, S

from marginsym.answering import explainable
from marginsym.bounds import search, vc_margin_steps
from marginsym.bounds.formulas import exact_vote_dimension
from marginsym.bounds.hypotheses import ABOVE_ZERO, CLOSED, OPEN, Hypotheses, finite, listed, require_numbers
from marginsym.bounds.margins import Margins
from marginsym.bounds.results import VCMarginBound
from marginsym.errors import InvalidInput, brief
from marginsym.exact.signs.sign import compare
from marginsym.steps import Block, Worked

GAMMA_STEPS = 1000


@explainable
def vc_margin_bound(
    n: object, d: object, gamma: object, delta: object, M: object = None, margin_error: object = 0
) -> Worked[VCMarginBound]:
    """A bound on the error of every convex vote of rules from a class of VC dimension `d`, from `n` points.

    It holds with probability 1 − `delta`. `margin_error` is the share of training margins that are at most `gamma`.
    Without `M`, the vote length is the integer that minimises the total.

    >>> bound = vc_margin_bound(n=10**8, d=1, gamma=0.5, delta=0.05)
    >>> bound.M, bound.approximation, bound.vacuous
    (620, 4*exp(-155/32), False)
    """
    hypotheses = Hypotheses()
    size, dimension = hypotheses.whole(n, "n"), hypotheses.whole(d, "d")
    margin, failure = hypotheses.within(gamma, "gamma", ABOVE_ZERO), hypotheses.within(delta, "delta", OPEN)
    error = hypotheses.within(margin_error, "margin_error", CLOSED)
    if M is None:
        _require_one_vote(size, dimension)
        length = Integer(search.best_vote(search.Setting.of(size, dimension, margin, failure)).M)
    else:
        length = hypotheses.whole(M, "M")
    V = exact_vote_dimension(dimension, length)
    hypotheses.sample_covers_votes(size, dimension, length, V)
    bound = VCMarginBound(size, dimension, margin, failure, length, error, V, conditions=hypotheses.conditions)
    return Worked(bound, lambda: vc_margin_steps.derivation(bound, is_best=M is None))


def _require_one_vote(n: Expr, d: Expr) -> None:
    try:
        Hypotheses().sample_covers_votes(n, d, S.One, exact_vote_dimension(d, S.One))
    except InvalidInput as error:
        raise InvalidInput(f"the sample is too small for any vote length: {error}") from None


@explainable
def vc_sample_size(target: object, d: object, gamma: object, delta: object, margin_error: object = 0) -> Worked[Expr]:
    """The least n at which `vc_margin_bound`, with its best vote length, is below `target`.

    >>> vc_sample_size(1, d=1, gamma=1/2, delta=1/20)
    6192987
    """
    hypotheses = Hypotheses()
    goal, dimension = finite(target, "target"), hypotheses.whole(d, "d")
    margin, failure = hypotheses.within(gamma, "gamma", ABOVE_ZERO), hypotheses.within(delta, "delta", OPEN)
    error = hypotheses.within(margin_error, "margin_error", CLOSED)
    advice = "give numbers, or ask vc_margin_bound for the total in symbols"
    require_numbers("the least n has no formula", advice, goal, dimension, margin, failure, error)
    if compare(goal, error) <= 0:
        raise InvalidInput(
            f"no sample reaches the target {brief(goal)}: the total always exceeds the margin error, {brief(error)}"
        )
    size = search.least_sample(goal - error, int(dimension), margin, failure)

    def steps() -> Iterator[Block]:
        enough = vc_margin_bound(size, dimension, margin, failure, margin_error=error)
        has_shorter = search.Setting.of(Integer(size - 1), dimension, margin, failure).admits(1)
        short = vc_margin_bound(size - 1, dimension, margin, failure, margin_error=error) if has_shorter else None
        return vc_margin_steps.sample_size(goal, enough, short)

    return Worked(Integer(size), steps)


@explainable
def vc_margin_bound_from_margins(margins: object, d: object, delta: object) -> Worked[VCMarginBound]:
    """The VC margin bound with the best `gamma` and `M` for the training margins y·f(x), one for each point.

    `gamma` is the best multiple of 0.001. Since it is chosen after seeing the sample, the deviation pays for that
    choice, with delta/(M(M + 1)²) in the place of `delta`.

    >>> bound = vc_margin_bound_from_margins([0.9] * 99_000 + [-0.1] * 1000, d=1, delta=0.05)
    >>> bound.gamma, bound.margin_error, bound.vacuous
    (899/1000, 1/100, True)
    """
    hypotheses = Hypotheses()
    dimension, failure = hypotheses.whole(d, "d"), hypotheses.within(delta, "delta", OPEN)
    require_numbers("the best gamma has no formula", "give numbers", dimension, failure)
    sample = Margins(listed(margins, "margins"))
    size = Integer(len(sample))
    _require_one_vote(size, dimension)
    # Of the gammas with the same margin error, the largest is best.
    grid = (Rational(steps, GAMMA_STEPS) for steps in range(1, GAMMA_STEPS + 1))
    largest = {sample.count_up_to(gamma): gamma for gamma in grid}
    errors = {gamma: count / size for count, gamma in largest.items()}
    gamma, M = search.best_margin(int(size), int(dimension), failure, errors)
    bound = replace(vc_margin_bound(size, dimension, gamma, failure, M, errors[gamma]), shares_delta=True)
    return Worked(bound, lambda: vc_margin_steps.derivation(bound, is_best=True))
