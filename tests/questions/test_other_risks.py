import mpmath
import pytest
from sympy import (
    Abs,
    E,
    Integral,
    Max,
    N,
    Piecewise,
    Rational,
    S,
    Symbol,
    atan,
    cos,
    erf,
    exp,
    lambdify,
    log,
    pi,
    sin,
    sqrt,
    tanh,
)
from sympy.stats import Bernoulli, Cauchy, Exponential, Geometric, Laplace, Normal, Pareto, Uniform, Zeta

from marginsym import InvalidInput, Model, Unsupported, explain, psi_transform

x, z, t, p = map(Symbol, "xztp")
UNIFORM = Model(x, Uniform(x, 0, 1))
HALVING = Model((1 + 2**-x) / 2, Geometric(x, 0.5))
LOSSES = [
    (Max(0, 1 - z) ** 2, lambda u: max(0, 1 - u) ** 2),
    (Abs(1 - z), lambda u: abs(1 - u)),
    ((1 - z) ** 4, lambda u: (1 - u) ** 4),
    (log(1 + exp(-z), 2), lambda u: mpmath.log(1 + mpmath.exp(-u), 2)),
    (exp(-z) + z**2, lambda u: mpmath.exp(-u) + u * u),
    (Max(0, 1 - z, (3 - z) / 4), lambda u: max(0, 1 - u, (3 - u) / 4)),
    (
        Piecewise((0.5 - z, z < 0), ((1 - z) ** 2 / 2, z < 1), (0, True)),
        lambda u: 0.5 - u if u < 0 else max(0, 1 - u) ** 2 / 2,
    ),
]


def least(phi, first, second):
    """By ternary search."""

    def paid(f):
        return first * phi(f) + second * phi(-f)

    low, high = -20, 20
    for _ in range(90):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (low, right) if paid(left) < paid(right) else (left, high)
    return float(paid(low))


@pytest.mark.parametrize(("loss", "phi"), LOSSES)
def test_psi_against_a_search(loss, phi):
    for level in (Rational(1, 10), Rational(4, 5)):
        wanted = phi(0) - least(phi, float(1 + level) / 2, float(1 - level) / 2)
        assert float(N(psi_transform(loss, t).subs(t, level))) == pytest.approx(wanted, abs=1e-9)
        assert float(N(psi_transform(loss, level))) == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize(("loss", "phi"), [*LOSSES, (exp(z), mpmath.exp), (Max(0, -z), lambda u: max(0, -u))])
def test_surrogate_risk_with_costs_against_a_search(loss, phi):
    etas = (0.1, 0.6, 0.7, 0.95)
    m = Model.from_table({eta: (0.25, eta) for eta in etas}, false_positive_cost=2)
    wanted = sum(least(phi, eta, 2 * (1 - eta)) for eta in etas) / 4
    assert float(N(m.surrogate_risk(loss))) == pytest.approx(wanted, abs=1e-9)


def test_named_losses():
    assert [psi_transform(name, t) for name in ("Hinge", "SQUARED", "exponential")] == [t, t**2, 1 - sqrt(1 - t**2)]
    assert psi_transform("logistic", 1) == psi_transform("logistic", t).subs(t, 1) == log(2)
    assert Model.from_classes(Normal(x, -1, 1), Normal(x, 1, 1)).surrogate_risk("exponential") == exp(-S.Half)


@pytest.mark.parametrize(
    ("loss", "cause"),
    [
        (1 - tanh(z), "convex"),
        (Piecewise((1, z < 0), (0, True)), "continuous"),
        (Piecewise((1 - z, z < 0), (exp(-2 * z), True)), "slope drops"),
        (1 - z, "bounded below"),
        (Max(0, -z), "calibrated"),
        (-log(z), "defined"),
        (t * x, "one symbol"),
        (exp(-t * z), "t is a parameter"),
        ("ramp", "hinge"),
    ],
)
def test_a_bad_loss_is_named(loss, cause):
    with pytest.raises(InvalidInput, match=cause):
        psi_transform(loss, t)


def test_nearest_neighbours():
    assert [UNIFORM.knn_risk(k) for k in (1, 3, 5)] == [Rational(1, 3), Rational(3, 10), Rational(2, 7)]
    assert Model(0.75, Uniform(x, 0, 1), false_positive_cost=2).knn_risk(1) == Rational(9, 16)
    for k in (0, 2, 1.5):
        with pytest.raises(InvalidInput, match="odd"):
            UNIFORM.knn_risk(k)
    with pytest.raises(Unsupported, match="limit"):
        UNIFORM.knn_risk(10001)


@pytest.mark.parametrize(
    ("model", "share", "wanted"),
    [
        (Model(0.5 + x**2 / 8, Uniform(x, -1, 1)), S.Half, Rational(1, 96)),
        (Model((1 + sin(x)) / 2, Uniform(x, 0, 3 * pi)), Rational(2, 3), 1 / pi),
        (Model(Max(0.5, x), Uniform(x, 0, 1)), Rational(3, 4), Rational(1, 16)),
        (Model(0.5 + (x**2 - 0.25) / 2, Uniform(x, -1, 1)), sqrt(2) / 2, (4 - sqrt(2)) / 24),
        (HALVING, Rational(3, 8), Rational(1, 48) + Rational(1, 32)),
        (HALVING, S.One, Rational(1, 3)),
        (HALVING, S.Zero, S.Zero),
    ],
)
def test_least_excess_risk_on_paper(model, share, wanted):
    for found in (model.least_excess_risk(share), model.least_excess_risk(p).subs(p, share)):
        assert float(N(found)) == pytest.approx(float(wanted), abs=1e-12)


def test_least_excess_risk_in_a_heavy_tail():
    wanted = 6 / mpmath.pi**2 * mpmath.zeta(3, 2) + 0.5 - 6 / mpmath.pi**2 * mpmath.zeta(2, 2)
    assert float(N(Model((1 + 1 / x) / 2, Zeta(x, 2)).least_excess_risk(0.5))) == pytest.approx(float(wanted))
    with pytest.raises(InvalidInput, match=r"\[0, 1\]"):
        UNIFORM.least_excess_risk(1.5)


def test_derivations_keep_the_name_of_eta():
    assert "2 − 2η,  η > 1/2" in str(explain(UNIFORM.surrogate_risk, "hinge"))
    assert "ηP(B ≤ 1)" in str(explain(UNIFORM.knn_risk, 3))


def test_the_formula_in_p_holds_at_1_where_its_terms_are_singular():
    m = Model.from_classes(Normal(x, 2, 0.5), Normal(x, 1.5, 0.2), prior=1 / 3, false_positive_cost=2)
    mean_margin = Rational(5, 3) - 2 * m.bayes_risk()
    assert float(N(m.least_excess_risk(p).subs(p, 1))) == pytest.approx(float(N(mean_margin)))


def test_a_perfect_square_under_a_root_leaves_no_cases():
    z, t = Symbol("z"), Symbol("t")
    assert psi_transform(sqrt(1 + z**2) - z, t) == 1 - sqrt(1 - t**2)
    assert "f* = (2η − 1)/(2√(η(1 − η)))" in str(explain(psi_transform, sqrt(1 + z**2) - z, t))


def test_the_entropy_and_the_costs_are_written_as_on_a_blackboard():
    assert "H(η) = −η ln η − (1 − η) ln(1 − η)" in str(explain(UNIFORM.surrogate_risk, "logistic"))
    costly = Model(x, Uniform(x, 0, 1), false_negative_cost=3)
    assert "3ηφ(f) + (1 − η)φ(−f)." in str(explain(costly.surrogate_risk, "hinge"))


@pytest.mark.parametrize("low", [0, -1])
def test_a_quantile_under_two_square_roots_has_a_closed_form(low):
    # On [0, 1] the rule disagrees on an interval (a, a + p) with a² + (a + p)² = 1, so Q(p) = p√(2 - p²).
    p = Symbol("p")
    found = Model(x**2, Uniform(x, low, 1)).least_excess_risk(p)
    assert (found - (2 * sqrt(2) - (2 - p**2) ** Rational(3, 2)) / 3).expand() == 0


@pytest.mark.parametrize("power", [2, 3])
def test_a_loss_whose_two_sides_have_a_fixed_product(power):
    assert psi_transform((sqrt(1 + z**2) - z) ** power, t) == 1 - sqrt(1 - t**2)


def test_a_quantile_is_taken_along_the_feature():
    # The rule disagrees on |x| < p, and pays the integral of (x³ + x)/4.
    assert Model(0.5 + (x**3 + x) / 8, Uniform(x, -1, 1)).least_excess_risk(p) == p**4 / 16 + p**2 / 8
    found = Model(1 / (1 + exp(-x)), Normal(x, 0, 1)).least_excess_risk(0.5)
    wanted = 2 * mpmath.quad(lambda u: mpmath.tanh(u / 2) * mpmath.npdf(u), [0, mpmath.sqrt(2) * mpmath.erfinv(0.5)])
    assert float(N(found)) == pytest.approx(float(wanted)) and not found.has(tanh)


def test_the_cubed_hinge_is_elementary():
    loss = Max(0, 1 - z) ** 3
    assert Model(x, Uniform(x, 0, 1)).surrogate_risk(loss) == 3 * pi / 2 - 4
    assert Model(1 / (1 + exp(-x)), Laplace(x, 0, 1)).surrogate_risk(loss) == 16 * log(2) - 2 * pi - 4


def test_a_wave_under_a_cauchy_law():
    # By the Fourier series of |cos(x)|, and E[cos(kX)] = exp(-k).
    model = Model((1 + cos(x)) / 2, Cauchy(x, 0, 1))
    assert (model.bayes_risk() - (S.Half - (E + 1 / E) * atan(1 / E) / pi)).expand() == 0


@pytest.mark.parametrize(
    ("eta", "law", "density", "cuts"),
    [
        (x / (1 + x), Pareto(x, 1, 2), lambda v: 2 / v**3, [1, 2, mpmath.inf]),
        ((1 + erf(x)) / 2, Normal(x, 0, 1), mpmath.npdf, [-9, 0, 9]),
    ],
)
def test_digits_where_one_minus_eta_cancels_in_a_tail(eta, law, density, cuts):
    def least(v):
        e = lambdify(x, eta, "mpmath")(v)
        return 8 * e * (1 - e) / (mpmath.sqrt(e) + mpmath.sqrt(1 - e)) ** 2 * density(v)

    assert abs(N(Model(eta, law).surrogate_risk(Max(0, 1 - z) ** 3)) - mpmath.quad(least, cuts)) < 1e-10


def test_a_quantile_on_two_unlike_curves():
    # With u = exp(-x), M = -2u log(u) and u is uniform.
    low, high = mpmath.findroot(lambda u, v: (u * mpmath.log(u) - v * mpmath.log(v), u + 1 - v - 0.5), (0.15, 0.65))
    wanted = sum(mpmath.quad(lambda u: -2 * u * mpmath.log(u), ends) for ends in ([0, low], [high, 1]))
    found = Model(S.Half + x * exp(-x), Exponential(x, 1)).least_excess_risk(S.Half)
    assert not found.has(Integral)
    assert abs(N(found) - wanted) < 1e-12


def test_the_derivation_of_a_formula_in_p():
    text = str(explain(Model(S.Half + x**2 / 8, Uniform(x, -1, 1)).least_excess_risk, p))
    assert "Q(p) = p²/4" in text
    assert "p³/12" in text


def test_a_margin_law_by_cases():
    model = Model(S.Half + x * z / 2, Uniform(x, 0, 1), Bernoulli(z, S.Half))
    assert "By the law of total probability" in str(explain(model.margin_cdf, t))
    assert model.least_excess_risk(Rational(3, 4)) == Rational(1, 16)
