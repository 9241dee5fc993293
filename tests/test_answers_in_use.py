"""Answers stay right under SymPy's own operations, in any thread and any process."""

import itertools
import logging
import multiprocessing
import pickle
import random
import subprocess
import sys
import threading
from fractions import Fraction

import cloudpickle
import flint
import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy.stats import poisson
from sympy import N, Rational, S, Symbol, Tuple, atanh, cos, cosh, erf, exp, lambdify, log, oo, pi, sin, symbols
from sympy.stats import Bernoulli, Binomial, Exponential, Geometric, Normal, Poisson, Uniform

from marginsym import InternalError, InvalidInput, Model, Unsupported, check, explain, latex, plain_text
from marginsym.exact.balls import nodes
from marginsym.exact.balls.enclose import padded
from marginsym.exact.given import meant
from marginsym.exact.integrals import DefiniteIntegral
from marginsym.limits import guarded

x, y, t = symbols("x y t")
a, c = symbols("a c", positive=True)
k = Symbol("k", positive=True, integer=True)
HALF, TINY = S.Half, Rational(1, 10**30)
mp = mpmath.mp.clone()
mp.dps = 120


def agree(got, want, tolerance=1e-12):
    got, want = sp.Float(N(got, 20), 30), sp.Float(N(want, 20) if isinstance(want, sp.Basic) else str(want), 30)
    return abs(got - want) <= tolerance * abs(want)


# Each model, with P(M <= t) from paper for small t and, if it is one formula throughout, for all t < 1.
ON_PAPER = [
    (Model(1 / (1 + exp(-10 * x)), Normal(x, 0, 1)), lambda v: mp.erf(mp.atanh(v) / (5 * mp.sqrt(2))), True),
    (Model(HALF + (1 - cos(x)) / 4, Uniform(x, -1, 1)), lambda v: mp.acos(1 - 2 * v), False),
    (Model(HALF + (cosh(x) - 1) / 4, Uniform(x, -1, 1)), lambda v: mp.acosh(1 + 2 * v), False),
    (Model(HALF + (1 - sin(x)) / 4, Uniform(x, 0, 2)), lambda v: mp.pi / 2 - mp.asin(1 - 2 * v), False),
    (Model(HALF + (1 + cos(x)) / 4, Uniform(x, 2, 4)), lambda v: mp.pi - mp.acos(2 * v - 1), False),
    (Model(1 / (1 + exp(-x)), Uniform(x, -1, 1)), lambda v: 2 * mp.atanh(v), False),
]


@pytest.mark.parametrize(("model", "exact", "is_whole"), ON_PAPER)
def test_digits_at_extreme_levels(model, exact, is_whole):
    levels = [Rational(1, 10**power) for power in (2, 9, 20, 40)]
    for level in levels + [1 - level for level in levels if is_whole]:
        want = exact(mp.mpf(level.p) / level.q)
        assert agree(model.margin_cdf(t).subs(t, level), want), level
        assert agree(pickle.loads(pickle.dumps(model.margin_cdf(level))), want), level


@pytest.mark.parametrize(
    ("eta", "law", "level", "want"),
    [
        (exp(x) / 2, Uniform(x, 0, HALF), TINY, lambda v: 2 * mp.log1p(v)),
        ((1 + erf(x)) / 2, Uniform(x, 0, 100), 1 - TINY, lambda v: mp.erfinv(v) / 100),
        (x * exp(1 - x) / 2, Uniform(x, 0, 1), TINY, lambda v: 1 + mp.lambertw((v - 1) / mp.e)),
    ],
)
def test_constants_beside_a_singular_point(eta, law, level, want):
    assert agree(Model(eta, law).margin_cdf(level), want(mp.mpf(level.p) / level.q))


def test_a_far_tail_keeps_its_digits():
    model = Model(sp.Piecewise((1, (x > 30) & (x < 31)), (0, True)), Normal(x, 0, 1))
    assert agree(model.risk(False), mp.ncdf(-30) - mp.ncdf(-31))


FAMILIES = [
    (HALF + c * (x**k + 1) / 10, lambda: Uniform(x, 0, 2), {c: [Rational(1, 50), TINY], k: [1, 2, 5]}),
    (HALF + c * x**k / 6, lambda: Uniform(x, 0, a), {c: [Rational(1, 10)], k: [1, 3], a: [2, 1, TINY]}),
    (1 / (1 + exp(-a * x)), lambda: Normal(x, 0, c), {a: [10, TINY], c: [1, 10**9]}),
    (HALF + a * (1 - cos(x)) / 4, lambda: Uniform(x, -1, 1), {a: [1, Rational(1, 10**9)]}),
    (a * x, lambda: Uniform(x, 0, 1), {a: [HALF, HALF + TINY, HALF - TINY, 1, 1 - TINY]}),
]


@pytest.mark.parametrize(("eta", "law", "choices"), FAMILIES)
def test_subs_in_any_order_gives_the_model_of_those_numbers(eta, law, choices):
    rng, formula = random.Random(0), Model(eta, law()).margin_cdf(t)
    for _ in range(4):
        values = {symbol: S(rng.choice(options)) for symbol, options in choices.items()}
        distribution = law().pspace.distribution
        kind = Uniform if "Uniform" in type(distribution).__name__ else Normal
        numeric = Model(eta.subs(values), kind(x, *(argument.subs(values) for argument in distribution.args)))
        for level in (S.Zero, Rational(1, 10**12), Rational(1, 10), 1 - Rational(1, 10**7), S.One):
            want = numeric.margin_cdf(level)
            for order in itertools.permutations([*values.items(), (t, level)]):
                got = formula
                for symbol, value in order:
                    got = got.subs(symbol, value)
                assert agree(got, want), order


def test_what_the_caller_built_does_not_spoil_a_question():
    level = 1 - Rational(1, 10**8)
    erf(sp.sqrt(2) * atanh(level) / 10), sin(pi * 2**k / 10)
    assert agree(ON_PAPER[0][0].margin_cdf(level), ON_PAPER[0][1](1 - mp.mpf(10) ** -8))
    exponent = Model(HALF + x**k / 8, Uniform(x, -1, 1)).margin_exponent
    assert check("1/k + sin(pi 2^k/10)", exponent).status == "incorrect"


def test_subs_enters_a_set_with_a_condition():
    region = Model(HALF + (a * x + y) / 8, Uniform(x, -1, 1), Uniform(y, -1, 1)).bayes_region()
    quarter = Rational(1, 4)
    assert [region.subs(a, 2).contains(Tuple(quarter, v)) for v in (-quarter, -3 * quarter)] == [True, False]


@pytest.mark.parametrize(
    "model",
    [
        Model(HALF + x * exp(-(x**2)), Uniform(x, 0, 1)),
        Model(HALF + (x**3 - HALF) / 4, Uniform(x, 0, 1)),
        Model(HALF + (cos(x) - x) / 5, Uniform(x, 0, 2)),
        Model(1 / (1 + exp(-x)), Normal(x, 0, 1)),
    ],
)
@pytest.mark.parametrize("cse", [False, True])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_lambdify_gives_the_same_real_numbers(model, cse):
    curve = lambdify(t, model.margin_cdf(t), cse=cse)
    for level in (0.0, 0.13, 0.3, 0.8, 1.0):
        assert np.asarray(curve(level)).dtype == float
        assert curve(level) == pytest.approx(float(model.margin_cdf(level)), abs=1e-12)


def test_our_printers_undo_the_portable_forms():
    assert "re" not in plain_text(Model(HALF + x * exp(-(x**2)), Uniform(x, 0, 1)).margin_cdf(t)).split("where")[0]
    assert "(1 + t)/(1 − t)" in plain_text(Model(1 / (1 + exp(-x)), Normal(x, 0, 1)).margin_cdf(t))


def test_a_lambdified_answer_means_the_same_in_another_process():
    own = lambdify(t, Model(HALF + (cos(x) - x) / 10, Uniform(x, 0, 2)).margin_cdf(t))
    worker = "import pickle, sys; print(float(pickle.load(sys.stdin.buffer)(0.13)))"
    done = subprocess.run([sys.executable, "-c", worker], input=cloudpickle.dumps(own), capture_output=True, check=True)
    ends = [mp.findroot(lambda v, level=level: mp.cos(v) - v - 5 * level, 1) for level in (0.13, -0.13)]
    assert float(done.stdout) == pytest.approx(float(ends[1] - ends[0]) / 2)


def test_a_cut_series_is_unknown_past_its_precision():
    *_, known, unknown = padded(flint.arb_series([1, 2], prec=3), 4)
    assert known == 0 and not unknown.is_finite()


def test_no_zero_is_lost_beside_a_thread_that_evaluates():
    root, stop = Model(HALF + (cos(x) - x) / 10, Uniform(x, 0, 2)).margin_cdf(t), threading.Event()

    def evaluate():
        while not stop.is_set():
            N(root.subs(t, Rational(13, 100)))

    thread = threading.Thread(target=evaluate)
    thread.start()
    try:
        for phase in range(6):
            wave = sin(9 * x + Rational(phase, 7)) - x**2 / 3 + exp(x) / 5
            want = np.count_nonzero(np.diff(np.sign(lambdify(x, wave)(np.linspace(0, 3, 10_001)))))
            assert len(Model(HALF + wave / 30, Uniform(x, 0, 3)).threshold_set()) == want
    finally:
        stop.set()
        thread.join()


def _in_the_child():
    sys.exit(flint.ctx.prec != 53 or Model(x, Uniform(x, 0, 1)).bayes_risk() != Rational(1, 4))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_fork_during_a_question_leaves_a_sound_child():
    begun = threading.Event()

    def question():
        with flint.ctx.workprec(999):
            begun.set()
            threading.Event().wait(0.2)

    threading.Thread(target=guarded, args=[question]).start()
    begun.wait()
    child = multiprocessing.get_context("fork").Process(target=_in_the_child)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_float_means_the_decimal_or_the_fraction_that_was_typed():
    rng = random.Random(0)
    for _ in range(3000):
        decimal = Fraction(rng.randrange(1, 10 ** rng.randrange(1, 13)), 10 ** rng.randrange(12))
        fraction = Fraction(rng.randrange(1, 10**4), rng.randrange(1, 10**4))
        assert (meant(float(decimal)), meant(float(fraction))) == (decimal, fraction)
    assert all(meant(1 / float(typed)) == 1 / Fraction(typed) for typed in ("123456.7891", "366289.2325", "3.14159265"))
    assert (meant(0.1 + 0.2), meant(987243.7989)) == (Fraction(3, 10), Fraction(9872437989, 10**4))


def test_a_random_variable_never_loses_its_law():
    model, noise = Model(x, Uniform(x, 0, 1)), Uniform("w", 0, 1)
    for ask in (
        lambda: model.risk(x >= noise),
        lambda: model.margin_cdf(noise),
        lambda: model.tsybakov_constant(noise),
    ):
        with pytest.raises(Unsupported, match="random variable w"):
            ask()


def test_huge_powers_stay_as_powers():
    risk = Model.from_classes(Geometric(x, 1e-9), Geometric(x, 2e-9)).bayes_risk()
    assert float(pickle.loads(pickle.dumps(risk))) == pytest.approx(3 / 8, abs=1e-8)
    assert len(str(risk)) < 200 and len(latex(risk)) < 400
    formula = Model(x**0.6931471805599453, Uniform(x, 0, 1)).margin_cdf(t)
    assert float(formula.subs(t, Rational(3, 10))) == pytest.approx(0.65 ** (1 / np.log(2)) - 0.35 ** (1 / np.log(2)))
    # The caller's own powers are SymPy's again.
    assert guarded(lambda: S(3) ** 20000).func.__name__ == "HugePower" and (S(3) ** 20000).is_Integer


def test_a_huge_factorial_is_refused():
    with pytest.raises(Unsupported, match="digits"):
        guarded(lambda: sp.factorial(10**9))
    assert float(Model.from_classes(Poisson(x, 100), Poisson(x, 120)).bayes_risk()) == pytest.approx(0.1699, abs=1e-3)


def test_a_fraction_of_any_length_prints():
    table = {j: (Rational(1, 12), Rational(1, 10**400 + j)) for j in range(1, 13)}
    risk = Model.from_table(table).bayes_risk()
    assert risk.doit() == sum(p * eta for p, eta in table.values())
    assert len(str(risk)) > 8000 and sp.latex(risk).startswith(r"\frac") and agree(risk, mp.mpf(10) ** -400)
    assert pickle.loads(pickle.dumps(risk)) == risk
    assert float(Model(x / 1000, Binomial(x, 1000, 0.12345)).bayes_risk()) == pytest.approx(0.12345)


def test_n_says_when_it_has_no_digits(monkeypatch):
    with pytest.raises(Unsupported, match="cannot prove any digits"):
        N(1 + DefiniteIntegral(1 / x, (x, 1, oo)))
    monkeypatch.setattr(nodes, "DEFAULT_SECONDS", 0.05)
    monkeypatch.setattr(DefiniteIntegral, "enclosure", lambda *_: any(False for _ in itertools.count()))
    with pytest.raises(Unsupported, match="time limit"):
        N(2 + DefiniteIntegral(exp(sin(x)), (x, 0, 100)))


def test_str_evaluates_no_integral(monkeypatch):
    value = DefiniteIntegral(x**x, (x, 0, 2)) + sp.sqrt(DefiniteIntegral(x**x, (x, 0, 3)))
    monkeypatch.setattr(DefiniteIntegral, "enclosure", None)
    assert str(value).count("Integral") == 2


def test_a_wrong_call_is_a_type_error():
    model = Model(x, Uniform(x, 0, 1))
    calls = [model.tsybakov_constant, lambda: model.margin_cdf(tie=False), lambda: explain(model.risk)]
    for call in [*calls, lambda: Model.from_table({1: (1, 1)}, cost=2), lambda: check("1", model.risk)]:
        with pytest.raises(TypeError):
            call()


def test_a_bug_is_no_refusal(internal_errors, monkeypatch):
    monkeypatch.setattr("marginsym.geometry.line.LineGeometry.tie_mass", lambda _: 1 / 0)
    model = Model(x, Uniform(x, 0, 1))
    for call in (model.tie_mass, lambda: explain(model), lambda: check("0", model.tie_mass)):
        with pytest.raises(InternalError, match="bug in marginsym") as caught:
            call()
        assert isinstance(caught.value.__cause__, ZeroDivisionError)
    internal_errors.clear()


def test_equal_ends_that_sympy_cannot_compare():
    p = Symbol("p", positive=True)
    region = Model.from_classes(Uniform(x, 0, 1), Exponential(x, 1), p).bayes_region().subs(p, Rational(3, 5))
    assert region == sp.Interval(0, log(Rational(3, 2))) | sp.Interval.open(1, oo)


def test_the_log_names_the_methods_and_their_refusals(caplog):
    with caplog.at_level(logging.DEBUG, "marginsym"), pytest.raises(Unsupported):
        Model(x**x / 2, Uniform(x, 0, 1)).bayes_risk()
        Model((1 + x**10**6 - x) / 2, Uniform(x, 0, 1)).bayes_risk()
    assert "mellin_integral does not apply to x**x" in caplog.text
    assert "check_degree refused" in caplog.text


def test_a_logarithm_beside_one_keeps_its_digits():
    excess = Model((1 + sp.tanh(a * x)) / 2, Uniform(x, -1, 1)).excess_risk(x >= HALF)
    assert agree(excess.subs(a, TINY), TINY / 16)
    # As the two deviations meet, the boundary tends to the points of inflection.
    region = Model.from_classes(Normal(x, 0, 1), Normal(x, 0, c)).bayes_region().subs(c, 1 + TINY)
    assert sorted(float(N(end)) for end in region.boundary) == pytest.approx([-1, 1])


def test_a_range_that_ends_at_an_integer_part_prints():
    region = Model.from_classes(Poisson(x, 1), Poisson(x, a), assume=a > 1).bayes_region()
    assert "Range" in sp.latex(region) and "Range" in sp.pretty(region) and "Range" not in latex(region)
    # 3^x > e^2 from x = 2 on.
    assert pickle.loads(pickle.dumps(region)).subs(a, 3) == sp.Range(2, oo)


def test_a_constant_lambert_function_is_real_in_a_lambdified_formula():
    curve = lambdify(t, Model(HALF + (x * exp(-x) - Rational(1, 10)) / 2, Uniform(x, 0, 1)).margin_asymptotic(t))
    root = -float(mp.lambertw(-0.1))
    assert np.asarray(curve(0.1)).dtype == float and curve(0.1) == pytest.approx(0.2 * np.exp(root) / (1 - root))


def test_poisson_classes_with_large_means():
    model = Model.from_classes(Poisson(x, 2000), Poisson(x, 2100))
    counts = np.arange(4000)
    zero, one = poisson.pmf(counts, 2000), poisson.pmf(counts, 2100)
    risk, mass = model.bayes_risk(), model.margin_cdf(HALF)
    assert len(str(risk)) < 150 and float(risk) == pytest.approx(np.minimum(zero, one).sum() / 2)
    assert len(str(mass)) < 25_000
    assert float(mass) == pytest.approx((zero + one)[2 * abs(one - zero) <= zero + one].sum() / 2)
    typed = r"1/2 - 1/2 \sum_{k=0}^{2049} (e^{-2000} 2000^k - e^{-2100} 2100^k)/k!"
    assert check(typed, model.bayes_risk).status == check(str(risk), model.bayes_risk).status == "correct"


def test_a_huge_power_is_the_same_however_it_is_typed():
    risk = Model.from_classes(Geometric(x, 0.0001), Geometric(x, 0.0002)).bayes_risk
    assert "6931" in str(risk())
    for typed in ("(1 - 0.9999^6931 + 0.9998^6931)/2", "(1 - 0.9999^6931 + 0.9998*0.9998^6930)/2"):
        assert check(typed, risk).status == "correct"


def test_errors_count_coordinates_from_one_but_quote_what_was_typed():
    vector = sp.stats.MultivariateNormal("X", [0, 0], [[1, 0], [0, 1]])
    with pytest.raises(InvalidInput, match="at x₂ = "):
        Model(vector[1], vector).bayes_risk()
    with pytest.raises(InvalidInput, match=r"'X\[2\]' is not a coordinate"):
        check("X[2] > 0", Model(1 / (1 + exp(-vector[0])), vector).bayes_region)


@pytest.mark.parametrize("factors", [(10007, 10009), (Rational(12345, 677), log(3)), (sp.sqrt(15), 1234567)])
def test_a_product_of_roots_may_be_a_huge_power(factors):
    power, want = Rational(2999, 3001), float(sp.Mul(*factors)) ** (2999 / 3001)
    assert float(guarded(lambda: sp.Mul(*factors) ** power)) == pytest.approx(want)
    assert float(guarded(lambda: sp.Mul(*(S(factor) ** power for factor in factors)))) == pytest.approx(want)


def test_an_answer_with_lamberts_function_has_a_derivative():
    # With M = 2x·exp(1 - 2x) and X uniform on [0, 1/2], the density of M at x = 1/4 is 2/M′ = 2/√e.
    level = Symbol("t")
    law = Model((1 + 2 * x * exp(1 - 2 * x)) / 2, Uniform(x, 0, Rational(1, 2))).margin_cdf(level)
    assert law.has(sp.LambertW)
    assert float(law.diff(level).subs(level, exp(Rational(1, 2)) / 2)) == pytest.approx(2 / np.exp(0.5))


@pytest.mark.parametrize("start", [0, 3, 20])
def test_an_integral_of_a_bessel_function_has_digits(start):
    y = Symbol("y")
    tail = Model("1/2", Normal(x, 0, 1), Normal(y, 0, 1)).probability(x * y > start)
    wanted = mpmath.quad(lambda v: mpmath.exp(-(v**2) / 2) * mpmath.erfc(start / v / mpmath.sqrt(2)), range(15))
    assert float(N(tail)) == pytest.approx(float(wanted / mpmath.sqrt(2 * mpmath.pi)), rel=1e-9)


def test_the_largest_of_long_formulas_survives_pickle_and_subs():
    alpha, half = Symbol("alpha", positive=True), Rational(1, 2)
    model = Model.from_classes("x ~ Exponential(1/2)", "x ~ Gamma(3, 1)")
    constant = pickle.loads(pickle.dumps(model.tsybakov_constant(alpha)))
    grid = np.linspace(0, 60, 600_001)
    zero, one = np.exp(-grid / 2) / 2, grid**2 * np.exp(-grid) / 2
    margins = abs(one - zero) / (one + zero)
    order = np.argsort(margins)
    ratios = np.cumsum((zero + one)[order] / 2e4) / np.sqrt(margins[order])
    assert float(constant.subs(alpha, half)) == pytest.approx(ratios.max(), rel=1e-3)


def test_later_terms_at_roots_without_a_formula_can_be_printed_and_evaluated():
    level = Symbol("t")
    terms = Model.from_classes("x ~ Logistic(0, 1)", "x ~ Logistic(0, 2)", "1/4").margin_asymptotic(level, terms=3)

    def weights(v):
        return 3 * mpmath.sech(v / 2) ** 2 / 16, mpmath.sech(v / 4) ** 2 / 32

    with mpmath.workdps(30):
        small = mpmath.mpf(1) / 100
        ends = [
            mpmath.findroot(lambda v, s=s: weights(v)[1] * (1 - s) - weights(v)[0] * (1 + s), 4)
            for s in (-small, small)
        ]
        wanted = 2 * mpmath.quad(lambda v: sum(weights(v)), ends)
    assert float(terms.subs(level, Rational(1, 100))) == pytest.approx(float(wanted), rel=1e-11)
    assert str(terms).count("(") == str(terms).count(")") and r"\left(" in sp.latex(terms)


def test_a_least_excess_risk_whose_powers_have_long_exponents():
    grid = np.linspace(0, 8, 800_001)[1:]
    zero, one = 2 * grid * np.exp(-(grid**2) / 2) / 3, grid / 0.49 * np.exp(-(grid**2) / 0.98) / 3
    order = np.argsort(abs(one - zero) / (one + zero))
    wanted = np.interp(0.1, np.cumsum((zero + one)[order]) * 1e-5, np.cumsum(abs(one - zero)[order]) * 1e-5)
    model = Model.from_classes("x ~ Rayleigh(1)", "x ~ Rayleigh(0.7)", "1/3")
    assert float(model.least_excess_risk(0.1)) == pytest.approx(wanted, rel=1e-4)


def test_subs_passes_over_a_set_that_has_no_value_at_the_first_parameter():
    theta, w = Symbol("theta", real=True), Symbol("w", positive=True)
    model = Model.from_classes(
        [Normal(x, 0, 1), Bernoulli("y", Rational(1, 2))], [Normal(x, theta, 1), Bernoulli("y", w)]
    )
    # With θ = 0 only y decides, and y = 1 is likelier in class 1.
    region = model.bayes_region().subs(theta, 0).subs(w, Rational(2, 3))
    assert region.contains(Tuple(5, 1)) is S.true and region.contains(Tuple(5, 0)) is S.false
