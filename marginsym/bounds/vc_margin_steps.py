"""The derivation of the VC margin bound, in the order of its proof."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from sympy import Expr, S

from marginsym.bounds import wording
from marginsym.bounds.decimals import decimal
from marginsym.bounds.results import VCMarginBound
from marginsym.bounds.search import least_sample
from marginsym.bounds.wording import LETTERS, substituted, worked_out
from marginsym.errors import Unsupported
from marginsym.exact.signs.sign import compare
from marginsym.steps import Block, Heading, Step, Table, maths, step

DIMENSION = "⌈4{d}{M} log_2(2e{M})⌉"
DEVIATION = "√(32/{n} · [{V} ln((2e{n})/{V}) + ln({eight_over_delta})])"
SHARED_DEVIATION = DEVIATION.replace("{eight_over_delta}", "(8{M}({M} + 1)^2)/{delta}")
APPROXIMATION = "4 exp(−({M}{gamma}^2)/32)"


def _say(text: str, display: str = "", /, **values: object) -> Step:
    return step(text, display, **{**LETTERS, **values})


def _given(bound: VCMarginBound) -> dict[str, object]:
    return {"n": bound.n, "d": bound.d, "gamma": bound.gamma, "delta": bound.delta, "M": bound.M}


def _given_with_dimension(bound: VCMarginBound) -> dict[str, object]:
    return {**_given(bound), "V": bound.vc_dimension if bound.vc_dimension.is_number else LETTERS["V"]}


def _terms(bound: VCMarginBound) -> tuple[object, object, object]:
    """V, ε and A, each as formula, substitution and value."""
    given = _given_with_dimension(bound)
    return (
        worked_out(LETTERS["V"], DIMENSION, given, bound.vc_dimension),
        worked_out(maths("ε"), SHARED_DEVIATION if bound.shares_delta else DEVIATION, given, bound.deviation),
        worked_out(maths("A"), APPROXIMATION, given, bound.approximation, bound.approximation),
    )


def summary(bound: VCMarginBound, is_best: bool) -> Iterator[Block]:
    """The terms and the guarantee, without the proof."""
    dimension, deviation, approximation = _terms(bound)
    best = ", at the vote length ${M}$ that makes it least," if is_best else ""
    yield _say(
        f"The VC margin bound{best} holds for convex votes $f$ of rules from a class of VC dimension $d$. "
        "Its first term is the margin error $P_n(Yf ≤ γ)$, the share of training margins that are at most $γ$."
    )
    yield from wording.given_values(_given(bound))
    yield _say("Equal-weight votes of ${M}$ rules have VC dimension at most", "{term}.", term=dimension)
    yield _say("Their uniform deviation on $n$ points is at most", "{term}.", term=deviation)
    yield _say("To approximate $f$ by such a vote costs", "{term}.", term=approximation)
    yield from _conclusion(bound)


def derivation(bound: VCMarginBound, is_best: bool) -> Iterator[Block]:
    dimension, deviation, approximation = _terms(bound)
    yield _say(
        f"{wording.SETTING} {wording.VOTE} We bound the chance of that by way of equal-weight votes of ${{M}}$ rules, "
        "which are few enough to count. Take a margin $0 < γ ≤ 1$, a failure probability $0 < δ < 1$ and a whole vote "
        "length ${M} ≥ 1$" + ", which is chosen further on to make the bound least" * is_best + "."
    )
    yield from wording.given_values(_given(bound))
    yield from _counting_votes(dimension)
    yield from _uniform_convergence(bound, deviation)
    yield from _approximation(approximation)
    if is_best:
        yield from _best_vote_length(bound)
    yield from _guarantee(bound)


def _counting_votes(term: object) -> Iterator[Block]:
    yield Heading("Counting votes")
    yield _say(
        "By Sauer's lemma, $H$ labels $m ≥ d$ points in at most $(em/d)^d$ ways. An equal-weight vote $g$ of ${M}$ "
        "rules is fixed on those points by the labels of its ${M}$ members, so such votes cut them in at most "
        "$(em/d)^(d{M})$ ways. That is below $2^m$ from $m = {V}$ on, so no such set of points is shattered, and the "
        "VC dimension of these votes is at most",
        "{term}.",
        term=term,
    )


def _uniform_convergence(bound: VCMarginBound, term: object) -> Iterator[Block]:
    yield Heading("Uniform convergence")
    yield _say(
        "Each such vote $g$ gives an event $Yg ≤ γ/4$, and the Vapnik–Chervonenkis inequality holds for these events. "
        "If ${V} < 2n$ and $nε^2 ≥ 2$, then",
        "P(sup_g |P(Yg ≤ γ/4) − P_n(Yg ≤ γ/4)| > ε) ≤ 8 ((2en)/{V})^{V} exp(−(nε^2)/32).",
    )
    spent = "δ/({M}({M} + 1)^2)" if bound.shares_delta else "δ"
    if bound.shares_delta:
        yield _say(
            "Since $γ$ was chosen after seeing the margins, this must hold for every $γ$ and ${M}$ at once. $Yg$ takes "
            "${M} + 1$ values, so only ${M} + 1$ thresholds differ. Give each an equal share of $δ/({M}({M} + 1))$; "
            "together they spend",
            "∑_({M} = 1)^∞ ({M} + 1) δ/({M}({M} + 1)^2) = δ.",
        )
    yield _say(f"Set the right side of the inequality equal to ${spent}$, and solve for $ε$:", "{term}.", term=term)
    if bound.vc_dimension.is_number and bound.n.is_number:
        first, values = (
            "Both conditions hold: ${size} < {twice}$, and",
            {"size": bound.vc_dimension, "twice": 2 * bound.n},
        )
    else:
        first, values = "Past ${V} = 2n$ this formula means nothing, so ${V} < 2n$ is a hypothesis. Under it,", {}
    yield _say(first + " $nε^2 > 32 ln 8 > 2$.", **values)


def _approximation(term: object) -> Iterator[Block]:
    yield Heading("Approximation by a finite vote")
    yield _say(
        "Draw ${M}$ rules independently, with the weights of $f$ as their probabilities, and let $g$ be their average. "
        "At each point $x$, $g(x)$ is an average of ${M}$ independent values in $[−1, 1]$ with mean $f(x)$, so by "
        "Hoeffding's inequality",
        "P(|g(x) − f(x)| ≥ γ/4) ≤ 2 exp(−({M}γ^2)/32).",
    )
    yield _say("This is paid twice, once on the population and once on the sample:", "{term}.", term=term)


def _best_vote_length(bound: VCMarginBound) -> Iterator[Block]:
    yield Heading("The best vote length")
    best = int(bound.M)
    choice = (
        "Of all multiples $γ$ of $0.001$, each with its margin error and its best vote length, $γ = {chosen}$ gives "
        "the least total."
        if bound.shares_delta
        else "The choice costs nothing, because it does not depend on the sample."
    )
    yield _say(
        "A longer vote lowers $A$ and raises $ε$. Their sum may have several local minima, so all lengths with "
        "${V} < 2n$, from $1$ to ${longest}$, are searched, and interval arithmetic rules out all but ${M} = {best}$. "
        + choice,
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
    yield Table(["vote length", "VC dimension", "$ε$", "$A$", "$ε + A$"], rows)


def _guarantee(bound: VCMarginBound) -> Iterator[Block]:
    yield Heading("The guarantee")
    yield _say(
        "Where $|g − f| < γ/4$, $yf ≤ 0$ implies $yg ≤ γ/4$, which implies $yf ≤ γ$. So pass from $f$ to $g$, from the "
        "population to the sample, and back to $f$, averaging over the draw of $g$:",
        "{error} ≤ E_g[P(Yg ≤ γ/4)] + A/2 ≤ E_g[P_n(Yg ≤ γ/4)] + ε + A/2 ≤ P_n(Yf ≤ γ) + ε + A.",
        error=bound.bounded,
    )
    yield from _conclusion(bound)


def _conclusion(bound: VCMarginBound) -> Iterator[Block]:
    given = _given_with_dimension(bound)
    terms = {"ε": substituted(DEVIATION, given), "A": substituted(APPROXIMATION, given)}
    yield from wording.guarantee(bound, bound.delta, terms)
    if bound.vacuous is True and not bound.shares_delta and compare(bound.margin_error, S.One) < 0:
        # The remark is an extra, so a search that is past its limits only leaves it out.
        with suppress(Unsupported):
            size = least_sample(1 - bound.margin_error, int(bound.d), bound.gamma, bound.delta)
            yield step("With the best vote length for each $n$, it first falls below $1$ at $n = {size}$.", size=size)


def sample_size(target: Expr, enough: VCMarginBound, short: VCMarginBound | None) -> Iterator[Block]:
    """`enough` is the best bound at the least n, and `short` the best at n − 1, if any vote length is allowed there."""
    yield _say(
        "For a sample of $n$ points, rules of VC dimension $d$, margin $γ$ and failure probability $δ$, the VC margin "
        "bound is the margin error plus",
        "ε + A = {deviation} + {approximation},",
        deviation=substituted(DEVIATION, {}),
        approximation=substituted(APPROXIMATION, {}),
    )
    yield _say("for any vote length ${M}$ with ${V} = {dimension} < 2n$.", dimension=substituted(DIMENSION, {}))
    yield from wording.given_values({"d": enough.d, "gamma": enough.gamma, "delta": enough.delta})
    yield _say(
        "Each $ε$ falls as $n$ grows, and more vote lengths are allowed, so the best total falls too. With margin "
        "error ${error}$, it is enough to find where that total passes below ${target}$:",
        error=enough.margin_error,
        target=target,
    )
    bounds = [enough] if short is None else [short, enough]
    rows = [[bound.n, bound.M, decimal(bound.total, target)] for bound in bounds]
    yield Table(["$n$", "best vote length", "total"], rows)
    smaller = (
        "No smaller sample allows any vote length."
        if short is None
        else "Interval arithmetic proves on which side each total lies."
    )
    yield _say(smaller + " The least sample size is", "n = {size}.", size=enough.n)
