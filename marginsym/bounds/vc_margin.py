"""The VC margin bound for boosting, the sample that it needs, and other bounds beside it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr, Integer, Rational, S

from marginsym.answering import explainable
from marginsym.bounds import search, vc_margin_steps
from marginsym.bounds.classical import rademacher_margin_bound, vc_bound
from marginsym.bounds.hypotheses import ABOVE_ZERO, CLOSED, OPEN, Hypotheses, finite, number_list, require_numbers
from marginsym.bounds.margins import Margins
from marginsym.bounds.results import Bound, VCMarginBound
from marginsym.bounds.vc_margin_terms import exact_vote_dimension
from marginsym.bounds.wording import Wording, decimal
from marginsym.errors import InvalidInput, brief
from marginsym.exact.signs.sign import compare
from marginsym.steps import Block, Table, Worked, maths

# The margins that are tried are the multiples of 0.001, as the docs and the derivation say.
_GAMMA_STEPS = 1000
# For the table of `compare_bounds`: each bound's name, and what it holds for.
_COMPARED = {
    "vc_margin_bound": ("VC margin", "every vote"),
    "rademacher_margin_bound": ("Rademacher margin", "every vote"),
    "vc_bound": ("VC", "every single rule"),
}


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
        length = Integer(search.best_vote_length(search.Setting.of(size, dimension, margin, failure)).M)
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
    size = search.least_sample(goal, int(dimension), failure, {margin: error}, shares_delta=False)

    def steps() -> Iterator[Block]:
        enough = vc_margin_bound(size, dimension, margin, failure, margin_error=error)
        has_shorter = search.Setting.of(Integer(size - 1), dimension, margin, failure).admits(1)
        short = vc_margin_bound(size - 1, dimension, margin, failure, margin_error=error) if has_shorter else None
        return vc_margin_steps.least_sample(goal, enough, short)

    return Worked(Integer(size), steps)


@explainable
def vc_margin_bound_from_margins(margins: object, d: object, delta: object) -> Worked[VCMarginBound]:
    """The VC margin bound with the best `gamma` and `M` for the training margins y·f(x), one for each point.

    `gamma` is the best multiple of 0.001. Since it is chosen after seeing the sample, the deviation pays for that
    choice, with delta/(M(M + 1)²) in the place of `delta`. If even the best total is vacuous, the result says what n
    would do, which is its `sample_needed`.

    >>> bound = vc_margin_bound_from_margins([0.9] * 99_000 + [-0.1] * 1000, d=1, delta=0.05)
    >>> bound.gamma, bound.margin_error, bound.vacuous
    (899/1000, 1/100, True)
    """
    hypotheses = Hypotheses()
    dimension, failure = hypotheses.whole(d, "d"), hypotheses.within(delta, "delta", OPEN)
    require_numbers("the best gamma has no formula", "give numbers", dimension, failure)
    sample = Margins(number_list(margins, "margins"))
    size = Integer(len(sample))
    _require_one_vote(size, dimension)
    grid = [Rational(steps, _GAMMA_STEPS) for steps in range(1, _GAMMA_STEPS + 1)]
    counts = [sample.count_up_to(gamma) for gamma in grid]
    # Of the gammas with the same margin error the largest is best. The smallest shows where that error begins.
    errors = {
        gamma: count / size
        for gamma, before, count, after in zip(grid, [None, *counts], counts, [*counts[1:], None], strict=False)
        if not before == count == after
    }
    gamma, M = search.best_margin(int(size), int(dimension), failure, errors, shares_delta=True)
    fixed = vc_margin_bound(size, dimension, gamma, failure, M, errors[gamma])
    bound = replace(fixed, shares_delta=True, margin_errors=tuple(errors.items()))
    return Worked(bound, lambda: vc_margin_steps.derivation(bound, is_best=True))


@explainable
def compare_bounds(
    n: object, d: object, gamma: object, delta: object, M: object = None, margin_error: object = 0
) -> Worked[dict[str, Bound]]:
    """Three bounds at the same arguments, each under its function's name. `vc_bound` takes `margin_error` as its error.

    >>> {name: bound.vacuous for name, bound in compare_bounds(n=10**6, d=1, gamma=1/2, delta=1/20).items()}
    {'vc_margin_bound': True, 'rademacher_margin_bound': False, 'vc_bound': False}
    """
    main = vc_margin_bound(n, d, gamma, delta, M, margin_error)
    bounds = {
        "vc_margin_bound": main,
        "rademacher_margin_bound": rademacher_margin_bound(n, d, gamma, delta, margin_error),
        "vc_bound": vc_bound(n, d, delta, margin_error),
    }

    def steps() -> Iterator[Block]:
        yield from vc_margin_steps.summary(main, is_best=M is None)
        yield Wording(n=main.n, d=main.d, gamma=main.gamma, delta=main.delta, M=main.M).step(
            "The table compares three bounds at the same ${n}$, ${d}$, ${gamma}$ and ${delta}$. Each adds a penalty to "
            "the margin error. The last takes it as the training error of a single rule, and says nothing of votes."
        )
        rows = [[*_COMPARED[name], *_penalty_and_total(bound)] for name, bound in bounds.items()]
        yield Table(["bound", "holds for", "penalty", "total"], rows)

    return Worked(bounds, steps)


def _penalty_and_total(bound: Bound) -> list[object]:
    _, *penalties = bound.terms.values()
    total = maths('{total} "(vacuous)"' if bound.vacuous is True else "{total}", total=decimal(bound.total))
    return [decimal(sum(penalties)), total]
