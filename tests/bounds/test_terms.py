"""The value of each term, and the hypotheses."""

import math
import pickle
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import ctx
from sympy import Float, N, Rational, S, Symbol, exp, lambdify, log, oo, sqrt, symbols

from marginsym import (
    InvalidInput,
    Unsupported,
    adaboost_margin_bound,
    finite_class_bound,
    rademacher_margin_bound,
    sauer_bound,
    vc_bound,
    vc_margin_bound,
)

n, d, gamma, delta, M = symbols("n d gamma delta M")
POINT = {n: 10**8, d: 1, gamma: S.Half, delta: Rational(1, 20), M: 500}


def test_terms_in_numbers():
    bound = vc_margin_bound(n=1e8, d=np.int8(1), gamma=np.float64(0.5), delta=Fraction(1, 20), M=500, margin_error=0.02)
    assert (bound.vc_dimension, bound.approximation) == (22817, 4 * exp(Rational(-125, 32)))
    assert float(bound.total) == pytest.approx(0.37173734486866436748, rel=1e-14)
    assert bound.vacuous is False
    assert bound.conditions is S.true
    assert not bound.total.has(Float)


@pytest.mark.parametrize("kept", [(n,), (d,), (gamma, delta), (M,), tuple(POINT)])
def test_symbols_mix_with_numbers(kept):
    bound = vc_margin_bound(*(symbol if symbol in kept else value for symbol, value in POINT.items()))
    assert bound.total.free_symbols == set(kept)
    assert float(bound.total.subs(POINT)) == pytest.approx(0.35173734486866436748, rel=1e-14)
    assert bound.conditions.subs(POINT) is S.true
    assert bound.vacuous.subs(POINT) is S.false
    assert lambdify(list(POINT), bound.conditions)(1e8, 1, 0.5, 0.05, 500)


@pytest.mark.parametrize(
    "change",
    [{n: 11408}, {n: Rational(10**9 + 1, 2)}, {d: 0}, {gamma: 0}, {gamma: 2}, {delta: 1}, {M: S.Half}, {M: -1}],
)
def test_conditions_fail_where_a_hypothesis_does(change):
    assert vc_margin_bound(*POINT).conditions.subs({**POINT, **change}) is S.false


def test_a_known_term_can_make_a_symbolic_bound_vacuous():
    assert vc_margin_bound(n, 1, 0.5, 0.05, M=10).vacuous is S.true


def test_the_dimension_is_exact_when_floats_are_not():
    with mpmath.workdps(120):
        expected = int(mpmath.ceil(12 * 10**50 * mpmath.log(2 * mpmath.e * 10**50, 2)))
    assert vc_margin_bound(10**60, 3, 1, 0.5, M=10**50).vc_dimension == expected


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"n": 6089, "M": 287}, "V = 12178 must be below 2n; n ≥ 6090 would do"),
        ({"n": 5}, "too small for any vote length.*n ≥ 6 would do"),
        ({"n": 5, "M": M}, "at least 10"),
        ({"n": 1000.5}, "n must be a whole number"),
        ({"n": "1e8"}, "n must be a number"),
        ({"n": oo}, "n must be finite"),
        ({"n": np.array([10, 20])}, "n must be a number"),
        ({"d": 0}, "d must be a whole number, at least 1"),
        ({"d": True}, "d must be a number"),
        ({"M": 0}, "M must be"),
        ({"gamma": 0}, r"gamma must lie in \(0, 1\]"),
        ({"gamma": sqrt(2)}, "gamma must lie"),
        ({"gamma": math.nan}, "gamma is not a number"),
        ({"gamma": Symbol("g", negative=True), "M": 5}, "gamma must lie"),
        ({"delta": 1}, r"delta must lie in \(0, 1\)"),
        ({"margin_error": -0.1}, "margin_error must lie"),
    ],
)
def test_broken_hypotheses_are_named(change, says):
    with pytest.raises(InvalidInput, match=says):
        vc_margin_bound(**{"n": 10**8, "d": 1, "gamma": 0.5, "delta": 0.05, **change})


def test_other_vote_lengths():
    bound = vc_margin_bound(10**8, 1, 0.5, 0.05, margin_error=0.02)
    assert bound.with_vote_length(500) == vc_margin_bound(10**8, 1, 0.5, 0.05, 500, 0.02)
    assert sum(bound.decimals_at(500).values()) == pytest.approx(0.37173734486866436748)
    assert [vc_margin_bound(size, 1, 0.5, 0.05).longest_vote for size in (6089, 6090)] == [286, 287]
    with pytest.raises(InvalidInput, match="from 1 to"):
        bound.decimals_at(10**8)


def test_rademacher_bounds():
    complexity, confidence = math.sqrt(6 * math.log(math.e * 1000 / 3) / 1000), math.sqrt(math.log(20) / 2000)
    assert float(vc_bound(1000, 3, 0.05, 0.1).total) == pytest.approx(0.1 + complexity + confidence)
    bound = rademacher_margin_bound(n, d, gamma, delta)
    assert float(bound.total.subs({**POINT, n: 1000, d: 3})) == pytest.approx(4 * complexity + confidence)
    assert [bool(bound.conditions.subs({**POINT, n: size, d: 3})) for size in (2, 3)] == [False, True]
    with pytest.raises(InvalidInput, match="n ≥ 5 would do"):
        vc_bound(2, 5, 0.05)


def test_sauer_bound():
    for size in range(12):
        for dimension in range(14):
            expected = sum(subset.bit_count() <= dimension for subset in range(2**size))
            assert sauer_bound(size, dimension) == expected
    assert sauer_bound(1e18, 2) == 1 + 10**18 + math.comb(10**18, 2)
    assert sauer_bound(10, 10**100) == 1024
    with pytest.raises(Unsupported, match="digits"):
        sauer_bound(10**12, 10**11)
    with pytest.raises(InvalidInput, match="at least 0"):
        sauer_bound(-1, 2)


def test_sauer_bound_in_symbols():
    i = Symbol("i")
    assert sauer_bound(i, d).subs({i: 10, d: 3}).doit() == 176
    assert [sauer_bound(n, 3).subs(n, size) for size in (2, 10)] == [4, 176]
    assert sauer_bound(n, n) == 2**n


@pytest.mark.parametrize(("rounds", "digits", "margin"), [(2, 1, "0.1"), (3, 2, "0.1234567"), (2000, 9, "0.05")])
def test_adaboost_to_fifty_digits(rounds, digits, margin):
    rng = random.Random(rounds)
    errors = [
        Fraction(rng.randrange(3 * 10 ** (digits - 1), 5 * 10 ** (digits - 1)), 10**digits) for _ in range(rounds)
    ]
    bound = adaboost_margin_bound(errors, Fraction(margin))
    with mpmath.workdps(70):
        level, values = mpmath.mpf(margin), [mpmath.mpf(error.numerator) / error.denominator for error in errors]
        expected = mpmath.fprod(2 * mpmath.sqrt(e ** (1 - level) * (1 - e) ** (1 + level)) for e in values)
        assert abs(N(bound.total, 55).num / expected - 1) < 1e-50
    assert bound.vacuous == (expected >= 1)
    assert pickle.loads(pickle.dumps(bound.total)) == bound.total


def test_adaboost_by_hand():
    assert adaboost_margin_bound(np.array([0.1, 0.2]), 0).factors == (Rational(3, 5), Rational(4, 5))
    assert adaboost_margin_bound([0.25], 1).vacuous is True
    assert float(adaboost_margin_bound([0.1] * 1000, 0).total) == pytest.approx(0.6**1000, rel=1e-9, abs=0)
    bound = adaboost_margin_bound([d, 0.2], gamma)
    assert bound.total.subs({d: Rational(1, 10), gamma: 0}) == Rational(12, 25)
    assert bound.conditions.subs({d: S.Half, gamma: 0}) is S.false


@pytest.mark.parametrize(
    ("errors", "says"), [([], "empty"), ([0.2, 0.5], "round 2"), ([0], "round 1"), ([math.nan], "nan"), (0.2, "list")]
)
def test_adaboost_refuses(errors, says):
    with pytest.raises(InvalidInput, match=says):
        adaboost_margin_bound(errors, 0.1)


def test_results_pickle_and_leave_the_precision_alone():
    precision = ctx.prec
    for bound in (vc_margin_bound(1e8, 1, 0.5, 0.05), vc_margin_bound(*POINT), vc_bound(n, 3, 0.05)):
        total = bound.total
        copy = pickle.loads(pickle.dumps(bound))
        assert (copy, hash(copy), copy.total, copy.conditions) == (bound, hash(bound), total, bound.conditions)
    assert ctx.prec == precision


def test_the_finite_class_bound():
    assert float(finite_class_bound(500, 1000, 0.05, 0.1).total) == pytest.approx(0.1 + math.sqrt(math.log(4e4) / 1e3))
    assert float(finite_class_bound(10**4, 2**1000, 0.5).deviation) == pytest.approx(
        math.sqrt(1002 * math.log(2) / 2e4)
    )
    assert finite_class_bound(1, 2, 0.05).vacuous is True
    for arguments, says in [((100, 10, 2), "delta"), ((100, 0, 0.1), "size"), ((0.5, 10, 0.1), "n must")]:
        with pytest.raises(InvalidInput, match=says):
            finite_class_bound(*arguments)


@pytest.mark.parametrize(
    ("error", "margin", "rounds"), [(0.45, 0, 100), (0.3, 0.1, 7), (0.25, 1, 2), (0.4, 0.0123, 999)]
)
def test_rounds_of_one_error(error, margin, rounds):
    expected = (2 * math.sqrt(error ** (1 - margin) * (1 - error) ** (1 + margin))) ** rounds
    assert float(adaboost_margin_bound(error, margin, rounds).total) == pytest.approx(expected, rel=1e-10, abs=0)
    in_symbols = adaboost_margin_bound(delta, gamma, rounds=n).total
    assert float(in_symbols.subs({n: rounds, gamma: margin, delta: error})) == pytest.approx(expected, rel=1e-9, abs=0)


def test_rounds_by_the_billion_and_rounds_that_are_wrong():
    assert float(log(N(adaboost_margin_bound(0.45, 0, 10**9).total))) == pytest.approx(5e8 * math.log(0.99))
    for arguments, says in [(([0.1, 0.2], 0, 2), "list of 2"), ((0.1, 0, 2.5), "rounds"), ((0.5, 0, 2), "each round")]:
        with pytest.raises(InvalidInput, match=says):
            adaboost_margin_bound(*arguments)
