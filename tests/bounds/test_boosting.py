"""Runs of AdaBoost, against the textbook's algorithm in floats."""

import pickle
import random

import numpy as np
import pytest
from sympy import N, Rational, S, Symbol, log, oo

from marginsym import (
    InvalidInput,
    Unsupported,
    adaboost,
    adaboost_margin_bound,
    explain,
    margin_error,
    vc_margin_bound_from_margins,
)

STUMPS = {"left": [1, 1, -1, -1, -1, -1], "right": [-1, -1, -1, -1, -1, 1], "all": [1] * 6}, [1, 1, -1, -1, -1, 1]


def noisy_rules(points, rules, seed):
    rng = random.Random(seed)
    labels = [rng.choice((1, -1)) for _ in range(points)]
    return {f"h{j}": [y if rng.random() < 0.65 else -y for y in labels] for j in range(rules)}, labels


def in_floats(votes, labels, rounds):
    """With exponential updates. Errors within rounding of each other count as a tie."""
    agree = np.array(list(votes.values())) * np.array(labels)
    weights, chosen, alphas = [np.full(len(labels), 1 / len(labels))], [], []
    for _ in range(rounds):
        errors = (agree < 0) @ weights[-1]
        best = int(np.flatnonzero(errors <= errors.min() + 1e-13)[0])
        if errors[best] >= 0.5 - 1e-13:
            break
        chosen.append(best)
        alphas.append(np.log((1 - errors[best]) / errors[best]) / 2)
        raised = weights[-1] * np.exp(-alphas[-1] * agree[best])
        weights.append(raised / raised.sum())
    return [list(votes)[j] for j in chosen], alphas, weights, np.array(alphas) @ agree[chosen] / sum(alphas)


def floats(values):
    return pytest.approx([float(value) for value in values], abs=1e-11)


@pytest.mark.parametrize(("points", "rules", "rounds", "runs"), [(12, 4, 5, 30), (20, 8, 9, 10), (100, 40, 13, 1)])
def test_agrees_with_floats(points, rules, rounds, runs):
    for seed in range(runs):
        votes, labels = noisy_rules(points, rules, seed)
        if labels in votes.values():
            continue
        run, (chosen, alphas, weights, margins) = adaboost(votes, labels, rounds), in_floats(votes, labels, rounds)
        assert run.chosen == chosen
        assert alphas == floats(run.alphas)
        assert [1 / (1 + np.exp(2 * alpha)) for alpha in alphas] == floats(run.errors)
        assert list(np.ravel(weights)) == floats(weight for row in run.weights for weight in row)
        assert list(margins) == floats(run.margins)
        assert run.training_error == Rational(int(sum(margins <= 1e-12)), points) == margin_error(run.margins, 0)
        share = margin_error(run.margins, Rational(1, 10))
        assert share == Rational(int(sum(margins <= 0.1 + 1e-12)), points)
        assert share <= N(adaboost_margin_bound(run.errors, Rational(1, 10)).total)


def test_three_stumps_by_hand():
    run = adaboost(*STUMPS, 3)
    assert run.errors == [Rational(1, 6), Rational(1, 5), Rational(3, 16)]
    assert run.weights[2] == [Rational(part, 16) for part in (4, 4, 1, 1, 1, 5)]
    assert run.margins[-1] == log(Rational(52, 15)) / log(Rational(260, 3))
    assert [run.training_error_after(j) for j in (1, 2, 3)] == [Rational(1, 6), Rational(1, 6), 0]
    assert repr(run) == "AdaBoostRun(chosen=['left', 'right', 'all'], errors=[1/6, 1/5, 3/16], training_error=0)"
    assert r"h_{\text{left}}" in run._repr_latex_()


def test_a_margin_of_exactly_zero_is_an_error():
    # The second rule errs on three points of weight 1/12 each, so both rounds have the error 1/4.
    votes = {"a": [-1, -1, 1, 1, 1, 1, 1, 1], "b": [1, 1, -1, -1, -1, 1, 1, 1]}
    run = adaboost(votes, [1] * 8, 2)
    assert (run.errors, run.margins) == ([Rational(1, 4)] * 2, [0] * 5 + [1] * 3)
    assert run.training_error == Rational(5, 8)


def test_runs_that_end_early():
    perfect = adaboost({"poor": [1, 1, 1], "perfect": [1, -1, 1]}, [1, -1, 1], 10**9)
    assert (perfect.chosen, perfect.alphas, perfect.margins, perfect.rounds) == (["perfect"], [oo], [1, 1, 1], 1)
    assert perfect.weights == [[Rational(1, 3)] * 3] * 2
    spent = explain(adaboost, {"only": [1, 1, 1, 1]}, [1, 1, 1, -1], 3)
    assert (spent.result.margins, len(spent.result.weights)) == ([1, 1, 1, -1], 2)
    assert "In round 2 no rule" in str(spent)


def test_a_tie_goes_to_the_first_rule_even_among_long_weights():
    votes, labels = noisy_rules(40, 12, 0)
    twice = {**votes, **{f"{name} again": row for name, row in votes.items()}}
    assert adaboost(twice, labels, 10).chosen == adaboost(votes, labels, 10).chosen


def test_any_type_of_number_and_of_name():
    votes, labels = STUMPS
    run = adaboost({(j,): np.array(row, float) for j, row in enumerate(votes.values())}, map(S, labels), 3.0)
    assert run.chosen == [(0,), (1,), (2,)]


def test_a_long_run_prints_and_pickles():
    derivation = explain(adaboost, *noisy_rules(100, 40, 0), 14)
    run = derivation.result
    assert len(str(run.errors[-1])) > 2 * 4300
    assert len(repr(run)) < 300
    assert len(derivation.latex()) < 4000
    assert str(run.margins[0])
    assert pickle.loads(pickle.dumps(run)).margins == run.margins
    assert vc_margin_bound_from_margins(run.margins, 2, 0.05).vacuous is True


def test_the_derivation_has_every_table():
    text = " ".join(str(explain(adaboost, *STUMPS, 3)).split())
    rows = ["all 3, 4, 5", "3 all 3/16 ½ ln(13/3) ≈ 0.7332 0", "6 1/6 1/2 5/16 5/26", "left 1/6 1/2 5/16", "≈ 0.4655"]
    assert [row for row in rows if row not in text] == []


def test_the_plot_is_the_distribution_of_the_margins():
    run = adaboost(*STUMPS, 2)
    levels, shares = run.plot().axes[0].lines[0].get_data()
    assert list(levels[1:-1]) == floats(sorted(run.margins))
    assert list(shares[:-1]) == floats(np.arange(7) / 6)


@pytest.mark.parametrize(
    ("votes", "labels", "rounds", "error", "says"),
    [
        ({"h": [1, -1]}, [1, -1, 1], 2, InvalidInput, "'h' has 2 predictions, but there are 3 labels"),
        ({"h": [1, 0.5]}, [1, -1], 2, InvalidInput, r"votes\['h'\]\[1\] must be 1 or -1, but it is 1/2"),
        ({"h": [1, -1]}, [1, 0], 2, InvalidInput, "write -1 for the class 0"),
        ({"h": [1, True]}, [1, 1], 2, InvalidInput, "must be a number"),
        ([[1, -1]], [1, -1], 2, InvalidInput, "must map each rule's name"),
        ({}, [1], 2, InvalidInput, "at least one rule"),
        ({"h": []}, [], 2, InvalidInput, "empty"),
        ({"h": [1, 1]}, [1, -1], 2, InvalidInput, "better than chance: the best, 'h', has the error 1/2"),
        (*STUMPS, 0, InvalidInput, "rounds must be a whole number"),
        (*STUMPS, Symbol("T"), Unsupported, "give a number of rounds"),
        (*STUMPS, 1001, Unsupported, "limit is 1000 rounds"),
        (*noisy_rules(100, 40, 0), 50, Unsupported, r"120000 digits.*at most 1\d rounds"),
    ],
)
def test_refusals(votes, labels, rounds, error, says):
    with pytest.raises(error, match=says):
        adaboost(votes, labels, rounds)
