"""AdaBoost (Freund and Schapire), in exact arithmetic.

A round divides the weights of the points that its rule gets wrong by 2e, and the others by 2(1 − e), so they stay
rational. They are kept as whole numbers in those proportions, whose digits can double in each round.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from itertools import compress
from typing import Any

from flint import fmpq, fmpz

from marginsym.answering import explainable
from marginsym.bounds.boosting import steps
from marginsym.bounds.boosting.run import AdaBoostRun, Round, as_rational
from marginsym.bounds.hypotheses import Hypotheses, finite, number_list, require_numbers
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.balls.enclose import BITS
from marginsym.limits import MAX_WORKING_DIGITS
from marginsym.steps import Worked

# The weights of a few rules can cycle, and then gain only a digit every few rounds.
MAX_ROUNDS = 1000
# Of all the weights of one round together. A round of that size takes about a quarter of a second.
MAX_WEIGHT_DIGITS = 12_000_000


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
    return Worked(run, lambda: steps.derivation(run))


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
        rounds.append(Round(name, mistakes[name], as_rational(error)))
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
