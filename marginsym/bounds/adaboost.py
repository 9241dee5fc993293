"""The bound on the margin error of AdaBoost, from the errors of its rounds."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Number

from sympy import Expr, Mul, Pow, S, exp

from marginsym.answering import explainable
from marginsym.bounds.held import held_product
from marginsym.bounds.hypotheses import CLOSED, Hypotheses, UnitRange, number_list
from marginsym.bounds.results import Bound, remark_if_vacuous
from marginsym.bounds.wording import TEXTBOOK, Wording, decimal, with_decimal
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.large import HugePower
from marginsym.exact.calculus import size
from marginsym.exact.forms.portable import as_written, portable
from marginsym.limits import guarded
from marginsym.steps import Block, Evaluated, Letter, Maths, Table, Worked, joined, maths, step

# So many take about a second to read and to multiply.
MAX_DISTINCT_ERRORS = 20_000

# The weight of a round's rule in the final vote. A bare α in the markup is Tsybakov's exponent.
VOTE_WEIGHT = Letter("α", "vote weight")

_BETTER_THAN_CHANCE = UnitRange(has_zero=False, has_top=False, top=S.Half)
_FACTOR = "2 √(e_j^(1 − {gamma}) (1 − e_j)^(1 + {gamma}))"
# Past these, SymPy is slow to take a root of a product of fractions, since it looks for their prime factors.
_MOST_BITS_MULTIPLIED_OUT = 3000
_LARGEST_DENOMINATOR_MULTIPLIED_OUT = 10**6
# So many factors fit on a line, and so many rows in a short table.
_MOST_ROUNDS_WRITTEN_OUT = 3
_MOST_ROWS = 12


@dataclass(frozen=True, repr=False)
class AdaBoostMarginBound(Bound):
    """P_n(Yf ≤ γ) ≤ the product of `factors`, one for each of the `errors`.

    If every round has the same error, that is listed once, and `repeats` is the number of rounds.
    """

    errors: tuple[Expr, ...]
    gamma: Expr
    repeats: Expr | None = None

    _shown = ("rounds", "gamma")

    @property
    def rounds(self) -> int | Expr:
        return len(self.errors) if self.repeats is None else self.repeats

    @cached_property
    def factors(self) -> tuple[Expr, ...]:
        distinct = {error: _product({error: 1}, self.gamma) for error in set(self.errors)}
        return tuple(distinct[error] for error in self.errors)

    @cached_property
    def terms(self) -> dict[str, Expr]:
        if self.repeats is None:
            return {"product": _product(Counter(self.errors), self.gamma)}
        return {"product": guarded(lambda: portable(_power_of_a_factor(self.errors[0], self.gamma, self.repeats)))}

    @property
    def bounded(self) -> Maths:
        return Wording().maths("P_{n}(Yf ≤ {level})", level=self.gamma)

    def _written_total(self) -> object:
        if self.repeats is not None:
            factor = _written_factor(self.errors[0], self.gamma)
            product = maths("[{factor}]^{rounds}", factor=factor, rounds=self.repeats)
            if not self.total.is_number:
                return maths("{product} = {total}", product=product, total=as_written(self.total))
        elif self.rounds <= _MOST_ROUNDS_WRITTEN_OUT:
            product = joined(" · ", [_written_factor(error, self.gamma) for error in self.errors])
        else:
            product = Wording(gamma=self.gamma).maths("∏_(j = 1)^{last} " + _FACTOR, last=self.rounds)
        return with_decimal(product, self.total)


def _power_of_a_factor(error: Expr, gamma: Expr, rounds: Expr) -> Expr:
    """The product of equal factors. At gamma = 0, an error of 1/2 − a gives the textbook's (1 − 4a²)^(T/2)."""
    if gamma == 0:
        powers = [(min(4 * error * (1 - error), expand(4 * error * (1 - error)), key=size), rounds / 2)]
    else:
        powers = [(2 * error, rounds * (1 - gamma) / 2), (2 - 2 * error, rounds * (1 + gamma) / 2)]
    return Mul(*((HugePower if base.is_number and power.is_number else Pow)(base, power) for base, power in powers))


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
def adaboost_margin_bound(errors: object, gamma: object, rounds: object = None) -> Worked[AdaBoostMarginBound]:
    """A bound on the share of training margins at most `gamma`, after rounds of AdaBoost with these weighted `errors`.

    At `gamma` = 0 it bounds the training error. With `rounds`, which may be a symbol, `errors` is the one error of
    every round.

    >>> from sympy import Symbol
    >>> adaboost_margin_bound([1/4, 1/4], gamma=0).total
    3/4
    >>> adaboost_margin_bound(1/2 - Symbol("a"), gamma=0, rounds=Symbol("T")).total
    (1 - 4*a**2)**(T/2)
    """
    hypotheses = Hypotheses()
    margin = hypotheses.within(gamma, "gamma", CLOSED)
    if rounds is None:
        exact_errors, repeats = _each_error(errors, hypotheses), None
    else:
        exact_errors, repeats = (_one_error(errors, hypotheses),), hypotheses.whole(rounds, "rounds")
    bound = AdaBoostMarginBound(exact_errors, margin, repeats, conditions=hypotheses.conditions)
    return Worked(bound, lambda: _steps(bound))


def _one_error(errors: object, hypotheses: Hypotheses) -> Expr:
    if isinstance(errors, Iterable) and not isinstance(errors, str):
        entries = number_list(errors, "errors")
        if len(entries) > 1:
            raise InvalidInput(
                f"with rounds, errors is the one error of every round, but it is a list of {len(entries)}; "
                "leave rounds out to give each round its own"
            )
        (errors,) = entries
    return hypotheses.within(errors, "the error of each round", _BETTER_THAN_CHANCE)


def _each_error(errors: object, hypotheses: Hypotheses) -> tuple[Expr, ...]:
    if isinstance(errors, Number | Expr):
        raise InvalidInput(
            f"errors must be a list with one for each round, but it is {brief(errors)}; if that is the error of every "
            "round, give rounds too"
        )
    entries = number_list(errors, "errors")
    read: dict[tuple[type, object], Expr] = {}
    for number, entry in enumerate(entries, start=1):
        if (type(entry), entry) not in read:
            read[type(entry), entry] = hypotheses.within(entry, f"the error of round {number}", _BETTER_THAN_CHANCE)
            if len(read) > MAX_DISTINCT_ERRORS:
                raise Unsupported(
                    f"the limit is {MAX_DISTINCT_ERRORS} distinct errors; multiply the bounds of shorter runs"
                )
    return tuple(read[type(entry), entry] for entry in entries)


def _written_factor(error: Expr, gamma: Expr) -> Maths:
    template = "2 √({wrong} · {right})" if gamma == 0 else "2 √({wrong}^{less} {right}^{more})"
    return maths(template, wrong=error, right=1 - error, less=1 - gamma, more=1 + gamma)


def _steps(bound: AdaBoostMarginBound) -> Iterator[Block]:
    words = Wording(rounds=S(bound.rounds), gamma=bound.gamma)
    yield words.step(
        "In round $j$ of ${rounds}$, AdaBoost finds a rule $h_j$ with weighted error $0 < e_j < ½$. It gives the rule "
        "the weight ${alpha}_j$, and divides the new weights of the sample by $Z_j$, so that they sum to $1$:",
        "{alpha}_j = ½ ln((1 − e_j)/e_j),  Z_j = 2 √(e_j (1 − e_j)).",
        alpha=VOTE_WEIGHT,
    )
    yield words.step(
        "Let $W = ∑_j {alpha}_j$, let $f = (1/W) ∑_j {alpha}_j h_j$ be the final vote, and let $P_{n}$ be the share of "
        "the training points that lie in an event. Take $0 ≤ {gamma} ≤ 1$. If $yf(x) ≤ {gamma}$, then "
        "$exp({gamma}W − W yf(x)) ≥ 1$. The training mean of $exp(−W yf(x))$ is the product of the $Z_j$, so ("
        + TEXTBOOK
        + ", Theorem 7.7)",
        "P_{n}(Yf ≤ {gamma}) ≤ exp({gamma}W) ∏_(j = 1)^{rounds} Z_j = ∏_(j = 1)^{rounds} " + _FACTOR + ".",
        alpha=VOTE_WEIGHT,
    )
    here = words.equations()
    if bound.repeats is not None:
        opening = "With {here} in every round, all the factors are equal, and"
        here.append(maths("e_j = {error}", error=bound.errors[0]))
    elif bound.rounds <= _MOST_ROUNDS_WRITTEN_OUT:
        opening = "With {here}, the given errors yield"
    else:
        first = "" if bound.rounds <= _MOST_ROWS else f"first {_MOST_ROWS} "
        yield step(f"With {{here}}, the {first}factors are these.", here=here)
        yield _table_of_factors(bound)
        opening = "Over all rounds,"
    yield step(opening, "{bounded} ≤ {right}.", bounded=bound.bounded, right=bound._written_total(), here=here)
    yield step("This bounds the margin error on the training sample, and not the error on new points.")
    if bound.repeats is not None and bound.gamma == 0:
        edge = S.Half - bound.errors[0]
        yield words.step(
            "Since $1 − u ≤ e^(−u)$, the bound is at most $exp(−2{rounds}(½ − e_j)^2) = {simpler}$.",
            simpler=Evaluated(exp(-2 * edge**2 * bound.repeats)),
        )
    else:
        yield from remark_if_vacuous(bound)


def _table_of_factors(bound: AdaBoostMarginBound) -> Table:
    rows = []
    for number, error in enumerate(bound.errors[:_MOST_ROWS], start=1):
        factor = _product({error: 1}, bound.gamma)
        shown = decimal(factor) if factor.is_number else _written_factor(error, bound.gamma)
        rows.append([number, decimal(error), shown])
    return Table(["round $j$", "error $e_j$", "factor"], rows)
