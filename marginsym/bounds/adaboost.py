"""The bound on the margin error of AdaBoost, from the errors of its rounds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from flint import arb
from sympy import Expr, Integer, Mul, Pow, S, Symbol, UnevaluatedExpr

from marginsym.bounds import wording
from marginsym.bounds.decimals import decimal, equals_decimal
from marginsym.bounds.hypotheses import CLOSED, Hypotheses, UnitRange, listed
from marginsym.bounds.results import Bound
from marginsym.bounds.wording import TEXTBOOK
from marginsym.errors import Unsupported
from marginsym.exact.enclose import enclose
from marginsym.steps import Block, Maths, Table, Worked, explainable, joined, maths, step

MAX_DISTINCT_ERRORS = 10_000

_BETTER_THAN_CHANCE = UnitRange(has_zero=False, has_top=False, top=S.Half)
_FACTOR = "2 √({error}^(1 − {gamma}) (1 − {error})^(1 + {gamma}))"
_MOST_BITS_MULTIPLIED_OUT = 3000
_MOST_ROUNDS_WRITTEN_OUT = 3
_MOST_ROWS = 12


class Held(UnevaluatedExpr):
    """A number whose powers SymPy leaves as they are. It would spell out (3/7)^0.1234567 with millions of digits."""

    is_positive = True
    is_commutative = True

    def _eval_evalf(self, prec: int) -> Expr:
        return self.args[0]._evalf(prec)

    def enclosure(self, at: Mapping[Symbol, arb]) -> arb:
        return enclose(self.args[0], at)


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
        return wording.MARGIN_ERROR


def _product(rounds: Mapping[Expr, int], gamma: Expr) -> Expr:
    """The product of the factors of so many rounds with each error."""
    low, high = (1 - gamma) / 2, (1 + gamma) / 2
    powers = [(Integer(2), Integer(sum(rounds.values())))]
    for error, times in rounds.items():
        powers += [(error, times * low), (1 - error, times * high)]
    bits = sum(times * error.q.bit_length() for error, times in rounds.items() if error.is_Rational)
    if bits * low.as_coeff_Add()[0].q <= _MOST_BITS_MULTIPLIED_OUT:
        return Mul(*(base**exponent for base, exponent in powers))
    return Mul(*(Pow(Held(base) if base.is_Rational else base, exponent) for base, exponent in powers))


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


def _steps(bound: AdaBoostMarginBound) -> Iterator[Block]:
    general = maths(_FACTOR, error=maths("e_j"), gamma=maths("γ"))
    yield step(
        "In round $j$ of $T$, AdaBoost finds a rule $h_j$ with weighted error $0 < e_j < ½$. It gives the rule the weight "
        "$w_j$, and divides the new weights of the sample by $Z_j$, so that they sum to $1$:",
        "w_j = ½ ln((1 − e_j)/e_j),  Z_j = 2 √(e_j (1 − e_j)).",
    )
    yield step(
        "Let $W = ∑_j w_j$, let $f = (1/W) ∑_j w_j h_j$ be the final vote, and let $P_n$ be the share of the training "
        "points that lie in an event. Where $yf(x) ≤ γ$, $exp(γW − W yf(x)) ≥ 1$. The training mean of $exp(−W yf(x))$ "
        f"is the product of the $Z_j$, so ({TEXTBOOK}, Theorem 7.7)",
        "P_n(Yf ≤ γ) ≤ exp(γW) ∏_(j = 1)^T Z_j = ∏_(j = 1)^T {general}.",
        general=general,
    )
    here = {"rounds": bound.rounds, "gamma": bound.gamma}
    if bound.rounds <= _MOST_ROUNDS_WRITTEN_OUT or not bound.total.is_number:
        factors = [maths(_FACTOR, error=error, gamma=bound.gamma) for error in bound.errors]
        right = maths("{product} {value}", product=joined(" · ", factors), value=equals_decimal(bound.total))
        yield step("With $T = {rounds}$ and the given errors,", "P_n(Yf ≤ {gamma}) ≤ {right}.", right=right, **here)
    else:
        first = "" if bound.rounds <= _MOST_ROWS else f"first {_MOST_ROWS} "
        yield step(f"With $T = {{rounds}}$ and $γ = {{gamma}}$, the {first}factors are these.", **here)
        shown = enumerate(bound.errors[:_MOST_ROWS], start=1)
        rows = [[number, error, decimal(_product({error: 1}, bound.gamma))] for number, error in shown]
        yield Table(["round $j$", "error $e_j$", "factor"], rows)
        yield step(
            "Over all rounds,",
            "P_n(Yf ≤ {gamma}) ≤ ∏_(j = 1)^{rounds} {general} {value}.",
            general=general,
            value=equals_decimal(bound.total),
            **here,
        )
    yield step("This bounds the margin error on the training sample, and not the error on new points.")
    yield from wording.remark_if_vacuous(bound)
