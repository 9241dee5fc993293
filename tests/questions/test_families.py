"""Answers for whole families, against values worked out on paper."""

import mpmath
import pytest
from sympy import (
    Abs,
    And,
    Eq,
    Interval,
    Max,
    Min,
    Mod,
    N,
    Piecewise,
    Rational,
    S,
    Symbol,
    binomial,
    erf,
    exp,
    factorial,
    sign,
    sin,
    sqrt,
    symbols,
)
from sympy.stats import Beta, Binomial, Exponential, Laplace, Normal, Pareto, Poisson, Uniform

from marginsym import InvalidInput, Model, Unsupported, explain

x, t, u, w = symbols("x t u w")
a, b, c, p, mu, sigma = symbols("a b c p mu sigma", positive=True)
k, n = symbols("k n", positive=True, integer=True)
theta = Symbol("theta", real=True)
half = S.Half
centred, unit = Uniform(x, -1, 1), Uniform(x, 0, 1)


def close(value, expected):
    return abs(N(value - expected, 30)) < 1e-20


def normal_cdf(z):
    return (1 + erf(z / sqrt(2))) / 2


@pytest.mark.parametrize(
    ("model", "conditions"),
    [
        (lambda: Model(half + c * x**k, centred), c <= half),
        (lambda: Model(half + a * x + b * x**3, centred), a + b <= half),
        (lambda: Model(x, Uniform(x, a, b)), And(a < b, b <= 1)),
        (lambda: Model(half + (x**2 - theta) / 4, centred), And(theta >= -1, theta <= 2)),
        (lambda: Model(half + x ** (2 * k + 1) / 4, centred), S.true),
        (lambda: Model.from_classes(Normal(x, 0, 1), Normal(x, 1, w), prior=p), And(w > 0, p < 1)),
    ],
)
def test_conditions(model, conditions):
    assert model().conditions == conditions


def test_a_family_that_is_never_valid():
    with pytest.raises(InvalidInput, match="no value of the parameters"):
        Model(half + c * x, Normal(x, 0, 1)).bayes_risk()


def test_means_in_either_order():
    model = Model.from_classes(Normal(x, u, sigma), Normal(x, w, sigma))
    for first, second in ((0, 3), (3, 0), (1, 1)):
        assert close(model.bayes_risk().subs({u: first, w: second, sigma: 2}), normal_cdf(-S(abs(first - second)) / 4))
    assert model.bayes_region().subs({u: 0, w: 2}) == Interval(1, S.Infinity)
    assert model.bayes_region().subs({u: 2, w: 0}) == Interval(S.NegativeInfinity, 1)


def test_mirror_cases_make_one_formula():
    slope = Model(half + w * x, centred)
    assert slope.bayes_risk() == half - Abs(w) / 2
    assert slope.margin_cdf(t) == Piecewise((0, t < 0), (t / (2 * Abs(w)), t < 2 * Abs(w)), (1, True))
    assert Model(Piecewise((p, x < 0), (1 - p, True)), centred).bayes_risk() == Min(p, 1 - p)
    sides = Model(half + Piecewise((-((-x) ** a), x < 0), (x**b, True)) / 2, centred)
    assert sides.margin_exponent() == 1 / Max(a, b)


def test_a_boundary_value_needs_no_case_of_its_own():
    cdf = Model(x, unit, false_positive_cost=a, false_negative_cost=b).margin_cdf(t)
    assert cdf == Piecewise(
        (0, t < 0), (2 * t / (a + b), t < Min(a, b)), ((t + Min(a, b)) / (a + b), t < Max(a, b)), (1, True)
    )


def test_symbolic_powers_are_solved_in_closed_form():
    assert Model.from_classes(Beta(x, 1, k), Beta(x, k, 1)).bayes_risk() == 2**-k
    (contact,) = Model.from_classes(Pareto(x, 1, a), Pareto(x, 1, b), assume=a < b).contacts()
    assert contact.location.subs({a: 1, b: 3}) == sqrt(3)
    assert Model(x, Beta(x, a, 1)).bayes_risk() == (1 - 2**-a) / (a + 1)


def test_two_integer_orders():
    model = Model(half + (x**k - x**n) / 2, unit, assume=k < n)
    # x - x**2 <= 3/16 outside (1/4, 3/4).
    assert close(model.margin_cdf(t).subs({k: 1, n: 2, t: Rational(3, 16)}), half)


def test_rates_and_prior_at_once():
    exponent = Model.from_classes(Exponential(x, a), Exponential(x, b), prior=p).margin_exponent()
    points = [(1, 1, half), (1, 1, half / 2), (1, 3, half), (1, 3, half / 2), (1, 3, half / 4)]
    assert [exponent.subs(dict(zip((a, b, p), at, strict=True))) for at in points] == [0, S.Infinity, 1, 1, S.Infinity]


def test_laplace_classes_with_any_prior():
    risk = Model.from_classes(Laplace(x, 0, b), Laplace(x, mu, b), prior=p).bayes_risk()
    assert close(risk.subs({b: 1, mu: 2, p: Rational(1, 5)}), 2 * exp(-1) / 5)
    assert risk.subs({b: 1, mu: 1, p: Rational(1, 5)}) == Rational(1, 5)


def test_counts_with_symbolic_rates_and_sizes():
    risk = Model.from_classes(Poisson(x, a), Poisson(x, b), assume=a < b).bayes_risk()
    overlap = sum(min(exp(-2) * 2**j, exp(-5) * 5**j) / factorial(j) for j in range(40))
    assert close(risk.subs({a: 2, b: 5}), overlap / 2)
    risk = Model(x / n, Binomial(x, n, half)).bayes_risk()
    for size in (1, 2, 5, 6):
        assert close(
            risk.subs(n, size), sum(binomial(size, j) * min(j, size - j) for j in range(size)) / (size * 2**size)
        )


def test_a_breakpoint_with_an_integer_power_survives_any_order_of_substitution():
    cdf = Model(half + c * x**k, Uniform(x, -a, a)).margin_cdf(t)
    assert cdf.subs([(a, 2), (c, Rational(1, 20)), (t, half), (k, 2)]) == 1


def test_an_argument_that_is_in_cases_itself():
    model = Model(half + w * x, centred)
    assert model.tsybakov_constant(model.margin_exponent()) == 1 / (2 * Abs(w))


def test_a_level_that_is_a_number():
    assert Model(half + c * x**k, centred).margin_cdf(half / 2) == Min(1, (8 * c) ** (-1 / k))


def test_contacts_that_depend_on_a_parameter():
    (contact,) = Model(half + x**k / 8, centred).contacts()
    assert (contact.kind, contact.order, contact.crosses) == ("depends", k, Eq(Mod(k, 2), 1))
    (contact,) = Model(half + (x - theta) / 4, centred).contacts()
    assert (contact.location, contact.kind, contact.crosses) == (theta, "depends", And(theta > -1, theta < 1))


def test_a_refusal_says_what_to_assume():
    with pytest.raises(Unsupported, match="assume="):
        Model(half + sin(a * x) / 2, centred).bayes_risk()


def test_a_derivation_states_its_assumptions_and_splits_no_more_than_it_must():
    text = " ".join(str(explain(Model(half + c * sign(x) * Abs(x) ** b, centred).bayes_risk)).split())
    assert text.startswith("Let b and c be positive numbers, and assume that c ≤ 1/2.")
    assert "Suppose" not in text


def test_a_derivation_goes_case_by_case():
    text = " ".join(str(explain(Model(half + (x**2 - theta) / 4, centred).bayes_risk)).split())
    assert text.count("Suppose") == 3
    assert "Suppose that θ ≤ 0." in text and "The same result holds for the Bayes risk when θ = 1." in text
    assert "R(g*) =" in text.split("Taking the cases together")[1]


def test_contacts_that_make_no_list_are_still_described():
    model = Model(half + (x**2 - theta) / 4, centred, assume=Abs(theta) < 1)
    with pytest.raises(Unsupported, match="number of contacts") as refusal:
        model.contacts()
    text = " ".join(block.text for block in refusal.value.steps() if hasattr(block, "text"))
    assert "tangency" in text and "crossing" in text


def test_a_condition_has_no_alternative_that_the_others_cover():
    law = Model(1 / (1 + exp(-u * x - w)), Uniform(x, -1, 1)).margin_cdf(t)
    # The shape changes only where the contact −w/u passes an end of the support, so each relation holds both.
    assert all(part.has(u) and part.has(w) for _, holds in law.args[:-1] for part in holds.args)


def test_small_margins_at_crossings_on_both_branches_of_lambert():
    eta = S.Half + (x * exp(-x) - u) / 2
    small = Model(eta, Uniform(x, 0, 3), assume=(u > Rational(1, 5)) & (u < Rational(1, 3))).margin_asymptotic(t)
    roots = [mpmath.findroot(lambda v: v * mpmath.exp(-v) - 0.25, start) for start in (0.3, 2)]
    wanted = sum(2 / (3 * abs(1 - root) * mpmath.exp(-root)) for root in roots)
    assert float(N(small.subs({u: Rational(1, 4), t: 1}))) == pytest.approx(float(wanted))


def test_a_formula_of_one_case_may_have_no_value_in_another():
    risk = Model(1 / (1 + exp(-theta * x)), Laplace(x, 0, 1)).surrogate_risk("squared")
    # At θ = 1, it is the integral of 4η(1 - η)·exp(-x) over x > 0.
    assert float(risk.subs(theta, 1)) == pytest.approx(float(4 * mpmath.log(2) - 2))
