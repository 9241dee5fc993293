"""The derivation of the VC margin bound, in the order of its proof."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from sympy import Expr

from marginsym.bounds.results import VCMarginBound, guarantee
from marginsym.bounds.search import is_vacuous_between_margins
from marginsym.bounds.wording import SETTING, VOTE, Wording, decimal
from marginsym.errors import Unsupported
from marginsym.steps import Block, Heading, Table

_DIMENSION = "⌈4{d}{M} log_2(2e{M})⌉"
_DEVIATION = "√(32/{n} · [{V} ln((2e{n})/{V}) + ln({8_over_delta})])"
_SHARED_DEVIATION = _DEVIATION.replace("{8_over_delta}", "(8{M}({M} + 1)^2)/{delta}")
_APPROXIMATION = "4 exp(−({M}{gamma}^2)/32)"


def _wording(bound: VCMarginBound) -> Wording:
    return Wording(n=bound.n, d=bound.d, gamma=bound.gamma, delta=bound.delta, M=bound.M)


def _known_dimension(bound: VCMarginBound) -> dict[str, Expr]:
    """The value to put in for V. One with symbols is too long, and keeps its letter."""
    return {"V": bound.vc_dimension} if bound.vc_dimension.is_number else {}


def _terms(words: Wording, bound: VCMarginBound) -> tuple[object, object, object]:
    """V, ε and A, each as formula, substitution and value."""
    deviation = _SHARED_DEVIATION if bound.shares_delta else _DEVIATION
    return (
        words.worked_out("V", _DIMENSION, bound.vc_dimension),
        words.worked_out("deviation", deviation, bound.deviation, **_known_dimension(bound)),
        words.worked_out("approximation", _APPROXIMATION, bound.approximation, bound.approximation),
    )


def summary(bound: VCMarginBound, is_best: bool) -> Iterator[Block]:
    """The terms and the guarantee, without the proof."""
    words = _wording(bound)
    dimension, deviation, approximation = _terms(words, bound)
    best = ", at the vote length ${M}$ that makes it least," if is_best else ""
    yield words.step(
        "The VC margin bound" + best + " holds for convex votes $f$ of rules from a class of VC dimension ${d}$. Its "
        "first term is the margin error $P_{n}(Yf ≤ {gamma})$, the share of training margins that are at most "
        "${gamma}$."
    )
    yield from words.given_values()
    yield words.step("Equal-weight votes of ${M}$ rules have VC dimension at most", "{term}.", term=dimension)
    yield words.step("Their uniform deviation on ${n}$ points is at most", "{term}.", term=deviation)
    yield words.step("To approximate $f$ by such a vote costs", "{term}.", term=approximation)
    yield from _conclusion(words, bound)


def derivation(bound: VCMarginBound, is_best: bool) -> Iterator[Block]:
    words = _wording(bound)
    dimension, deviation, approximation = _terms(words, bound)
    ending = ", which is chosen further on to make the bound least." if is_best else "."
    yield words.step(
        SETTING + " " + VOTE + " We bound the chance of that by way of equal-weight votes of ${M}$ rules, which are "
        "few enough to count. Take a margin $0 < {gamma} ≤ 1$, a failure probability $0 < {delta} < 1$ and a whole "
        "vote length ${M} ≥ 1$" + ending
    )
    yield from words.given_values()
    yield from _counting_votes(words, dimension)
    yield from _uniform_convergence(words, deviation, bound.shares_delta)
    yield from _conditions(words, bound)
    yield from _approximation(words, approximation)
    if is_best:
        yield from _best_vote_length(words, bound)
    yield from _from_votes_to_the_guarantee(words, bound.bounded)
    yield from _conclusion(words, bound)


def statement() -> Iterator[Block]:
    """The theorem, in letters."""
    words = Wording()
    yield words.step(
        SETTING + " " + VOTE + " Let ${d} ≥ 1$. Fix a margin $0 < {gamma} ≤ 1$, a failure probability "
        "$0 < {delta} < 1$ and a whole number ${M} ≥ 1$, such that ${V} = {dimension}$ is below $2{n}$. With "
        "probability at least $1 − {delta}$ over the sample, every convex vote $f$ at once satisfies",
        "P(Yf ≤ 0) ≤ P_{n}(Yf ≤ {gamma}) + {deviation} + {approximation},",
        dimension=words.general(_DIMENSION),
    )
    yield words.step(
        "where",
        "{deviation} = {first},  {approximation} = {second}.",
        first=words.general(_DEVIATION),
        second=words.general(_APPROXIMATION),
    )


def proof() -> Iterator[Block]:
    """The steps that prove the bound in letters, for every convex vote of rules from a class of finite VC dimension."""
    words = Wording()
    formulas = {"V": _DIMENSION, "deviation": _DEVIATION, "approximation": _APPROXIMATION}
    dimension, deviation, approximation = (words.general(f"{{{name}}} = {f}") for name, f in formulas.items())
    yield words.step(
        "We compare $f$ with equal-weight votes of ${M}$ rules, which are few enough to count. We take Sauer's lemma "
        "and the inequalities of Hoeffding and of Vapnik and Chervonenkis as known, and the suprema as measurable."
    )
    yield from _counting_votes(words, dimension)
    yield words.step(
        "Indeed, for such $m$ the ratio $r = m/({d}{M})$ is at least $4 log_2(2e{M}) > 4$. So $log_2(e{M}) < r/4$ and "
        "$log_2 r ≤ r/2$, and the logarithm of the count is ${d}{M} log_2(e{M}r) < {d}{M}r = m$."
    )
    yield from _uniform_convergence(words, deviation)
    yield words.step(
        "The second condition holds, as ${n}{deviation}^2 > 32 ln 8 > 2$. So with probability at least $1 − {delta}$, "
        "no such vote deviates by more than ${deviation}$. From now on, fix a sample for which that is so, and any $f$."
    )
    yield from _approximation(words, approximation)
    yield from _from_votes_to_the_guarantee(words, words.maths("P(Yf ≤ 0)"))
    yield words.step("The sample was fixed before $f$, so this holds for every convex vote at once. $□$")


def _counting_votes(words: Wording, term: object) -> Iterator[Block]:
    yield Heading("Counting votes")
    yield words.step(
        "By Sauer's lemma, ${rule_class}$ labels $m ≥ {d}$ points in at most $(em/{d})^{d}$ ways. An equal-weight vote "
        "$g$ of ${M}$ rules is fixed on those points by the labels of its ${M}$ members, so such votes cut them in at "
        "most $(em/{d})^({d}{M})$ ways. That is below $2^m$ from $m = {V}$ on, so no such set of points is shattered, "
        "and the VC dimension of these votes is at most",
        "{term}.",
        term=term,
    )


def _uniform_convergence(words: Wording, term: object, shares_delta: bool = False) -> Iterator[Block]:
    yield Heading("Uniform convergence")
    yield words.step(
        "Each such vote $g$ gives an event $Yg ≤ {gamma}/4$. Which of some labelled points lie in it is again fixed by "
        "the members' labels, so the same count holds, and these events too have VC dimension at most ${V}$. The "
        "Vapnik–Chervonenkis inequality applies to them. If ${V} < 2{n}$ and ${n}{deviation}^2 ≥ 2$, then",
        "P(sup_g |P(Yg ≤ {gamma}/4) − P_{n}(Yg ≤ {gamma}/4)| > {deviation}) ≤ "
        "8 ((2e{n})/{V})^{V} exp(−({n}{deviation}^2)/32).",
    )
    if shares_delta:
        yield words.step(
            "Since ${gamma}$ was chosen after seeing the margins, this must hold for every ${gamma}$ and ${M}$ at "
            "once. $Yg$ takes ${M} + 1$ values, so only ${M} + 1$ thresholds differ. Give each an equal share of "
            "${delta}/({M}({M} + 1))$; together they spend",
            "∑_({M} = 1)^∞ ({M} + 1) {delta}/({M}({M} + 1)^2) = {delta}.",
        )
    spent = "{delta}/({M}({M} + 1)^2)" if shares_delta else "{delta}"
    yield words.step(
        "Set the right side of the inequality equal to $" + spent + "$, and solve for ${deviation}$:",
        "{term}.",
        term=term,
    )


def _conditions(words: Wording, bound: VCMarginBound) -> Iterator[Block]:
    if bound.vc_dimension.is_number and bound.n.is_number:
        first = "Both conditions hold: ${dimension} < {twice}$, and"
    else:
        first = "Past ${V} = 2{n}$ this formula means nothing, so ${V} < 2{n}$ is a hypothesis. Under it,"
    yield words.step(first + " ${n}{deviation}^2 > 32 ln 8 > 2$.", dimension=bound.vc_dimension, twice=2 * bound.n)


def _approximation(words: Wording, term: object) -> Iterator[Block]:
    yield Heading("Approximation by a finite vote")
    yield words.step(
        "Draw ${M}$ rules independently, with the weights of $f$ as their probabilities, and let $g$ be their average. "
        "At each point $x$, $g(x)$ is an average of ${M}$ independent values in $[−1, 1]$ with mean $f(x)$, so by "
        "Hoeffding's inequality",
        "P(|g(x) − f(x)| ≥ {gamma}/4) ≤ 2 exp(−({M}{gamma}^2)/32).",
    )
    yield words.step("This is paid twice, once on the population and once on the sample:", "{term}.", term=term)


def _best_vote_length(words: Wording, bound: VCMarginBound) -> Iterator[Block]:
    yield Heading("The best vote length")
    best = int(bound.M)
    choice = (
        "Of all multiples ${gamma}$ of $0.001$, each with its margin error and its best vote length, "
        "${gamma} = {chosen}$ gives the least total."
        if bound.shares_delta
        else "The choice costs nothing, because it does not depend on the sample."
    )
    yield words.step(
        "A longer vote lowers ${approximation}$ and raises ${deviation}$. Their sum may have several local minima, so "
        "all lengths with ${V} < 2{n}$, from $1$ to ${longest}$, are searched, and interval arithmetic rules out all "
        "but ${M} = {best}$. " + choice,
        longest=bound.longest_vote,
        best=best,
        chosen=bound.gamma,
    )
    lengths = sorted({M for M in (best // 4, best // 2, best, 2 * best, 4 * best) if 1 <= M <= bound.longest_vote})
    others = [bound.with_vote_length(M) for M in lengths]
    rows = [
        [other.M, other.vc_dimension]
        + [decimal(term) for term in (other.deviation, other.approximation, other.deviation + other.approximation)]
        for other in others
    ]
    terms = map(words.maths, ("{deviation}", "{approximation}", "{deviation} + {approximation}"))
    yield Table(["vote length", "VC dimension", *terms], rows)


def _from_votes_to_the_guarantee(words: Wording, error: object) -> Iterator[Block]:
    yield Heading("The guarantee")
    yield words.step(
        "Where $|g − f| < {gamma}/4$, $yf ≤ 0$ implies $yg ≤ {gamma}/4$, which implies $yf ≤ {gamma}$. So pass from "
        "$f$ to $g$, from the population to the sample, and back to $f$, averaging over the draw of $g$:",
        "{error} ≤ E_g[P(Yg ≤ {gamma}/4)] + {approximation}/2 ≤ E_g[P_{n}(Yg ≤ {gamma}/4)] + {deviation} + "
        "{approximation}/2 ≤ P_{n}(Yf ≤ {gamma}) + {deviation} + {approximation}.",
        error=error,
    )


def _conclusion(words: Wording, bound: VCMarginBound) -> Iterator[Block]:
    terms = {
        "deviation": words.substituted(_DEVIATION, **_known_dimension(bound)),
        "approximation": words.substituted(_APPROXIMATION),
    }
    yield from guarantee(words, bound, terms, of_votes=True)
    if bound.vacuous is True:
        # The remark is an extra, so a search that is past its limits only leaves it out.
        with suppress(Unsupported):
            yield from _what_would_do(words, bound)


def _what_would_do(words: Wording, bound: VCMarginBound) -> Iterator[Block]:
    """The sample at which a vacuous bound would say something."""
    if not bound.margin_errors:
        if bound.sample_needed.is_finite:
            yield words.step(
                "With the best vote length for each ${n}$, it first falls below $1$ at ${n} = {needed}$.",
                needed=bound.sample_needed,
            )
        return
    if is_vacuous_between_margins(int(bound.n), int(bound.d), bound.delta, dict(bound.margin_errors)):
        yield words.step("For this sample it is vacuous at every ${gamma}$ and every ${M}$.")
    else:
        yield words.step("For this sample it is vacuous at every multiple ${gamma}$ of $0.001$ and every ${M}$.")
    if bound.sample_needed.is_finite:
        yield words.step(
            "If a larger sample had the same distribution of margins, the least total would first fall below $1$ at "
            "${n} = {needed}$.",
            needed=bound.sample_needed,
        )
    else:
        yield words.step("No margin exceeds $0.001$, so at those multiples a larger sample of this kind is no help.")


def least_sample(target: Expr, enough: VCMarginBound, short: VCMarginBound | None) -> Iterator[Block]:
    """`enough` is the best bound at the least n, and `short` the best at n − 1, if any vote length is allowed there."""
    words = Wording(d=enough.d, gamma=enough.gamma, delta=enough.delta)
    yield words.step(
        "For a sample of ${n}$ points, rules of VC dimension ${d}$, margin ${gamma}$ and failure probability "
        "${delta}$, the VC margin bound is the margin error plus",
        "{deviation} + {approximation} = {first} + {second},",
        first=words.general(_DEVIATION),
        second=words.general(_APPROXIMATION),
    )
    yield words.step("for any vote length ${M}$ with ${V} = {dimension} < 2{n}$.", dimension=words.general(_DIMENSION))
    yield from words.given_values()
    yield words.step(
        "Each ${deviation}$ falls as ${n}$ grows, and more vote lengths are allowed, so the best total falls too. With "
        "margin error ${error}$, it is enough to find where that total passes below ${target}$:",
        error=enough.margin_error,
        target=target,
    )
    bounds = [enough] if short is None else [short, enough]
    rows = [[bound.n, bound.M, decimal(bound.total, target)] for bound in bounds]
    yield Table([words.maths("{n}"), "best vote length", "total"], rows)
    smaller = (
        "No smaller sample allows any vote length."
        if short is None
        else "Interval arithmetic proves on which side each total lies."
    )
    yield words.step(smaller + " The least sample size is", "{n} = {least}.", least=enough.n)
