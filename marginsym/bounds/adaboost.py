"""The bound on the margin error of AdaBoost, from the errors of its rounds."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from sympy import Expr, Mul, S

from marginsym.answering import explainable
from marginsym.bounds import wording
from marginsym.bounds.decimals import decimal, with_decimal
from marginsym.bounds.held import held_product
from marginsym.bounds.hypotheses import CLOSED, Hypotheses, UnitRange, listed
from marginsym.bounds.results import Bound
from marginsym.bounds.wording import TEXTBOOK
from marginsym.errors import Unsupported
from marginsym.steps import Block, Maths, Table, Worked, joined, maths, step

MAX_DISTINCT_ERRORS = 20_000

_BETTER_THAN_CHANCE = UnitRange(has_zero=False, has_top=False, top=S.Half)
_FACTOR = maths("2 √(e_j^(1 − γ) (1 − e_j)^(1 + γ))")
_MOST_BITS_MULTIPLIED_OUT = 3000
_LARGEST_DENOMINATOR_MULTIPLIED_OUT = 10**6
_MOST_ROUNDS_WRITTEN_OUT = 3
_MOST_ROWS = 12


@dataclass(frozen=True, repr=False)
class AdaBoostMarginBound(Bound):
    """P_n(Yf ≤ γ) ≤ the product of `factors`, one for each round."""

    errors: tuple[Expr, ...]
    gamma: Expr

    _shown = ("rounds", "gamma")

    @property
    def rounds(self) -> int:
        return len(self.errors)

    @cached_property
    def factors(self) -> tuple[Expr, ...]:
        distinct = {error: _product({error: 1}, self.gamma) for error in set(self.errors)}
        return tuple(distinct[error] for error in self.errors)

    @cached_property
    def terms(self) -> dict[str, Expr]:
        return {"product": _product(Counter(self.errors), self.gamma)}

    @property
    def bounded(self) -> Maths:
        return maths("P_n(Yf ≤ {gamma})", gamma=self.gamma)

    def _written_total(self) -> object:
        if self.rounds <= _MOST_ROUNDS_WRITTEN_OUT:
            product = joined(" · ", [_written_factor(error, self.gamma) for error in self.errors])
        else:
            product = maths("∏_(j = 1)^{rounds} {factor}", rounds=self.rounds, factor=_FACTOR)
        return with_decimal(product, self.total)


def _product(rounds: Mapping[Expr, int], gamma: Expr) -> Expr:
    """The product of the factors of so many rounds with each error."""
    low, high = (1 - gamma) / 2, (1 + gamma) / 2
    rational = {error: times for error, times in rounds.items() if error.is_Rational}
    bits = sum(times * error.q.bit_length() for error, times in rational.items())
    is_long = any(error.q > _LARGEST_DENOMINATOR_MULTIPLIED_OUT for error in rational)
    held = rational if is_long or bits * low.as_coeff_Add()[0].q > _MOST_BITS_MULTIPLIED_OUT else {}
    factors = [
        2**times * error ** (times * low) * (1 - error) ** (times * high)
        for error, times in rounds.items()
        if error not in held
    ]
    equally_frequent = defaultdict(list)
    for error, times in held.items():
        equally_frequent[times].append(error)
    # The exponents of a round sum to 1, so its 2 can go into the bases. That keeps them from underflowing as floats.
    for times, errors in equally_frequent.items():
        factors.append(held_product([2 * error for error in errors]) ** (times * low))
        factors.append(held_product([2 - 2 * error for error in errors]) ** (times * high))
    return Mul(*factors)


@explainable
def adaboost_margin_bound(errors: object, gamma: object) -> Worked[AdaBoostMarginBound]:
    """A bound on the share of training margins at most `gamma`, after rounds of AdaBoost with these weighted `errors`.

    At `gamma` = 0 it bounds the training error.

    >>> adaboost_margin_bound([1/4, 1/4], gamma=0).total
    3/4
    """
    hypotheses = Hypotheses()
    margin = hypotheses.within(gamma, "gamma", CLOSED)
    entries = listed(errors, "errors")
    read: dict[tuple[type, object], Expr] = {}
    for number, entry in enumerate(entries, start=1):
        if (type(entry), entry) not in read:
            read[type(entry), entry] = hypotheses.within(entry, f"the error of round {number}", _BETTER_THAN_CHANCE)
            if len(read) > MAX_DISTINCT_ERRORS:
                raise Unsupported(
                    f"the limit is {MAX_DISTINCT_ERRORS} distinct errors; multiply the bounds of shorter runs"
                )
    exact_errors = tuple(read[type(entry), entry] for entry in entries)
    bound = AdaBoostMarginBound(exact_errors, margin, conditions=hypotheses.conditions)
    return Worked(bound, lambda: _steps(bound))


def _written_factor(error: Expr, gamma: Expr) -> Maths:
    return maths("2 √({wrong}^{less} {right}^{more})", wrong=error, right=1 - error, less=1 - gamma, more=1 + gamma)


def _steps(bound: AdaBoostMarginBound) -> Iterator[Block]:
    yield step(
        "In round $j$ of $T$, AdaBoost finds a rule $h_j$ with weighted error $0 < e_j < ½$. It gives the rule the "
        "weight $w_j$, and divides the new weights of the sample by $Z_j$, so that they sum to $1$:",
        "w_j = ½ ln((1 − e_j)/e_j),  Z_j = 2 √(e_j (1 − e_j)).",
    )
    yield step(
        "Let $W = ∑_j w_j$, let $f = (1/W) ∑_j w_j h_j$ be the final vote, and let $P_n$ be the share of the training "
        "points that lie in an event. If $yf(x) ≤ γ$, then $exp(γW − W yf(x)) ≥ 1$. The training mean of "
        f"$exp(−W yf(x))$ is the product of the $Z_j$, so ({TEXTBOOK}, Theorem 7.7)",
        "P_n(Yf ≤ γ) ≤ exp(γW) ∏_(j = 1)^T Z_j = ∏_(j = 1)^T {general}.",
        general=_FACTOR,
    )
    here = {"rounds": bound.rounds, "gamma": bound.gamma}
    if bound.rounds <= _MOST_ROUNDS_WRITTEN_OUT:
        opening = "With $T = {rounds}$, $γ = {gamma}$ and the given errors,"
    else:
        first = "" if bound.rounds <= _MOST_ROWS else f"first {_MOST_ROWS} "
        yield step(f"With $T = {{rounds}}$ and $γ = {{gamma}}$, the {first}factors are these.", **here)
        rows = []
        for number, error in enumerate(bound.errors[:_MOST_ROWS], start=1):
            factor = _product({error: 1}, bound.gamma)
            rows.append(
                [number, decimal(error), decimal(factor) if factor.is_number else _written_factor(error, bound.gamma)]
            )
        yield Table(["round $j$", "error $e_j$", "factor"], rows)
        opening = "Over all rounds,"
    yield step(opening, "{bounded} ≤ {right}.", bounded=bound.bounded, right=bound._written_total(), **here)
    yield step("This bounds the margin error on the training sample, and not the error on new points.")
    yield from wording.remark_if_vacuous(bound)
