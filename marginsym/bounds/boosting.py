"""An exact run of AdaBoost (Freund and Schapire) on a small sample.

A round divides the weights of the points that its rule gets wrong by 2e, and the others by 2(1 − e), so they stay
rational. They are kept as whole numbers in those proportions, whose digits can double in each round.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq, fmpz
from sympy import Add, Expr, Mul, Rational, S, log, oo

from marginsym.answering import explainable
from marginsym.bounds import boosting_steps
from marginsym.bounds.hypotheses import Hypotheses, finite, number_list, require_numbers
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.balls.enclose import BITS
from marginsym.exact.balls.large import LongRational
from marginsym.limits import DEFAULT_SECONDS, MAX_BITS, MAX_WORKING_DIGITS, guarded
from marginsym.steps import Maths, Typeset, Worked

# The weights of a few rules can cycle, and then gain only a digit every few rounds.
MAX_ROUNDS = 1000
# Of all the weights of one round together. A round of that size takes about a quarter of a second.
MAX_WEIGHT_DIGITS = 12_000_000
# A margin is one quotient of logarithms, as in ln(65/12)/ln(260/3), while their arguments are about this short.
_MOST_BITS_JOINED = 200


class Round(NamedTuple):
    """The rule that was chosen, whether it errs at each point, and its weighted error."""

    name: Hashable
    errs: tuple[bool, ...]
    error: Rational


@dataclass(frozen=True, repr=False)
class AdaBoostRun(Typeset):
    """The rounds of a run, and its final vote. Each list is worked out when it is first asked for.

    `mistakes` says of each rule whether it errs at each point. `proportions` has the weights before each round and
    after the last, as whole numbers without a common factor.
    """

    mistakes: Mapping[Hashable, tuple[bool, ...]] = field(hash=False)
    labels: tuple[int, ...]
    rounds_asked: int
    history: tuple[Round, ...]
    proportions: tuple[tuple[int, ...], ...]

    @property
    def rounds(self) -> int:
        """How many were made, which is fewer than were asked for if the run ended early."""
        return len(self.history)

    @property
    def chosen(self) -> list[Hashable]:
        """The name of each round's rule."""
        return [one.name for one in self.history]

    @property
    def errors(self) -> list[Expr]:
        """The weighted error e of each round's rule."""
        return [_printable(one.error) for one in self.history]

    @property
    def alphas(self) -> list[Expr]:
        """The weight ½ ln((1 − e)/e) of each round's rule in the final vote."""
        return [oo if one.error == 0 else _log(_odds(one)) / 2 for one in self.history]

    @property
    def weights(self) -> list[list[Expr]]:
        """The weight of each point before each round, and after the last."""
        return [list(row) for row in self._weights]

    @cached_property
    def _weights(self) -> list[list[Expr]]:
        def normalised(row: Sequence[int]) -> list[Expr]:
            total = fmpz(sum(row))
            shares = {part: _printable(_rational(fmpq(part, total))) for part in set(row)}
            return [shares[part] for part in row]

        return guarded(lambda: [normalised(row) for row in self.proportions], DEFAULT_SECONDS)

    @property
    def margins(self) -> list[Expr]:
        """y·f(x) at each point, where f is the vote divided by the sum of its weights."""
        return list(self._margins)

    @cached_property
    def _margins(self) -> list[Expr]:
        return guarded(lambda: self._at_each_point(self.rounds, self._margin), DEFAULT_SECONDS)

    @cached_property
    def training_error(self) -> Expr:
        """The share of margins that are at most 0."""
        return self.training_error_after(self.rounds)

    def training_error_after(self, rounds: int) -> Expr:
        """That of the vote of the first so many rounds."""
        if rounds not in range(1, self.rounds + 1):
            raise InvalidInput(f"rounds must be from 1 to {self.rounds}, but it is {brief(rounds)}")
        signs = guarded(lambda: self._at_each_point(int(rounds), self._sign_of_margin), DEFAULT_SECONDS)
        return Rational(sum(way <= 0 for way in signs), len(signs))

    def part(self, name: str) -> Any:
        """A field, as `check` and sheets name it: "errors" is the list, and "errors 2" holds only that of round 2."""
        if name == "training_error":
            return self.training_error
        found = re.fullmatch(r"(chosen|errors|alphas|margins|weights)[ _]?(\d*)", str(name))
        if not found or name == "weights":
            raise InvalidInput(
                "part must be training_error, chosen, errors, alphas or margins, or a list's name with a number from "
                f"1 on, as in 'alphas 2' and 'weights 2', but it is {brief(name)}"
            )
        entries = getattr(self, found[1])
        if not found[2]:
            return entries
        if not 1 <= int(found[2]) <= len(entries):
            raise InvalidInput(f"the {found[1]} are numbered from 1 to {len(entries)}, but part is {brief(name)}")
        entry = entries[int(found[2]) - 1]
        return entry if found[1] == "weights" else [entry]

    def _at_each_point(self, rounds: int, value: Callable[[tuple[bool, ...]], Any]) -> list[Any]:
        """A value that depends only on which of the first rounds err at the point."""
        records = list(zip(*(one.errs for one in self.history[:rounds]), strict=True))
        values = {record: value(record) for record in set(records)}
        return [values[record] for record in records]

    def _sign_of_margin(self, errs: tuple[bool, ...]) -> int:
        """The vote is half the logarithm of a product of odds, so only a near tie needs that product."""
        if len(set(errs)) == 1:
            return -1 if errs[0] else 1
        with ctx.workprec(BITS):
            vote = sum(-part if is_wrong else part for part, is_wrong in zip(self._log_odds, errs, strict=False))
            if vote > 0 or vote < 0:
                return 1 if vote > 0 else -1
        odds = self._product_of_odds(errs)
        return (odds > 1) - (odds < 1)

    @cached_property
    def _log_odds(self) -> list[arb]:
        return [arb(_odds(one)).log() for one in self.history]

    def _product_of_odds(self, errs: Sequence[bool]) -> fmpq:
        powers = zip(self.history, errs, strict=False)
        return math.prod((1 / _odds(one) if is_wrong else _odds(one) for one, is_wrong in powers), start=fmpq(1))

    def _margin(self, errs: tuple[bool, ...]) -> Expr:
        way = self._sign_of_margin(errs)
        if way == 0 or len(set(errs)) == 1:
            return S(way)
        if sum(one.error.q.bit_length() for one in self.history) <= _MOST_BITS_JOINED:
            vote, total = self._product_of_odds(errs), self._product_of_odds([False] * self.rounds)
            return way * _quotient_of_logs(vote**way, total)
        vote = Add(*(-part if is_wrong else part for part, is_wrong in zip(self._logs, errs, strict=True)))
        return Mul(vote, self._one_over_total)

    @cached_property
    def _logs(self) -> list[Expr]:
        return [_log(_odds(one)) for one in self.history]

    @cached_property
    def _one_over_total(self) -> Expr:
        return 1 / Add(*self._logs)

    def plot(self) -> Any:
        """A matplotlib figure of the share of margins that are at most each level. It needs the extra `plot`."""
        from marginsym.plots.bounds import margins_picture

        return guarded(lambda: margins_picture(self))

    def __getstate__(self) -> dict[str, object]:
        """A pickle holds the fields alone, and nothing that was worked out."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __repr__(self) -> str:
        return boosting_steps.one_line(self)

    def _as_maths(self) -> Maths:
        return boosting_steps.final_vote(self)


def _odds(one: Round) -> fmpq:
    """(1 − e)/e."""
    return fmpq(one.error.q - one.error.p, one.error.p)


def _rational(value: fmpq) -> Rational:
    return Rational.from_coprime_ints(int(value.p), int(value.q))


def _printable(value: Rational) -> Expr:
    """As `portable` would make a positive fraction, without its walk."""
    return LongRational(value.p, value.q) if max(value.p, value.q).bit_length() > MAX_BITS else value


def _log(value: fmpq) -> Expr:
    """Of a fraction above 1. SymPy would look for a perfect power in it, which is slow for a long one."""
    return log(_printable(_rational(value)), evaluate=False)


def _quotient_of_logs(top: fmpq, bottom: fmpq) -> Expr:
    """ln(top)/ln(bottom), for fractions above 1. It is rational just if both are powers of one fraction."""
    ratio = Rational(math.log(int(top.p)) / math.log(int(bottom.p))).limit_denominator(_MOST_BITS_JOINED)
    return ratio if top**ratio.q == bottom**ratio.p else _log(top) / _log(bottom)


@explainable
def adaboost(votes: object, labels: object, rounds: object) -> Worked[AdaBoostRun]:
    """At most `rounds` rounds of AdaBoost. `votes` maps each weak rule's name to its ±1 predictions on the sample.

    Each round takes the first rule of least weighted error. An error of 0 ends the run, and that rule is then the whole
    vote. An error of 1/2 or more ends it too, and is not listed.

    >>> run = adaboost({"a": [1, 1, -1, -1], "b": [1, -1, -1, 1], "c": [-1, 1, -1, 1]}, [1, 1, -1, 1], 3)
    >>> run
    AdaBoostRun(chosen=['a', 'b', 'c'], errors=[1/4, 1/6, 1/10], training_error=0)
    >>> run.weights[1]
    [1/6, 1/6, 1/6, 1/2]
    """
    truth = _signs(labels, "labels")
    mistakes = {name: tuple(map(int.__ne__, row, truth)) for name, row in _rules(votes, len(truth)).items()}
    count = Hypotheses().whole(rounds, "rounds")
    require_numbers("a run has no formula", "give a number of rounds, or ask adaboost_margin_bound", count)
    run = AdaBoostRun(mistakes, truth, int(count), *_boosted(mistakes, len(truth), int(count)))
    return Worked(run, lambda: boosting_steps.derivation(run))


def _boosted(
    mistakes: Mapping[Hashable, tuple[bool, ...]], points: int, count: int
) -> tuple[tuple[Round, ...], tuple[tuple[int, ...], ...]]:
    """The rounds, and the proportions of the weights."""
    weights, rounds = [fmpz(1)] * points, list[Round]()
    proportions = [weights]
    while len(rounds) < count:
        name, wrong = _best_rule(mistakes, weights)
        total = sum(weights)
        error = fmpq(wrong, total)
        if 2 * wrong >= total:
            if not rounds:
                raise InvalidInput(
                    f"no rule is better than chance: the best, {brief(repr(name), 40)}, has the error {error}; "
                    "add a rule that errs on fewer than half of the points, such as the opposite of one"
                )
            break
        _check_size(len(rounds), error.q * total, points)
        rounds.append(Round(name, mistakes[name], _rational(error)))
        weights = _reweighted(weights, mistakes[name], error) if wrong else weights
        proportions.append(weights)
        if not wrong:
            break
    return tuple(rounds), tuple(tuple(map(int, row)) for row in proportions)


def _best_rule(mistakes: Mapping[Hashable, tuple[bool, ...]], weights: list[fmpz]) -> tuple[Hashable, fmpz]:
    """The first rule of least weighted error, and the weight on which it errs.

    The leading bits of the weights rule most out: cutting the rest off lowers a sum by less than one unit a point.
    """
    dropped = max(0, max(weights).bit_length() - BITS // 2)
    leading = [int(weight >> dropped) for weight in weights]
    rough = {name: sum(compress(leading, errs)) for name, errs in mistakes.items()}
    ceiling = min(rough.values()) + (len(weights) if dropped else 0)
    exact = {name: sum(compress(weights, errs), fmpz(0)) for name, errs in mistakes.items() if rough[name] <= ceiling}
    return min(exact.items(), key=lambda item: item[1])


def _reweighted(weights: list[fmpz], errs: tuple[bool, ...], error: fmpq) -> list[fmpz]:
    """Dividing by 2e and by 2(1 − e) is in proportion to multiplying by 1 − e and by e."""
    factors = {True: error.q - error.p, False: error.p}
    scaled = [weight * factors[is_wrong] for weight, is_wrong in zip(weights, errs, strict=True)]
    common = fmpz(0)
    for weight in scaled:
        if (common := common.gcd(weight)) == 1:
            return scaled
    return [weight // common for weight in scaled]


def _check_size(done: int, next_total: fmpz, points: int) -> None:
    """Refuse a round before its work is done. The weights after it sum to less than `next_total`."""
    most = min(MAX_WORKING_DIGITS, MAX_WEIGHT_DIGITS // points)
    if done >= MAX_ROUNDS:
        raise Unsupported(f"the limit is {MAX_ROUNDS} rounds")
    if next_total.bit_length() * math.log10(2) > most:
        raise Unsupported(
            f"round {done + 1} would take the exact weights past the limit of {most} digits each, for {points} "
            f"points; their digits can double in each round, so ask for at most {done} rounds"
        )


def _rules(votes: Any, points: int) -> dict[Hashable, tuple[int, ...]]:
    # A data frame has `items`, and is no Mapping.
    if not hasattr(votes, "items"):
        raise InvalidInput(
            f"votes must map each rule's name to its predictions, as in {{'h1': [1, -1, 1]}}, but it is the "
            f"{type(votes).__name__} {brief(votes, 60)}"
        )
    rules = {name: _signs(row, f"votes[{brief(repr(name), 40)}]") for name, row in votes.items()}
    if not rules:
        raise InvalidInput("votes must hold at least one rule, but it is empty")
    for name, row in rules.items():
        if len(row) != points:
            raise InvalidInput(
                f"the rule {brief(repr(name), 40)} has {len(row)} predictions, but there are {points} labels"
            )
    return rules


def _signs(given: object, name: str) -> tuple[int, ...]:
    """A list of +1 and −1, of any type of number."""
    entries = number_list(given, name)
    signs = {}
    for entry in dict.fromkeys(entries):
        value = finite(entry, name)
        if value not in (1, -1):
            advice = "; write -1 for the class 0" * (value == 0)
            raise InvalidInput(f"{name}[{entries.index(entry)}] must be 1 or -1, but it is {brief(value)}{advice}")
        signs[entry] = int(value)
    return tuple(signs[entry] for entry in entries)
