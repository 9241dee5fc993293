"""Counts beside other features, against sums worked out on paper or term by term."""

import numpy as np
import pytest
from scipy import stats
from sympy import Eq, Function, Min, Rational, exp, oo, symbols
from sympy.stats import Binomial

from marginsym import Model, Unsupported, check, explain

x, y = symbols("x y")
VALUES = np.arange(60)
WITH_ANY_PRIOR = Model.from_classes("x ~ Poisson(1)", "x ~ Poisson(2)", prior=symbols("p"))


def test_two_geometric_waits():
    model = Model("1/2", "x ~ Geometric(1/3)", "y ~ Geometric(1/2)")
    # In each round x alone ends with chance 1/6, and some wait ends with chance 2/3.
    assert model.probability(x < y) == Rational(1, 4)
    assert model.expectation(Min(x, y)) == Rational(3, 2)


def test_a_sum_of_poisson_counts_is_poisson():
    model = Model("1/2", "x ~ Poisson(2)", "y ~ Poisson(3)")
    assert model.probability(Eq(x + y, 2)) == 25 * exp(-5) / 2
    assert model.expectation((x - y) ** 2) == 6


def test_naive_bayes_with_poisson_features():
    model = Model.from_classes(["x ~ Poisson(1)", "y ~ Poisson(3)"], ["x ~ Poisson(2)", "y ~ Poisson(5)"], 0.4)
    weights = [
        p * np.outer(*(stats.poisson.pmf(VALUES, mean) for mean in means))
        for p, means in [(0.6, (1, 3)), (0.4, (2, 5))]
    ]
    assert float(model.bayes_risk()) == pytest.approx(np.minimum(*weights).sum(), abs=1e-12)
    assert float(model.posterior(at=(1, 4))) == pytest.approx(weights[1][1, 4] / sum(weights)[1, 4])
    assert "Poisson" in str(explain(model.bayes_risk))
    assert check("0", model.bayes_decision, (0, 0)).status == "correct"


def test_a_count_beside_a_normal_feature():
    model = Model.from_classes(["x ~ Poisson(1)", "y ~ N(0, 1)"], ["x ~ Poisson(2)", "y ~ N(1, 1)"])
    cuts = 1.5 - VALUES * np.log(2)
    errors = stats.poisson.pmf(VALUES, 1) * stats.norm.sf(cuts) + stats.poisson.pmf(VALUES, 2) * stats.norm.cdf(
        cuts - 1
    )
    assert float(model.bayes_risk()) == pytest.approx(errors.sum() / 2, abs=1e-12)


def test_means_that_cancel_for_each_count_need_not_exist():
    model = Model("1/2", "x ~ Geometric(1/2)", "y ~ U(-1, 1)")
    assert model.expectation(3**x * y**2) == oo
    with pytest.raises(Unsupported, match="finite"):
        model.expectation(3**x * y)


def test_moments_shed_their_gamma_functions():
    assert Model("1/2", "x ~ Beta(a, b)").expectation(x).subs({"a": 2, "b": 3}) == Rational(2, 5)
    assert not Model("1/2", "x ~ Gamma(a, b)").expectation(x**2).atoms(Function)


def test_an_event_in_the_integer_part():
    model = Model("1/2", "x ~ Exp(2)")
    assert explain(model.probability, "floor(x) = 2").result == exp(-4) - exp(-6)
    assert "probability" in str(explain(model.probability, "floor(x) = 2"))


@pytest.mark.parametrize("level", [Rational(1, 3), Rational(3, 5), Rational(9, 10)])
def test_the_margin_of_counts_whose_cut_moves_with_the_prior(level):
    p, t = symbols("p t")
    law = WITH_ANY_PRIOR.margin_cdf(t).subs(t, level)
    for prior in (Rational(1, 50), Rational(1, 3), Rational(9, 10)):
        zero, one = float(1 - prior) * stats.poisson.pmf(VALUES, 1), float(prior) * stats.poisson.pmf(VALUES, 2)
        small = abs(one - zero) <= float(level) * (one + zero)
        assert float(law.subs(p, prior)) == pytest.approx((zero + one)[small].sum(), abs=1e-12)


def test_an_atom_at_the_level_counts_when_the_cut_moves():
    # For a = 3, the margins |x - 3|/(x + 3) are at most 1/2 from x = 1 to x = 9.
    model = Model("x/(a + x)", "x ~ Geometric(1/2)", assume="a > 1")
    assert model.margin_cdf(Rational(1, 2)).subs(symbols("a"), 3) == 1 - Rational(1, 2**9)
    assert "rises through its threshold" in str(explain(model.margin_cdf, symbols("t")))


def test_the_table_of_least_margins_when_a_single_atom_is_listed_last():
    text = " ".join(
        str(explain(Model.from_classes("x ~ Poisson(2)", "x ~ Geometric(1/3)", "1/4").margin_cdf, symbols("t"))).split()
    )
    zero, one = 0.75 * stats.poisson.pmf(6, 2), 0.25 * stats.geom.pmf(6, 1 / 3)
    assert f"6 ≈ {(one - zero) / (one + zero):.5f} ≈ {zero + one:.5f}" in text
    assert "1 ≤ x ≤ 5" not in text


def test_two_binomial_classes_all_in_symbols():
    n, p, q = symbols("n", positive=True, integer=True), *symbols("p q", positive=True)
    risk = Model.from_classes(Binomial(x, n, p), Binomial(x, n, q), assume=(p < q) & (q < 1)).bayes_risk()
    wanted = np.minimum(stats.binom.pmf(VALUES, 7, 0.2), stats.binom.pmf(VALUES, 7, 0.75)).sum() / 2
    assert float(risk.subs({n: 7, p: Rational(1, 5), q: Rational(3, 4)})) == pytest.approx(wanted)


def test_a_count_with_one_law_in_both_classes_changes_no_risk():
    model = Model.from_classes(["x ~ Poisson(1)", "y ~ Poisson(2)"], ["x ~ Poisson(3)", "y ~ Poisson(2)"])
    # The rule predicts 1 from x = 2 on.
    assert model.bayes_risk() == (1 - 2 * exp(-1) + 4 * exp(-3)) / 2
