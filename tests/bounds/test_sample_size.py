"""Sample sizes, against a plain scan of the whole numbers in floats."""

import math
import pickle
import random

import numpy as np
import pytest
from sympy import (
    E,
    Min,
    N,
    Piecewise,
    Rational,
    S,
    Symbol,
    ceiling,
    exp,
    floor,
    lambdify,
    log,
    oo,
    sin,
    sqrt,
    symbols,
)

from marginsym import (
    InvalidInput,
    Unsupported,
    adaboost_margin_bound,
    explain,
    finite_class_bound,
    sample_size,
    sauer_bound,
    vc_bound,
)

n, d = symbols("n d", positive=True, integer=True)
eps, delta = symbols("epsilon delta", positive=True)
LAST = 300_000


def scanned(bound, target):
    """One more than the last n that fails, for a bound that has settled by `LAST`."""
    with np.errstate(all="ignore"):
        values = lambdify(n, bound, "numpy")(np.arange(1.0, LAST + 1))
    failing = np.flatnonzero(~(values <= float(target)))
    return 1 if not failing.size else oo if failing[-1] >= LAST - 2 else int(failing[-1]) + 2


def words(*arguments, **keywords):
    return " ".join(str(explain(sample_size, *arguments, **keywords)).split())


# The shapes of textbook bounds, for a dimension k and a failure probability p.
DEVIATIONS = [
    lambda k, p: sqrt(log(2 * k / p) / (2 * n)),
    lambda k, p: log(k / p) / n,
    lambda k, p: sqrt(8 / n * log(4 * ((2 * n) ** k + 1) / p)),
    lambda k, p: sqrt(2 * log(2 * n ** (k + 1)) / n) + sqrt(2 / n * log(1 / p)) + 1 / n,
    lambda k, p: 1 / n + sqrt(1 / n**2 + log(6 * ((2 * n) ** k + 1) / p) / n),
    lambda k, p: sqrt(2 * k * log(E * n / k) / n) + sqrt(log(1 / p) / (2 * n)),
    lambda k, p: (4 + sqrt(k * log(2 * E * n / k))) / sqrt(2 * n),
    lambda k, p: sqrt((k + log(n / p)) / (2 * (n - 1))),
    lambda k, p: 2 / n * (k * log(2 * E * n / k, 2) + log(2 / p, 2)),
    lambda k, p: 8 * (n**k + 1) * exp(-n * p / 32),
    lambda k, p: k * (1 - p) ** n,
    lambda k, p: sqrt(k * log(n) ** 2 / n + log(1 / p) / n),
    lambda k, p: sqrt(log(2 / p) / floor(n / 2)),
    lambda k, p: k * ceiling(log(n + Rational(1, 3), 2)) / sqrt(n),
]


@pytest.mark.parametrize("index", range(len(DEVIATIONS)))
def test_textbook_bounds_agree_with_a_scan(index):
    rng = random.Random(index)
    for target in (Rational(rng.randint(201, 499), 1009), Rational(rng.randint(1100, 9000), 1009)):
        bound = DEVIATIONS[index](S(rng.randint(1, 6)), Rational(1, rng.choice([10, 20, 100])))
        assert sample_size(bound, target, n) == scanned(bound, target), (bound, target)


def test_bounds_that_rise_fall_and_break_down_agree_with_a_scan():
    rng = random.Random(0)
    shapes = [
        lambda a, b: n**2 * exp(-n / a) / b,
        lambda a, b: sqrt(n - a) / n + 1 / (n - b) ** 2,
        lambda a, b: a / (1 + (n - b - S.Half) ** 2),
        lambda a, b: (n - a) * (n - b) / n**3 * 40,
        lambda a, b: Min(1, a / sqrt(n)) + 1 / (n + b),
        lambda a, b: Piecewise((a / n, n <= 3 * b), (b / n**2, True)),
        lambda a, b: log(abs(n - a)) / n - Rational(1, b),
        lambda a, b: a * (-1) ** n / (n + b),
        lambda a, b: a * sin(n) / (n + b),
        lambda a, b: 2 - a / (n + b),
    ]
    for shape in shapes * 3:
        bound, target = shape(rng.randint(2, 30), rng.randint(2, 30)), Rational(rng.randint(100, 3000), 1009)
        # NumPy takes the logarithm of 0 for −∞, and not for a failure.
        poles = [int(k) + 1 for k in range(1, 31) if bound.subs(n, k).has(S.ComplexInfinity, S.NaN)]
        assert sample_size(bound, target, n) == max([scanned(bound, target), *poles]), (bound, target)


@pytest.mark.parametrize(
    ("bound", "target", "size"),
    [
        (1 / n, Rational(1, 7), 7),
        (S.Half**n, Rational(1, 8), 3),
        (sqrt(8 * log(40 * (2 * n + 1)) / n), sqrt(2 * log(8040)) / 5, 100),
        (1 / n, Rational(1, 10**50), 10**50),
        (1 / n, 1 / (10**50 + Rational(1, 10**50)), 10**50 + 1),
        (1 / n, 2, 1),
        (1 - 1 / n, 1, 1),
        (1 + 1 / n, 1, oo),
        (log(n), 100, oo),
        (sqrt(5 - n), 9, oo),
        (sqrt(n - 5) / n**2, 1, 5),
        (1 / (n - 7) ** 2, 100, 8),
        (1 / (2 * n - 15) ** 2, 100, 1),
        ((1 - 5 / n) ** n, Rational(1, 100), 3),
        ((-S.Half) ** n, Rational(1, 10), 3),
        ((-S.Half) ** (n / 2), 9, oo),
        (sqrt((-S.Half) ** n), 9, oo),
        (3, 4, 1),
        (4, 3, oo),
        (100 * log(n), n, 648),
    ],
)
def test_by_hand(bound, target, size):
    assert sample_size(bound, target, n) == size
    assert explain(sample_size, bound, target, n).latex().isascii()


def test_a_power_of_millions_of_digits_is_never_formed():
    expected = math.ceil(math.log(0.05) / math.log1p(-1e-9))
    assert explain(sample_size, (1 - Rational(1, 10**9)) ** n, 0.05, n).result == expected


def test_sauers_bound_as_the_growth_function():
    for k in (3, 11):
        by_hand = sum(math.prod((2 * n - j) / (j + 1) for j in range(i)) for i in range(k + 1))
        found = sample_size(sqrt(8 / n * log(80 * sauer_bound(2 * n, k))), 0.3, n)
        assert found == scanned(sqrt(8 / n * log(80 * by_hand)), 0.3)


@pytest.mark.parametrize(
    "bound",
    [
        sqrt(log(2 * d / delta) / (2 * n)),
        delta + d / sqrt(n),
        2 * d * exp(-2 * n * delta**2),
        d * (1 - delta) ** n,
        n**3 * exp(-n / 10) / 100,
        n**d * exp(-n * delta),
        d * log(n) / n,
        n * exp(-n / 4),
        sqrt(2 * d * log(E * n / d) / n),
        sqrt(8 * log(40 * (2 * n + 1)) / n),
        vc_bound(n, 3, 0.05).total,
        d / sqrt(n) + delta / n,
    ],
    ids=str,
)
def test_a_formula_agrees_with_a_scan_at_any_values(bound):
    size, rng = pickle.loads(pickle.dumps(sample_size(bound, eps, n))), random.Random(1)
    for _ in range(10):
        point = [
            (eps, Rational(rng.choice([150, 400, 1500, 2200, 14000]) + rng.randint(0, 50), 1009)),
            (delta, Rational(rng.choice([1, 1, 7, 20, 31, 40, 130]), 20)),
            (d, rng.randint(1, 3)),
        ]
        rng.shuffle(point)
        values = dict(point)
        expected = scanned(bound.subs(values) + 0 * n, values[eps]) if bound.subs(values).has(n) else None
        assert expected is None or N(size.subs(point)) == N(expected), point


def test_the_forms_of_the_books():
    assert sample_size(finite_class_bound(n, d, delta), eps, n) == ceiling(log(2 * d / delta) / (2 * eps**2))
    assert sample_size(d * exp(-eps * n), delta, n, assume=delta < 1) == ceiling(log(d / delta) / eps)
    assert sample_size(1 / (4 * n * eps**2), delta, n) == ceiling(1 / (4 * delta * eps**2))
    rounds = sample_size(adaboost_margin_bound(S.Half - eps, 0, rounds=n), delta, n, assume=delta < 1)
    assert rounds == ceiling(2 * log(delta) / log(1 - 4 * eps**2))


def test_text_gives_what_sympy_gives():
    for bound, target, name in [
        ("sqrt(8/N ln(4(2N + 1)/0.1))", "10%", "N"),
        (r"\sqrt{\frac{8}{m} \ln(40(2m+1))}", "0,1", "m"),
        ("√(8 ln(80n + 40)/n)", 0.1, n),
        (sqrt(8 * log(80 * n + 40) / n), 0.1, Symbol("n")),
    ]:
        assert sample_size(bound, target, name) == 10947
    assert sample_size("sqrt(ln(40)/(2n))", eps) == ceiling(log(40) / (2 * eps**2))
    plain = sample_size("sqrt(ln(2/δ)/(2n))", "ε")
    values = [plain.subs({"delta": p, "epsilon": e}) for p, e in [(S.Half, S.Half), (0, 1), (3, 1), (1, -1), (2, 0)]]
    assert values == [3, oo, oo, oo, 1]


@pytest.mark.parametrize(
    ("arguments", "keywords", "error", "says"),
    [
        (("1/m", 0.1), {}, InvalidInput, "does not hold n, but only m"),
        ((1 / n, 0.1, 2 * n), {}, InvalidInput, "symbol to solve for"),
        ((1 / n, oo, n), {}, InvalidInput, "target must be finite"),
        ((1 / n, "ln(-eps^2 - 1)", n), {}, InvalidInput, "target is not a real number"),
        (("1/n +", 0.1), {}, InvalidInput, "column"),
        ((n > 1, 0.1, n), {}, InvalidInput, "bound must be a number or a formula"),
        ((1 / n, eps, n), {"assume": n > 3}, InvalidInput, "other symbols"),
        ((1 / n, eps, n), {"assume": "epsilon > 2, epsilon < 1"}, InvalidInput, "no values"),
        ((1 / log(log(n)), 0.01, n), {}, Unsupported, r"10\^300"),
        ((floor((-S.Half) ** n), 2, n), {}, Unsupported, "negative number"),
        ((1 / floor(n / 2), eps, n), {}, Unsupported, "give numbers"),
        ((vc_bound(n, d, delta), eps, n), {}, Unsupported, "assume=epsilon < 1"),
        (((1 - eps) ** (delta * n), 0.1, n), {}, Unsupported, "assume=1 - epsilon > 0"),
    ],
)
def test_refusals(arguments, keywords, error, says):
    with pytest.raises(error, match=says):
        sample_size(*arguments, **keywords)


def test_the_advice_of_a_refusal_works():
    size = sample_size(vc_bound(n, d, delta), eps, n, assume=eps < 1)
    point = {d: 3, delta: Rational(1, 20), eps: Rational(1, 10)}
    assert size.subs(point) == scanned(vc_bound(n, 3, 0.05).total, 0.1)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ((sqrt(log(40) / (2 * n)), 0.05, n), ["Square both sides", "n ≥ 200 ln 40 ≈ 737.78", "N = 738"]),
        ((n**3 * exp(-n / 10) / 100, 0.05, n), ["negative for n > 30", "B(129) ≈ 0.05363 > 0.05", "N = 130"]),
        ((1 / (n - 7) ** 2, 100, n), ["For n > 7", "For those n"]),
        ((sqrt(n - 5) / n**2, 1, n), ["B(4) has no real value"]),
        ((2 * exp(-2 * n * eps**2), delta, n), ["Suppose that δ < 2", "Take logarithms", "so N = 1"]),
        (("1/N", 0.1, "N"), ["N₀ = 10"]),
        ((1 + 1 / n, 1, n), ["stays above 1", "no such N"]),
    ],
)
def test_derivations(arguments, says):
    text = words(*arguments)
    assert [phrase for phrase in says if phrase not in text] == []
