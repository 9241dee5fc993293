"""The bounds by Rademacher complexity: for one rule, and for a vote with a margin."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sympy import E, Expr, log, sqrt

from marginsym.answering import explainable
from marginsym.bounds import wording
from marginsym.bounds.hypotheses import ABOVE_ZERO, CLOSED, OPEN, Hypotheses
from marginsym.bounds.results import Bound
from marginsym.bounds.wording import SETTING, TEXTBOOK, VOTE, substituted, worked_out
from marginsym.steps import Block, Maths, Worked, maths, step

_COMPLEXITY = "√((2{d} ln((e{n})/{d}))/{n})"
_COMPLEXITY_OF_VOTES = "2/{gamma} · " + _COMPLEXITY
_CONFIDENCE = "√(ln({one_over_delta})/(2{n}))"


@dataclass(frozen=True, repr=False)
class _RademacherBound(Bound):
    n: Expr
    d: Expr
    delta: Expr

    @property
    def complexity(self) -> Expr:
        return sqrt(2 * self.d * log(E * self.n / self.d) / self.n)

    @cached_property
    def confidence(self) -> Expr:
        return sqrt(log(1 / self.delta) / (2 * self.n))


@dataclass(frozen=True, repr=False)
class VCBound(_RademacherBound):
    """P(h(X) ≠ Y) ≤ error + complexity + confidence."""

    error: Expr

    _shown = ("n", "d", "delta")

    @property
    def terms(self) -> dict[str, Expr]:
        return {"error": self.error, "complexity": self.complexity, "confidence": self.confidence}

    @property
    def bounded(self) -> Maths:
        return maths("P(h(X) ≠ Y)")


@dataclass(frozen=True, repr=False)
class RademacherMarginBound(_RademacherBound):
    """P(Yf(X) ≤ 0) ≤ margin_error + complexity + confidence."""

    gamma: Expr
    margin_error: Expr

    _shown = ("n", "d", "gamma", "delta")

    @property
    def complexity(self) -> Expr:
        return 2 * super().complexity / self.gamma

    @property
    def terms(self) -> dict[str, Expr]:
        return {"margin_error": self.margin_error, "complexity": self.complexity, "confidence": self.confidence}


@explainable
def vc_bound(n: object, d: object, delta: object, error: object = 0) -> Worked[VCBound]:
    """A bound on the error of every rule in a class of VC dimension `d`, from its training `error` on `n` points.

    >>> vc_bound(n=1000, d=3, delta=0.05)
    VCBound(n=1000, d=3, delta=1/20, total≈0.2408)
    """
    hypotheses = Hypotheses()
    shared = _read(hypotheses, n, d, delta)
    bound = VCBound(*shared, hypotheses.within(error, "error", CLOSED), conditions=hypotheses.conditions)

    def steps() -> Iterator[Block]:
        given = {"n": bound.n, "d": bound.d, "delta": bound.delta}
        yield step(
            f"{SETTING} Let $h$ be a rule in $H$, let $n ≥ d$, and take a failure probability $0 < δ < 1$. The bound "
            f"is Corollary 3.19 of {TEXTBOOK}."
        )
        yield from wording.given_values(given)
        yield step(
            "On average, the largest gap between true and training error in $H$ is at most the Rademacher complexity "
            "of $H$. By Sauer's lemma $H$ labels the sample in at most $(en/d)^d$ ways, so by Massart's lemma that "
            "complexity is at most",
            "{term}.",
            term=worked_out(maths("C"), _COMPLEXITY, given, bound.complexity),
        )
        yield _confidence(bound, given)
        terms = {"C": substituted(_COMPLEXITY, given), "D": substituted(_CONFIDENCE, given)}
        yield from wording.guarantee(bound, bound.delta, terms, of_votes=False)

    return Worked(bound, steps)


@explainable
def rademacher_margin_bound(
    n: object, d: object, gamma: object, delta: object, margin_error: object = 0
) -> Worked[RademacherMarginBound]:
    """A bound on the error of every convex vote of rules from a class of VC dimension `d`. It needs no vote length.

    >>> rademacher_margin_bound(n=50_000, d=1, gamma=1/2, delta=1/20)
    RademacherMarginBound(n=50000, d=1, gamma=1/2, delta=1/20, total≈0.09245)
    """
    hypotheses = Hypotheses()
    bound = RademacherMarginBound(
        *_read(hypotheses, n, d, delta),
        hypotheses.within(gamma, "gamma", ABOVE_ZERO),
        hypotheses.within(margin_error, "margin_error", CLOSED),
        conditions=hypotheses.conditions,
    )

    def steps() -> Iterator[Block]:
        given = {"n": bound.n, "d": bound.d, "gamma": bound.gamma, "delta": bound.delta}
        yield step(
            f"{SETTING} {VOTE} Let $n ≥ d$. Before seeing the sample, fix a "
            f"margin $0 < γ ≤ 1$ and a failure probability $0 < δ < 1$. The bound is Corollary 7.6 of {TEXTBOOK}."
        )
        yield from wording.given_values(given)
        yield step(
            "The ramp loss falls from $1$ at margin $0$ to $0$ at margin $γ$, so it lies between the error and the "
            "margin error. Its slope is at most $1/γ$ in size, so on average the largest gap between its true and "
            "training means is at most $2/γ$ times the Rademacher complexity of the votes. Convex votes have the same "
            "complexity as $H$, which Sauer's and Massart's lemmas bound:",
            "{term}.",
            term=worked_out(maths("C"), _COMPLEXITY_OF_VOTES, given, bound.complexity),
        )
        yield _confidence(bound, given)
        terms = {"C": substituted(_COMPLEXITY_OF_VOTES, given), "D": substituted(_CONFIDENCE, given)}
        yield from wording.guarantee(bound, bound.delta, terms)

    return Worked(bound, steps)


def _read(hypotheses: Hypotheses, n: object, d: object, delta: object) -> tuple[Expr, Expr, Expr]:
    size, dimension = hypotheses.whole(n, "n"), hypotheses.whole(d, "d")
    hypotheses.sample_covers_rules(size, dimension)
    return size, dimension, hypotheses.within(delta, "delta", OPEN)


def _confidence(bound: _RademacherBound, given: dict[str, Expr]) -> Block:
    return step(
        "One point moves that largest gap by at most $1/n$. So by McDiarmid's inequality, with probability at least "
        "$1 − δ$, the gap exceeds its average by no more than",
        "{term}.",
        term=worked_out(maths("D"), _CONFIDENCE, given, bound.confidence),
    )
