"""The bounds of a first course: for a finite class, by Sauer's lemma, and by Rademacher complexity."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sympy import Add, E, Expr, Integer, Sum, Symbol, binomial, log, sqrt

from marginsym.answering import explainable
from marginsym.bounds.hypotheses import ABOVE_ZERO, CLOSED, OPEN, Hypotheses
from marginsym.bounds.results import Bound, guarantee
from marginsym.bounds.wording import SAMPLE, SETTING, TEXTBOOK, VOTE, Wording, with_decimal
from marginsym.errors import Unsupported, brief
from marginsym.limits import MAX_DIGITS
from marginsym.steps import Block, Maths, Worked, joined, maths
from marginsym.steps.letters import unused

_ERROR_OF_A_RULE = maths("P(h(X) ≠ Y)")
_COMPLEXITY = "√((2{d} ln((e{n})/{d}))/{n})"
_COMPLEXITY_OF_VOTES = "2/{gamma} · " + _COMPLEXITY
_CONFIDENCE = "√(ln({1_over_delta})/(2{n}))"
# Up to d = 10, a sum of binomial coefficients fits a line or two.
_MOST_TERMS_WRITTEN_OUT = 11


@dataclass(frozen=True, repr=False)
class FiniteClassBound(Bound):
    """P(h(X) ≠ Y) ≤ error + deviation."""

    n: Expr
    size: Expr
    delta: Expr
    error: Expr

    _shown = ("n", "size", "delta")

    @cached_property
    def deviation(self) -> Expr:
        return sqrt(log(2 * self.size / self.delta) / (2 * self.n))

    @property
    def terms(self) -> dict[str, Expr]:
        return {"error": self.error, "deviation": self.deviation}

    @property
    def bounded(self) -> Maths:
        return _ERROR_OF_A_RULE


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
        return _ERROR_OF_A_RULE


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
def finite_class_bound(n: object, size: object, delta: object, error: object = 0) -> Worked[FiniteClassBound]:
    """A bound on the error of every rule in a class of `size` rules, from its training `error` on `n` points.

    >>> finite_class_bound(n=500, size=1000, delta=0.05)
    FiniteClassBound(n=500, size=1000, delta=1/20, total≈0.1029)
    """
    hypotheses = Hypotheses()
    bound = FiniteClassBound(
        hypotheses.whole(n, "n"),
        hypotheses.whole(size, "size"),
        hypotheses.within(delta, "delta", OPEN),
        hypotheses.within(error, "error", CLOSED),
        conditions=hypotheses.conditions,
    )

    def steps() -> Iterator[Block]:
        words = Wording(n=bound.n, size=bound.size, delta=bound.delta)
        yield words.step(
            "Let ${rule_class}$ be a class of ${size}$ rules, fixed before the sample is seen. " + SAMPLE + " "
            "Take a failure probability $0 < {delta} < 1$."
        )
        yield from words.given_values()
        yield words.step(
            "The training error of one rule $h$ is an average of ${n}$ independent values in $[0, 1]$, whose mean is "
            "its true error. So by Hoeffding's inequality, for each ${deviation} > 0$,",
            "P(|P_{n}(h(X) ≠ Y) − P(h(X) ≠ Y)| > {deviation}) ≤ 2 exp(−2{n}{deviation}^2).",
        )
        forms = [words.general("√(ln((2{size})/{delta})/(2{n}))")]
        if words.values:
            forms.append(words.substituted("√(ln({ratio})/(2{n}))", ratio=2 * bound.size / bound.delta))
        yield words.step(
            "By the union bound, the chance that this happens for some rule in ${rule_class}$ is at most "
            "$2{size} exp(−2{n}{deviation}^2)$. Set that equal to ${delta}$, and solve for ${deviation}$:",
            "{term}.",
            term=with_decimal(joined(" = ", [words.letters["deviation"], *forms]), bound.deviation),
        )
        yield from guarantee(words, bound, {"deviation": forms[-1]}, of_votes=False)

    return Worked(bound, steps)


@explainable
def vc_bound(n: object, d: object, delta: object, error: object = 0) -> Worked[VCBound]:
    """A bound on the error of every rule in a class of VC dimension `d`, from its training `error` on `n` points.

    >>> vc_bound(n=1000, d=3, delta=0.05)
    VCBound(n=1000, d=3, delta=1/20, total≈0.2408)
    """
    hypotheses = Hypotheses()
    shared = _sample_and_class(hypotheses, n, d, delta)
    bound = VCBound(*shared, hypotheses.within(error, "error", CLOSED), conditions=hypotheses.conditions)

    def steps() -> Iterator[Block]:
        words = Wording(n=bound.n, d=bound.d, delta=bound.delta)
        yield words.step(
            SETTING + " Let $h$ be a rule in ${rule_class}$, let ${n} ≥ {d}$, and take a failure probability "
            "$0 < {delta} < 1$. The bound is Corollary 3.19 of " + TEXTBOOK + "."
        )
        yield from words.given_values()
        yield words.step(
            "On average, the largest gap between true and training error in ${rule_class}$ is at most the Rademacher "
            "complexity of ${rule_class}$. By Sauer's lemma ${rule_class}$ labels the sample in at most "
            "$(e{n}/{d})^{d}$ ways, so by Massart's lemma that complexity is at most",
            "{term}.",
            term=words.worked_out("complexity", _COMPLEXITY, bound.complexity),
        )
        yield from _by_mcdiarmid(words, bound, _COMPLEXITY, of_votes=False)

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
        *_sample_and_class(hypotheses, n, d, delta),
        hypotheses.within(gamma, "gamma", ABOVE_ZERO),
        hypotheses.within(margin_error, "margin_error", CLOSED),
        conditions=hypotheses.conditions,
    )

    def steps() -> Iterator[Block]:
        words = Wording(n=bound.n, d=bound.d, gamma=bound.gamma, delta=bound.delta)
        yield words.step(
            SETTING + " " + VOTE + " Let ${n} ≥ {d}$. Before seeing the sample, fix a margin $0 < {gamma} ≤ 1$ and a "
            "failure probability $0 < {delta} < 1$. The bound is Corollary 7.6 of " + TEXTBOOK + "."
        )
        yield from words.given_values()
        yield words.step(
            "The ramp loss falls from $1$ at margin $0$ to $0$ at margin ${gamma}$, so it lies between the error and "
            "the margin error. Its slope is at most $1/{gamma}$ in size, so on average the largest gap between its "
            "true and training means is at most $2/{gamma}$ times the Rademacher complexity of the votes. Convex votes "
            "have the same complexity as ${rule_class}$, which Sauer's and Massart's lemmas bound:",
            "{term}.",
            term=words.worked_out("complexity", _COMPLEXITY_OF_VOTES, bound.complexity),
        )
        yield from _by_mcdiarmid(words, bound, _COMPLEXITY_OF_VOTES, of_votes=True)

    return Worked(bound, steps)


def _sample_and_class(hypotheses: Hypotheses, n: object, d: object, delta: object) -> tuple[Expr, Expr, Expr]:
    size, dimension = hypotheses.whole(n, "n"), hypotheses.whole(d, "d")
    hypotheses.sample_covers_rules(size, dimension)
    return size, dimension, hypotheses.within(delta, "delta", OPEN)


def _by_mcdiarmid(words: Wording, bound: _RademacherBound, complexity: str, of_votes: bool) -> Iterator[Block]:
    """From the average of the largest gap to the guarantee."""
    yield words.step(
        "One point moves that largest gap by at most $1/{n}$. So by McDiarmid's inequality, with probability at least "
        "$1 − {delta}$, the gap exceeds its average by no more than",
        "{term}.",
        term=words.worked_out("confidence", _CONFIDENCE, bound.confidence),
    )
    terms = {"complexity": words.substituted(complexity), "confidence": words.substituted(_CONFIDENCE)}
    yield from guarantee(words, bound, terms, of_votes)


@explainable
def sauer_bound(n: object, d: object) -> Worked[Expr]:
    """The most ways in which a class of VC dimension `d` can label `n` points: the sum of C(n, i) for i = 0…d.

    >>> sauer_bound(10, 3), sauer_bound(2, 5)
    (176, 4)
    """
    hypotheses = Hypotheses()
    size, dimension = hypotheses.whole(n, "n", least=0), hypotheses.whole(d, "d", least=0)
    is_shattered = bool((dimension - size).is_nonnegative)
    terms: list[int] = []
    if size.is_number and dimension.is_number:
        terms = _binomials(int(size), int(dimension))
        total = Integer(sum(terms))
    elif is_shattered:
        total = 2**size
    elif dimension.is_number and int(dimension) < _MOST_TERMS_WRITTEN_OUT:
        total = Add(*(binomial(size, i) for i in range(int(dimension) + 1)))
    else:
        total = _sum_of_binomials(size, dimension)

    def steps() -> Iterator[Block]:
        words = Wording(n=size, d=dimension)
        yield words.step(
            "By Sauer's lemma (" + TEXTBOOK + ", Theorem 3.17), the number of ways in which a class of VC dimension "
            "${d}$ can label ${n}$ points is at most the number of their subsets with at most ${d}$ members,",
            "{general}.",
            general=_sum_of_binomials(words.letters["n"], words.letters["d"]),
        )
        forms: list[object] = [_sum_of_binomials(size, dimension)]
        if is_shattered:
            forms.append(maths("2^{n}", n=size))
        elif 1 < len(terms) <= _MOST_TERMS_WRITTEN_OUT:
            forms.append(joined(" + ", terms))
        if total != forms[0] and (terms or not is_shattered):
            forms.append(total)
        if words.values or forms[1:]:
            yield from words.given_values()
            reason = "Since ${d} ≥ {n}$, every subset counts:" if is_shattered else "That gives"
            yield words.step(reason, "{chain}.", chain=joined(" = ", forms))

    return Worked(total, steps)


def _sum_of_binomials(n: Expr, d: Expr) -> Expr:
    index = Symbol(unused("i", {symbol.name for symbol in n.free_symbols | d.free_symbols}), integer=True)
    return Sum(binomial(n, index, evaluate=False), (index, 0, d))


def _binomials(n: int, d: int) -> list[int]:
    """C(n, 0), …, C(n, d), but for those that are 0."""
    terms, total, limit = [1], 1, 10**MAX_DIGITS
    for i in range(min(n, d)):
        terms.append(terms[-1] * (n - i) // (i + 1))
        total += terms[-1]
        if total >= limit:
            simpler = "2^n" if d >= n else "at most (e·n/d)^d"
            raise Unsupported(
                f"Sauer's bound for n = {brief(n)} and d = {brief(d)} is past the limit of {MAX_DIGITS} digits; "
                f"it is {simpler}"
            )
    return terms
