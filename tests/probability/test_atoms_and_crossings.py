"""Margins of two count laws, of atoms with several parameters, and at crossings that have no short formula."""

import mpmath
import numpy as np
import pytest
from scipy import optimize, stats
from sympy import E, Rational, S, exp, log, oo, symbols
from sympy.stats import Binomial, Gamma, Geometric, Laplace, NegativeBinomial, Normal, Poisson, StudentT, Uniform

from marginsym import Mixture, Model, explain

x, t = symbols("x t")
a, b, p = symbols("a b p", positive=True)
HALF, QUARTER = S.Half, Rational(1, 4)


@pytest.mark.parametrize("alpha", [0.25, 0.75])
@pytest.mark.parametrize(
    ("laws", "twins"),
    [
        ((NegativeBinomial(x, 3, HALF), Poisson(x, 1)), (stats.nbinom(3, 0.5), stats.poisson(1))),
        ((Poisson(x, HALF), Geometric(x, 0.2)), (stats.poisson(0.5), stats.geom(0.2))),
    ],
)
def test_the_constant_where_margins_pile_up_as_fast_as_a_factorial(laws, twins, alpha):
    first, second = (twin.pmf(np.arange(150)) / 2 for twin in twins)
    margins = abs(second - first) / (first + second)
    order = np.argsort(margins)
    ratios = np.cumsum((first + second)[order]) / margins[order] ** alpha
    assert float(Model.from_classes(*laws).tsybakov_constant(alpha)) == pytest.approx(ratios.max(), rel=1e-12)


def test_the_exponent_of_two_poisson_classes_is_0_just_where_a_count_is_a_tie():
    exponent = Model.from_classes(Poisson(x, b), Poisson(x, a), Rational(1, 3)).margin_exponent()
    # The weights agree at x = (a - b + ln 2)/ln(a/b), which is 3, 0, 5/2 and then no whole number.
    rates = [(4 * log(2), 2 * log(2)), (1, 1 + log(2)), (3 * log(2), 3 * log(2) / 2), (1, 2), (1, 1)]
    assert [exponent.subs({a: first, b: second}) for first, second in rates] == [0, 0, oo, oo, oo]


@pytest.mark.parametrize(("chance", "prior"), [(0.6, 0.4), (0.2, 0.5), (0.5, 0.5), (1, 0.1)])
def test_binomial_classes_with_two_parameters_at_one_level(chance, prior):
    mass = Model.from_classes(Binomial(x, 3, HALF), Binomial(x, 3, a), p).margin_cdf(QUARTER)
    first, second = (share * stats.binom.pmf(range(4), 3, q) for share, q in ((1 - prior, 0.5), (prior, chance)))
    expected = (first + second)[abs(second - first) <= (first + second) / 4].sum()
    assert float(mass.subs({a: Rational(str(chance)), p: Rational(str(prior))})) == pytest.approx(expected)


def test_a_table_of_parameters_at_one_level():
    model = Model.from_table({"u": (0.2, a), "v": (0.5, b), "w": (0.3, p)})
    mass = model.margin_cdf(QUARTER)
    assert mass.subs({a: Rational(3, 8), b: Rational(3, 4), p: HALF}) == HALF
    assert mass.subs({a: 1, b: HALF, p: 1}) == HALF
    assert "adds its probability" in str(explain(model.margin_cdf, QUARTER))


def test_three_terms_at_the_root_of_a_quintic():
    terms = Model(HALF + (x**5 + x - 1) / 4, Uniform(x, 0, 1)).margin_asymptotic(t, terms=3)
    low, high = (mpmath.findroot(lambda u, s=s: (u**5 + u - 1) / 2 - s, 0.75) for s in (-0.01, 0.01))
    assert float(terms.subs(t, Rational(1, 100))) == pytest.approx(float(high - low), rel=1e-10)


def test_two_terms_where_a_student_class_meets_a_normal_one():
    model = Model.from_classes(StudentT(x, 2), Normal(x, 2, 1), 0.6, false_positive_cost=2)
    first, second = stats.t(2), stats.norm(2)

    def mass_up_to(level, start):
        def excess(u):
            weights = 0.4 * first.pdf(u), 0.6 * second.pdf(u)
            return (weights[1] - 2 * weights[0]) / sum(weights) - level

        end = optimize.brentq(excess, start, start + 3, xtol=1e-15)
        return 0.4 * first.cdf(end) + 0.6 * second.cdf(end)

    expected = sum(abs(mass_up_to(0.01, start) - mass_up_to(-0.01, start)) for start in (-0.5, 2.5))
    terms = model.margin_asymptotic(t, terms=2)
    assert float(terms.subs(t, Rational(1, 100))) == pytest.approx(expected, rel=1e-7)
    assert "t³" in str(explain(model.margin_asymptotic, t, terms=2))


def test_a_law_with_the_w_function_can_be_differentiated_and_asked_about():
    t = symbols("t", real=True)  # SymPy differentiates re(…) only in a real symbol.
    law = Model.from_classes(Gamma(x, 1, 1), Gamma(x, 2, HALF)).margin_cdf(t)
    low, high = (float(law.subs(t, Rational(5000 + way, 100_000))) for way in (-1, 1))
    assert float(law.diff(t).subs(t, Rational(1, 20))) == pytest.approx((high - low) / 2e-5, rel=1e-6)
    model = Model(x * exp(x) / (2 * a), Uniform(x, 0, 1), assume=(a > 2) & (a < E))
    mass = Model(HALF, Uniform(x, 0, 9)).probability(x < next(iter(model.threshold_set())))
    assert float(mass.subs(a, 2.5)) == pytest.approx(float(mpmath.lambertw(2.5)) / 9)


def test_a_laplace_class_outweighs_a_mixture_of_normals_on_both_tails():
    mixture = Mixture((QUARTER, Normal(x, 0, HALF)), (1 - QUARTER, Normal(x, 0, 1)))
    risk = Model.from_classes(Laplace(x, 1, 2), mixture, Rational(1, 3)).bayes_risk()
    ticks = np.linspace(-10, 10, 400_001)
    first, second = (
        2 * stats.laplace.pdf(ticks, 1, 2),
        stats.norm.pdf(ticks, 0, 0.5) / 4 + 3 * stats.norm.pdf(ticks) / 4,
    )
    assert float(risk) == pytest.approx(np.minimum(first, second).sum() * 5e-5 / 3, rel=1e-8)
