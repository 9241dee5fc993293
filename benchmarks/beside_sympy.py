"""Beside SymPy

Each question has an answer from paper. SymPy gets up to three one-line calls, of 3 seconds each, and the density for
free. It is right if any call is, and wrong if none is and one gives another value. The speed is the geometric mean of
its fastest right call's time over ours, where both are right. Our time includes proving the model valid.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import sympy as sp
from sympy import stats

from benchmarks._paper import EXPECTATIONS, HALF, MODELS, PROBABILITIES, OfALaw, OnTheLine, t, x
from benchmarks._timing import Run, duration, least, once, ratio, table
from marginsym import Model

_SECONDS = 3
# Where P(M ≤ t) is compared. They fall on each piece of every formula.
_LEVELS = [sp.Rational(level, 100) for level in (3, 21, 47, 68, 94)]
_UNFINISHED = (sp.Integral, sp.Sum, sp.ConditionSet, sp.Intersection, sp.ImageSet, stats.Probability, stats.Expectation)
_RIGHT, _WRONG, _NO_ANSWER = "right", "wrong", "no answer"


class _Contest(NamedTuple):
    ours: Callable[[], Any]
    theirs: list[Callable[[], Any]]
    # The answer from paper, as the values that are compared.
    wanted: list[sp.Expr]
    values: Callable[[Any], list[sp.Expr]] = lambda answer: [answer]


def _verdict(contest: _Contest, answer: Any) -> str:
    answer = sp.sympify(answer, strict=True)
    if answer.has(*_UNFINISHED, sp.Float):
        return _NO_ANSWER
    found = contest.values(answer)
    if any(value.free_symbols for value in found):
        return _NO_ANSWER
    agree = len(found) == len(contest.wanted) and all(map(_agree, found, contest.wanted))
    return _RIGHT if agree else _WRONG


def _agree(value: sp.Expr, wanted: sp.Expr) -> bool:
    gap = abs(sp.N(value, 30) - sp.N(wanted, 30))
    return value == wanted or bool(gap.is_finite and gap < 1e-20)


def _parts(model: OnTheLine) -> tuple[sp.Expr, sp.Expr, tuple[Any, ...]]:
    """η of the random variable, the density on its support, and the limits of an integral."""
    density, support = stats.density(model.law)(x), model.law.pspace.distribution.set
    density = density.args[0].expr if isinstance(density, sp.Piecewise) else density
    return model.eta.subs(x, model.law), density, (x, support.inf, support.sup)


def _margin_cdf(model: OnTheLine) -> _Contest:
    random_eta, density, limits = _parts(model)
    theirs = [
        lambda: stats.P(abs(2 * random_eta - 1) <= t),
        lambda: stats.cdf(abs(2 * random_eta - 1))(t).doit(),
        lambda: sp.integrate(sp.Piecewise((density, abs(2 * model.eta - 1) <= t), (0, True)), limits),
    ]

    def at_the_levels(cdf: sp.Expr) -> list[sp.Expr]:
        return [cdf.subs(t, level) for level in _LEVELS]

    return _Contest(lambda: Model(model.eta, model.law).margin_cdf(t), theirs, at_the_levels(model.cdf), at_the_levels)


def _bayes_risk(model: OnTheLine) -> _Contest:
    eta, (random_eta, density, limits) = model.eta, _parts(model)
    theirs = [
        lambda: stats.E(sp.Min(random_eta, 1 - random_eta)),
        lambda: sp.integrate(sp.Min(eta, 1 - eta) * density, limits),
        lambda: sp.integrate((1 - abs(2 * eta - 1)) / 2 * density, limits),
    ]
    return _Contest(lambda: Model(eta, model.law).bayes_risk(), theirs, [model.risk])


def _threshold_set(model: OnTheLine) -> _Contest:
    eta, (_, low, high) = model.eta, _parts(model)[2]
    theirs = [
        lambda: sp.solveset(2 * eta - 1, x, sp.Interval(low, high)),
        lambda: sp.FiniteSet(*(root for root in sp.solve(2 * eta - 1, x) if low <= root <= high)),
    ]

    return _Contest(
        lambda: Model(eta, model.law).threshold_set(),
        theirs,
        model.threshold_set,
        lambda points: sorted(points, key=sp.N),
    )


def _of_a_law(question: str, rival: Callable[[Any], Any], case: OfALaw) -> _Contest:
    random = case.subject.xreplace({law.symbol: law for law in case.laws})
    return _Contest(
        lambda: getattr(Model(HALF, *case.laws), question)(case.subject), [partial(rival, random)], [case.value]
    )


def _best(calls: list[Callable[[], Any]], contest: _Contest) -> Run:
    """The fastest call that is right, timed again. Failing that, one that is wrong."""
    judge = partial(_verdict, contest)
    tries = [(once(call, _SECONDS, judge), call) for call in calls]
    if right := [(run.seconds, place) for place, (run, _) in enumerate(tries) if run.outcome == _RIGHT]:
        first, call = tries[min(right)[1]]
        again = least(call, _SECONDS, judge)
        return first if again.failure else min(first, again, key=lambda run: run.seconds)
    return next((run for run, _ in tries if run.outcome == _WRONG), Run(outcome=_NO_ANSWER))


def _row(name: str, contests: list[_Contest]) -> list[object]:
    pairs = [(_best([one.ours], one), _best(one.theirs, one)) for one in contests]
    ours, theirs = ([run.outcome for run in side] for side in zip(*pairs, strict=True))
    speeds = [rival.seconds / own.seconds for own, rival in pairs if own.outcome == rival.outcome == _RIGHT]
    times = [own.seconds for own, _ in pairs if own.outcome == _RIGHT]
    counts = [len(contests), theirs.count(_RIGHT), theirs.count(_WRONG), ours.count(_RIGHT), ours.count(_WRONG)]
    return [name, *counts, duration(median(times)) if times else "", ratio(geometric_mean(speeds)) if speeds else ""]


def report() -> Iterator[str]:
    # What loads on first use is loaded now, as it is for SymPy.
    import marginsym.problems.space  # noqa: F401

    questions = {
        "P(M ≤ t) in closed form": [*map(_margin_cdf, MODELS)],
        "Bayes risk in closed form": [*map(_bayes_risk, MODELS)],
        "threshold set": [*map(_threshold_set, MODELS)],
        "`probability`, beside `stats.P`": [_of_a_law("probability", stats.P, case) for case in PROBABILITIES],
        "`expectation`, beside `stats.E`": [_of_a_law("expectation", stats.E, case) for case in EXPECTATIONS],
    }
    header = ["question", "asked", "SymPy right", "SymPy wrong", "marginsym right", "marginsym wrong", "median time"]
    return table([*header, "speed over SymPy"], (_row(*entry) for entry in questions.items()))
