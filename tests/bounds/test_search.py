"""The searches, against plain scans in NumPy and mpmath."""

import random

import mpmath
import numpy as np
import pytest
from flint import ctx
from sympy import N, Rational, S, Symbol, oo, sqrt

from marginsym import (
    InvalidInput,
    Unsupported,
    explain,
    margin_error,
    vc_margin_bound,
    vc_margin_bound_from_margins,
    vc_sample_size,
)
from marginsym.bounds import search


def scan(n, d, gamma, delta, longest=20_000, shared=False):
    """The penalty at M = 1, 2, …, for as long as V < 2n."""
    M = np.arange(1.0, longest + 1)
    V = np.ceil(4 * d * M * np.log2(2 * np.e * M))
    M, V = M[2 * n > V], V[2 * n > V]
    spent = delta / (M * (M + 1) ** 2) if shared else delta
    return np.sqrt(32 / n * (V * np.log(2 * np.e * n / V) + np.log(8 / spent))) + 4 * np.exp(-M * gamma**2 / 32)


def precise_penalty(n, gamma, M):
    """For d = 1 and delta = 1/20, at mpmath's current precision."""
    V = mpmath.ceil(4 * M * mpmath.log(2 * mpmath.e * M, 2))
    deviation = mpmath.sqrt(32 * (V * mpmath.log(2 * mpmath.e * n / V) + mpmath.log(160)) / n)
    return deviation + 4 * mpmath.exp(-M * gamma**2 / 32)


@pytest.mark.parametrize(
    ("n", "d", "gamma", "best"), [(10**8, 1, 1 / 2, 620), (10**10, 3, 1 / 5, 4470), (10**6, 1, 1 / 2, 331)]
)
def test_known_best_vote_lengths(n, d, gamma, best):
    assert best == vc_margin_bound(n, d, gamma, 0.05).M


def test_best_vote_length_agrees_with_a_scan():
    rng = random.Random(1)
    for _ in range(300):
        d = rng.choice([1, 1, 2, 5, 30])
        n, gamma = int(6 * d * 10 ** rng.uniform(0, 11)), rng.randint(20, 100) / 100
        delta = rng.choice([0.9, 0.05, 1e-9])
        assert scan(n, d, gamma, delta).argmin() + 1 == vc_margin_bound(n, d, gamma, delta).M, (n, d, gamma, delta)


def test_best_vote_length_among_millions():
    rough = scan(10**15, 1, 0.01, 0.05, longest=4_000_000)
    with mpmath.workdps(40):
        rivals = [int(index) + 1 for index in np.flatnonzero(rough < rough.min() * (1 + 1e-11))]
        best = min(rivals, key=lambda M: precise_penalty(10**15, mpmath.mpf(1) / 100, M))
    assert best == vc_margin_bound(1e15, 1, 0.01, 0.05).M


def test_the_lower_bound_of_a_gap_is_below_every_penalty_in_it():
    rng = random.Random(2)
    for _ in range(200):
        n, gamma, shared = 10 ** rng.randint(5, 10), Rational(rng.randint(1, 10), 10), rng.random() < 0.5
        penalties = scan(n, 1, float(gamma), 0.05, longest=3000, shared=shared)
        low = rng.randint(1, 2000)
        high = low + rng.choice([2, 3, 10, 100, 1000])
        with ctx.workprec(128):
            curve = search.PenaltyCurve(search.Setting(n, 1, gamma, Rational(1, 20), shared))
            assert float(curve.lower_bound(curve.at(low), curve.at(high))) <= penalties[low : high - 1].min() + 1e-13


def test_a_near_tie_is_decided_beyond_the_working_precision():
    n, low, high = 10**8, 0.5, 0.501
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if scan(n, 1, middle, 0.05).argmin() + 1 == 620 else (low, middle)
    rival = int(scan(n, 1, high, 0.05).argmin()) + 1
    with mpmath.workdps(100):
        tie = mpmath.findroot(lambda gamma: precise_penalty(n, gamma, 620) - precise_penalty(n, gamma, rival), low)
        digits = int(tie * 10**70)
    assert rival != 620
    assert [vc_margin_bound(n, 1, Rational(digits + up, 10**70), 0.05).M for up in (0, 1)] == [620, rival]


def test_an_irrational_margin():
    assert scan(10**8, 1, 0.5**0.5, 0.05).argmin() + 1 == vc_margin_bound(10**8, 1, 1 / sqrt(2), 0.05).M


def test_searches_past_their_limits_are_refused(monkeypatch):
    with pytest.raises(Unsupported, match=r"10\^300"):
        vc_margin_bound(10**301, 1, 0.5, 0.05)
    with pytest.raises(Unsupported, match=r"10\^300"):
        vc_sample_size(1e-200, 1, 0.5, 0.05)
    monkeypatch.setattr(search, "MAX_VOTE_LENGTHS", 200)
    with pytest.raises(Unsupported, match="try M = "):
        vc_margin_bound(10**40, 1, 1e-9, 0.05)


def test_known_sample_sizes():
    assert vc_sample_size(1, d=1, gamma=1 / 2, delta=1 / 20) == 6192987
    assert vc_sample_size(1 / 10, d=3, gamma=1 / 2, delta=1 / 20) == 5426931706
    assert vc_sample_size(100, d=1, gamma=1 / 2, delta=1 / 20) == 6


def test_sample_size_agrees_with_a_scan():
    rng = random.Random(3)
    for _ in range(40):
        target, d, gamma = rng.randint(3, 90) / 10, rng.randint(1, 4), rng.randint(3, 10) / 10
        error = rng.choice([0, 0.1])
        n = int(vc_sample_size(target, d, gamma, 0.05, error))
        assert scan(n, d, gamma, 0.05).min() < target - error <= scan(n - 1, d, gamma, 0.05).min()


def test_a_target_that_a_total_meets_exactly_is_not_yet_reached():
    total = vc_margin_bound(10**8, 1, 0.5, 0.05).total
    assert vc_sample_size(total, 1, 0.5, 0.05) == 10**8 + 1
    assert vc_sample_size(total + Rational(1, 10**80), 1, 0.5, 0.05) == 10**8


@pytest.mark.parametrize(("target", "error"), [(0, 0), (-1, 0), (0.1, 0.1)])
def test_unreachable_targets(target, error):
    with pytest.raises(InvalidInput, match="no sample reaches"):
        vc_sample_size(target, 1, 0.5, 0.05, error)


def test_symbols_cannot_be_searched():
    with pytest.raises(Unsupported, match="give M"):
        vc_margin_bound(Symbol("n"), 1, 0.5, 0.05)
    with pytest.raises(Unsupported, match="give numbers"):
        vc_sample_size(1, Symbol("d"), 0.5, 0.05)
    assert vc_margin_bound(10**8, 1, 0.5, 0.05, margin_error=Symbol("r")).M == 620


@pytest.mark.parametrize(("size", "spread"), [(50, 0.3), (200_000, 0.05), (200_000, 0.3)])
def test_chosen_gamma_agrees_with_a_scan_that_shares_delta(size, spread):
    margins = np.random.default_rng(4).normal(0.8, spread, size).clip(-1, 1)
    gammas = np.arange(1, 1001) / 1000
    errors = np.searchsorted(np.sort(margins), gammas, side="right") / size
    totals = np.array([scan(size, 1, gamma, 0.05, longest=1000, shared=True) for gamma in gammas]) + errors[:, None]
    row, column = np.unravel_index(totals.argmin(), totals.shape)
    bound = vc_margin_bound_from_margins(margins, 1, 0.05)
    assert (bound.gamma, bound.M) == (Rational(int(row) + 1, 1000), column + 1)
    assert float(bound.total) == pytest.approx(totals.min(), rel=1e-12)
    assert bound.margin_error == margin_error(margins, bound.gamma)
    assert N(bound.total - vc_margin_bound(size, 1, bound.gamma, 0.05, bound.M, bound.margin_error).total) > 0


def test_a_bound_that_is_vacuous_at_every_gamma_says_what_n_would_do():
    margins = np.random.default_rng(5).normal(0.7, 0.2, 200).clip(-1, 1)
    gammas = np.arange(1, 1001) / 1000
    errors = np.searchsorted(np.sort(margins), gammas, side="right") / 200

    def least_total(n):
        return min(
            scan(n, 1, g, 0.05, longest=1500, shared=True).min() + e for g, e in zip(gammas, errors, strict=True)
        )

    derivation = explain(vc_margin_bound_from_margins, margins, 1, 0.05)
    needed = int(derivation.result.sample_needed)
    assert least_total(needed) < 1 <= least_total(needed - 1)
    assert f"n = {needed} would do" in repr(derivation.result)
    assert "vacuous at every γ and every M" in " ".join(str(derivation).split())
    assert "would do" not in repr(derivation.result.with_vote_length(2))


def test_no_sample_helps_without_a_positive_margin():
    assert vc_margin_bound_from_margins([-0.5] * 20, 1, 0.05).sample_needed == oo


def test_a_gamma_between_those_that_were_tried_may_be_better():
    """With all margins at 0.9, the total at γ = 0.8999 is below 1 before that at 0.899 is."""
    errors = {Rational(1, 1000): S.Zero, Rational(899, 1000): S.Zero, Rational(9, 10): S.One, S.One: S.One}
    needed = int(vc_margin_bound_from_margins([0.9] * 20, 1, 0.05).sample_needed)
    assert scan(needed - 1, 1, 0.8999, 0.05, shared=True).min() < 1
    assert not search.is_vacuous_between_margins(needed - 1, 1, Rational(1, 20), errors)
