"""What a bound returns, and what it guarantees. Its terms are built on first use."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar

from flint import ctx
from sympy import Add, Expr, Ge, Integer, S
from sympy.logic.boolalg import Boolean

from marginsym.bounds import vc_margin_terms
from marginsym.bounds.hypotheses import require_numbers
from marginsym.bounds.search import PenaltyCurve, Setting, least_sample
from marginsym.bounds.vc_margin_terms import EXACT
from marginsym.bounds.wording import Wording, decimal, decimal_text, with_decimal
from marginsym.errors import InvalidInput, brief
from marginsym.exact.balls.enclose import BITS, enclose
from marginsym.exact.signs.sign import compare
from marginsym.limits import DEFAULT_SECONDS, guarded
from marginsym.steps import Block, Evaluated, Maths, Typeset, joined, maths, step


@dataclass(frozen=True, repr=False)
class Bound(Typeset):
    """A sum of terms, none of them negative, that bounds a probability wherever `conditions` holds."""

    conditions: Boolean = field(kw_only=True, compare=False)

    _shown: ClassVar[tuple[str, ...]]

    @property
    def terms(self) -> dict[str, Expr]:
        """The terms of the total, by name."""
        raise NotImplementedError

    @property
    def bounded(self) -> Maths:
        """The probability that is at most the total."""
        return maths("P(Yf(X) ≤ 0)")

    @cached_property
    def total(self) -> Expr:
        return Add(*self.terms.values())

    @cached_property
    def vacuous(self) -> bool | Boolean:
        """Whether the total is at least 1. With symbols, the SymPy condition that says when it is."""
        return guarded(self._is_vacuous)

    def _is_vacuous(self) -> bool | Boolean:
        if self.total.is_number:
            return compare(self.total, S.One) >= 0
        known = Add(*(term for term in self.terms.values() if term.is_number))
        return S.true if compare(known, S.One) >= 0 else Ge(self.total, 1, evaluate=False)

    def __repr__(self) -> str:
        parts = [f"{name}={brief(getattr(self, name), 40)}" for name in self._shown]
        if self.total.is_number:
            parts.append(f"total≈{decimal_text(self.total)}")
        if self.vacuous is True:
            parts.append(self._vacuous_remark())
        return f"{type(self).__name__}({', '.join(parts)})"

    def _vacuous_remark(self) -> str:
        return "vacuous"

    def _as_maths(self) -> Maths:
        inequality = maths("{bounded} ≤ {total}", bounded=self.bounded, total=self._written_total())
        if self.vacuous is not True:
            return inequality
        return maths(f'{{inequality}}  "({self._vacuous_remark()})"', inequality=inequality)

    def _written_total(self) -> object:
        return Evaluated(self.total)


def guarantee(words: Wording, bound: Bound, terms: Mapping[str, Maths], of_votes: bool) -> Iterator[Block]:
    """The conclusion. `terms` has the formula of each term but the first, which the sample gives."""
    first = next(iter(bound.terms.values()))
    start = [] if first == 0 else [first]
    letters = [words.letters[name] for name in terms]
    named = joined(" + ", [*start, *letters])
    if bound.total.is_number:
        parts = [decimal(term) for term in bound.terms.values() if term != 0]
        right = with_decimal(joined(" ≈ ", [named, joined(" + ", parts)]) if parts[1:] else named, bound.total)
    else:
        right = joined(" = ", [named, joined(" + ", [*start, *terms.values()])])
    classifier, event = ("convex vote $f$", "Yf ≤ {gamma}") if of_votes else ("rule $h$", "h(X) ≠ Y")
    on_sample = words.maths(f"P_{{n}}({event})")
    yield step(
        f"So, with probability at least ${{confidence}}$ over the sample, every {classifier} at once has",
        "{bounded} ≤ {general}.",
        confidence=1 - words.values.get("delta", words.letters["delta"]),
        bounded=bound.bounded,
        general=joined(" + ", [on_sample, *letters]),
    )
    yield step(
        f"If ${{on_sample}} {'=' if first == 0 else '≤'} {{first}}$, its chance of error on a new point is therefore",
        "{bounded} ≤ {right}.",
        on_sample=on_sample,
        first=first,
        bounded=bound.bounded,
        right=right,
    )
    yield from remark_if_vacuous(bound)


def remark_if_vacuous(bound: Bound) -> Iterator[Block]:
    if bound.vacuous is True or bound.vacuous is S.true:
        yield step("This bound is vacuous: it is at least $1$, and no probability exceeds $1$ anyway.")
    elif not bound.total.is_number:
        yield step("The bound says something only where its right side is below $1$; elsewhere it is vacuous.")


@dataclass(frozen=True, repr=False)
class VCMarginBound(Bound):
    """P(Yf(X) ≤ 0) ≤ margin_error + deviation + approximation.

    `shares_delta` says that gamma came from the sample. If gamma and M are the best for that sample, `margin_errors`
    has each gamma that was tried, with its margin error.
    """

    n: Expr
    d: Expr
    gamma: Expr
    delta: Expr
    M: Expr
    margin_error: Expr
    vc_dimension: Expr
    shares_delta: bool = False
    margin_errors: tuple[tuple[Expr, Expr], ...] = field(default=(), compare=False)

    _shown = ("n", "d", "gamma", "delta", "M")

    @cached_property
    def deviation(self) -> Expr:
        delta = vc_margin_terms.share_of_delta(self.delta, self.M) if self.shares_delta else self.delta
        return vc_margin_terms.deviation(EXACT, self.n, self.vc_dimension, delta)

    @cached_property
    def approximation(self) -> Expr:
        return vc_margin_terms.approximation(EXACT, self.gamma, self.M)

    @property
    def terms(self) -> dict[str, Expr]:
        return {"margin_error": self.margin_error, "deviation": self.deviation, "approximation": self.approximation}

    @cached_property
    def longest_vote(self) -> int:
        """The largest M with V < 2n."""
        return guarded(self._setting.longest_vote)

    @cached_property
    def sample_needed(self) -> Expr:
        """The least n at which the total, with the same margins and the best M, is below 1. `oo` if there is none.

        If gamma was chosen from the margins, it is chosen again for each n.
        """
        errors = dict(self.margin_errors) or {self.gamma: self.margin_error}
        require_numbers("the least n has no formula", "give numbers", self.d, self.delta, self.gamma, self.margin_error)

        def search() -> Expr:
            if compare(next(iter(errors.values())), S.One) >= 0:
                return S.Infinity
            return Integer(least_sample(S.One, int(self.d), self.delta, errors, self.shares_delta))

        return guarded(search, DEFAULT_SECONDS)

    def _vacuous_remark(self) -> str:
        if not self.margin_errors:
            return "vacuous"
        remedy = f"n = {self.sample_needed}" if self.sample_needed.is_finite else "no n"
        return f"vacuous at every γ tried; with such margins, {remedy} would do"

    def with_vote_length(self, M: int) -> VCMarginBound:
        """The same bound, had the vote length been `M`."""
        length = Integer(self._admitted(M))
        dimension = vc_margin_terms.exact_vote_dimension(self.d, length)
        return replace(self, M=length, vc_dimension=dimension, margin_errors=())

    def decimals_at(self, M: int) -> dict[str, float]:
        """The terms as floats, had the vote length been `M`. It is quick, for plots."""

        def decimals() -> list[float]:
            with ctx.workprec(BITS):
                point = PenaltyCurve(self._setting).at(self._admitted(M))
                return [float(ball) for ball in (enclose(self.margin_error), point.deviation, point.approximation)]

        return dict(zip(self.terms, guarded(decimals), strict=True))

    def plot(self) -> Any:
        """A matplotlib figure of the terms against the vote length. It needs the extra `plot`.

        >>> from marginsym import vc_margin_bound
        >>> vc_margin_bound(10**8, 1, 0.5, 0.05).plot().axes[0].get_xlabel()
        'vote length $M$'
        """
        from marginsym.plots.bounds import bound_picture

        return guarded(lambda: bound_picture(self))

    def _admitted(self, M: int) -> int:
        if not (isinstance(M, Integral) and 1 <= M <= self.longest_vote):
            raise InvalidInput(f"M must be a whole number from 1 to {brief(self.longest_vote)}, but it is {brief(M)}")
        return int(M)

    @cached_property
    def _setting(self) -> Setting:
        return Setting.of(self.n, self.d, self.gamma, self.delta, self.shares_delta)
