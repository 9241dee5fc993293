"""Derivations with several features take the textbook's way. The numbers in them were worked out on paper."""

import pytest
from audited import told
from sympy import Rational, exp, symbols
from sympy.stats import MultivariateNormal

from marginsym import InvalidInput, Mixture, Model, explain

WEATHER = Model.from_classes(
    {"stay": ["sky ~ {sun: .7, rain: .3}", "x ~ N(0, 1)"], "go": ["sky ~ {sun: .2, rain: .8}", "x ~ N(1, 1)"]}
)
SPAM = Model.from_classes(
    ["free ~ {yes: 0.1, no: 0.9}", "link ~ {yes: 0.2, no: 0.8}"],
    ["free ~ {yes: 0.6, no: 0.4}", "link ~ {yes: 0.7, no: 0.3}"],
    prior=0.3,
)
SHIFTED = Model.from_classes("x, y ~ N(0, 1)", "x, y ~ N(1, 1)")
SPREAD = Model.from_classes("x, y ~ MVN([0, 0], [[1, 0], [0, 1]])", "x, y ~ MVN([0, 0], [[4, 0], [0, 4]])")
WAITS = Model.from_classes(["z ~ Bernoulli(1/4)", "x ~ Exponential(1)"], ["z ~ Bernoulli(1/2)", "x ~ Exponential(2)"])
DISCS = Model.from_classes("x, y ~ UniformOn(x^2 + y^2 <= 4)", "x, y ~ UniformOn(x^2 + y^2 <= 1)", prior=Rational(1, 3))
TRIANGLE = Model("x", "x, y ~ UniformOn(0 <= y and y <= x and x <= 1)")
PLANE = Model("(x + 2y)/3", "x, y ~ U(0, 1)", false_negative_cost=2)
BINARY = Model.from_classes(
    ["x1 ~ Bernoulli(0.1)", "x2 ~ Bernoulli(0.4)"], ["x1 ~ Bernoulli(0.8)", "x2 ~ Bernoulli(0.7)"]
)
LOGISTIC = Model("1/(1 + exp(y - 2x - 1))", "x, y ~ N(0, 1)", false_negative_cost=3)
PARABOLA = Model.from_classes("x, y ~ N(0, 1)", ["x ~ N(2, 1)", "y ~ N(0, 2^2)"])
RINGS = Model("1/(1 + x^2 + y^2)", "x, y ~ UniformOn(x^2 + y^2 <= 4)")
STRIPS = Model.from_classes(["x ~ U(0, 3)", "y ~ U(0, 2)"], ["x ~ U(2, 4)", "y ~ U(0, 2)"])
DISC = "x, y ~ UniformOn(x^2 + y^2 <= 1)"
MIXED = Model.from_classes(["x, y ~ N(0, 1)", "z ~ Bernoulli(0.2)"], ["x, y ~ N(1, 1)", "z ~ Bernoulli(0.7)"])


@pytest.mark.parametrize(
    ("model", "question", "arguments", "phrases"),
    [
        (
            SPAM,
            "posterior",
            (1, ("yes", "no")),
            ["0.6·0.3 = 0.18", "(free, link) = (yes, no)", "0.054/(0.056 + 0.054)"],
        ),
        (SPREAD, "bayes_decision", ((1, 2),), ["e^(−5/2)/(2π)", "≈ 0.6198", "identity matrix"]),
        (
            SPREAD,
            "bayes_risk",
            (),
            ["chi-squared with 2 degrees of freedom. In class 0, Z is such a sum", "Z/4 is such"],
        ),
        (
            SPREAD,
            "bhattacharyya_bound",
            (),
            ["det Σ₁ = 16", "det V = 25/4", "B(1/2) = √((1/2)·(1/2))·√(√(1·16)/(25/4)) = 2/5"],
        ),
        (SPREAD, "expectation", ("x^2 + x y",), ["4 + 0·0 = 4", "(1/2)·1 + (1/2)·4 = 5/2"]),
        (SHIFTED, "risk", ("x > 0 and y > 0",), ["1 − Φ(1)²"]),
        (SHIFTED, "risk", ("|x - y| < 1",), ["P(|U| < 1 ∣ Y = 0)", "2Φ(1/√2) − 1"]),
        (WEATHER, "decision_boundary", (), ["{rain, sun}×ℝ", "sky = sun and x = 0.5 + ln(7/2)"]),
        (WEATHER, "margin_cdf", (Rational(1, 2),), ["T = λ − L(sky)", "u = ln 3"]),
        (WAITS, "risk", ("z = 1 and x < 1",), ["(1/4) ∫₀¹ e^(−x) dx", "(1 + e⁻²)/2"]),
        (
            Model.from_classes("x ~ N(170, 10^2)", "x ~ N(180, 10^2)"),
            "bayes_risk",
            (),
            ["(1/(10√(2π))) exp(−(x − 170)²/200)"],
        ),
        (Model("(1 + z x)/2", "x ~ U(0, 1)", "z ~ {-1: 1/2, 1: 1/2}"), "false_positive_rate", (), ["∫₀¹", "= 1/4"]),
        (Model("(1 + x)/2", DISC), "bayes_risk", (), ["polar coordinates", "= 1/2 − 2/(3π)"]),
        (Model("x^2 + y^2", DISC), "false_positive_rate", (), ["P(g* = 1, Y = 0) = ∫_(1/2)¹ (1 − z) dz", "= 1/4"]),
        (Model.from_classes("x, y, z ~ N(0, 1)", "x, y, z ~ N(0, 2^2)"), "bayes_risk", (), ["P(χ₃² ≥ 8 ln 2)"]),
        (
            Model("(x + z)/2", "x ~ U(0, 1)", "z ~ Bernoulli(1/2)"),
            "excess_risk",
            ("x > 1/2",),
            ["z η g* = 1 on", "(1/2)·(1/8) = 1/8"],
        ),
        (DISCS, "confusion", (), ["|A₀ ∩ {g* = 0}|/|A₀| = 3π/(4π) = 3/4"]),
        (DISCS, "risk", ("x > 0",), ["(2/3)·(1/2) + (1/3)·(1/2) = 1/2"]),
        (SHIFTED, "bayes_risk", (), ["symmetry 1 − Φ(z) = Φ(−z)"]),
        (Model("sqrt(x^2 + y^2)", DISC), "bayes_region", (), ["1/4 ≤ x² + y² ≤ 1", "radius 1/2"]),
        (Model.from_classes("x, y ~ N(0, 1)", "x, y ~ N(1, 1)", "p"), "bayes_region", (), ["≥ 1 + ln((1 − p)/p)}"]),
        (WAITS, "margin_cdf", (), ["0 3/8 + 1/4 = 5/8 2/5"]),
        (Model("x^2 + y^2", DISC, false_positive_cost="c"), "decision_boundary", (), ["x² + y² = c/(1 + c)"]),
        (
            Model.from_classes("x, y ~ N(0, 1)", ["x ~ N(0, 3^2)", "y ~ N(0, 2^2)"]),
            "bayes_risk",
            (),
            ["288ξ₁² + 108ξ₂²"],
        ),
        (MIXED, "bayes_region", (), ["μ₀ = (0, 0), μ₁ = (1, 1), Σ = 𝐈"]),
        (LOGISTIC, "contacts", (), ["∇η = η(1 − η)·(2, −1)"]),
        (LOGISTIC, "excess_risk", ("x >= 0",), ["normal with mean 2z/5 and variance 1/5", "Φ(2z/√5)"]),
        (LOGISTIC, "risk", ("x + y <= 1",), ["variance 9/5"]),
        (RINGS, "excess_risk", ("x^2 + y^2 <= 2",), ["D = {g ≠ g*} = (1, 2]. The margin at z is"]),
        (Model("(|x| + |y|)/2", "x, y ~ U(-1, 1)"), "bayes_risk", (), ["A is uniform on [0, 1]", "db = 2 − z"]),
        (STRIPS, "decision_boundary", (), ["B = {(x, y) ∈ ℝ² : x = 2 and 0 ≤ y ≤ 2}"]),
        (BINARY, "bayes_region", (), ["(0, 1) −ln(18/7) ≈ −0.9445 0", "(1, 1) ln 14 ≈ 2.639 1"]),
        (BINARY, "risk", ("x1 + x2 >= 1",), ["0.9·0.6 = 0.54", "0.2·0.3 = 0.06", "0.5·0.46 + 0.5·0.06 = 0.26"]),
        (LOGISTIC, "bayes_risk", (), ["ln(η/(1 − η)) = 1 + 2x − y", "ln((1/4)/(3/4)) = −ln 3", "2²·1 + 1 = 5"]),
        (Model("1/(1 + exp(-x - z))", "x ~ N(0, 1)", "z ~ Bernoulli(1/2)"), "bayes_region", (), ["its log odds"]),
        (Model("max(x, y)", "x, y ~ U(0, 1)"), "bayes_risk", (), ["for the value of η", "P(Z ≤ z) = z·z = z²"]),
        (Model("sqrt(x^2 + y^2)", "x, y ~ UniformOn(x^2 + y^2 <= 1)"), "bayes_risk", (), ["(1/π)·πz² = z²"]),
        (Model.from_classes("x, y ~ N(0, 1)", "x, y ~ N(1, 2^2)"), "bayes_risk", (), ["χ₂²(2/9)", "χ₂²(8/9)"]),
        (PARABOLA, "bayes_risk", (), ["P(x ≤ h ∣ y, Y = 1) = Φ(h − 2)"]),
        (TRIANGLE, "bayes_risk", (), ["The joint density integrates over y", "1/2 ≤ x ≤ 1 and 0 ≤ y ≤ x"]),
        (PLANE, "false_positive_rate", (), ["dy dx", "= 11/18"]),
        (SHIFTED, "probability", ("x + y > 2",), ["Φ(−√2)", "P(x + y > 2 ∣ Y = 1)"]),
        (SHIFTED, "posterior", (), ["λ(𝐱) = x + y − 1", "1/(1 + e^(−λ))"]),
        (WEATHER, "probability", ("sky = sun and x > 0",), ["P(sky = sun and X > 0 ∣ Y = go) = 0.2P(X > 0 ∣ Y = go)"]),
        (PLANE, "bayes_risk", (), ["∫₀¹ (1/6 − x²/6) dx", "= 5/12"]),
    ],
)
def test_the_key_step_is_shown(model, question, arguments, phrases):
    text = told(model, question, *arguments)
    assert [phrase for phrase in phrases if phrase not in text] == []


def test_a_statistic_is_named_only_where_its_law_is_needed():
    assert "z" not in told(Model("x y", "x, y ~ U(0, 1)"), "bayes_risk")


def test_a_positive_denominator_is_cleared():
    region = Model("x/(x + y)", "x, y ~ U(0, 1)").bayes_region()
    x, y = region.sym
    assert region.condition == (x - y >= 0) & (x + y > 0)


def test_eta_is_defined_once():
    assert told(SPREAD, None).count("Write η for") == 1


def test_the_roc_curve_counts_the_finite_features_too():
    text = told(WEATHER, "roc", Rational(1, 5))
    assert "Φ(Δ + Φ⁻¹(u))" not in text and "Where sky = rain" in text


def test_a_set_with_a_categorical_feature_is_a_rule_again():
    assert WEATHER.excess_risk(WEATHER.bayes_region()) == 0


def test_the_densities_are_written_once_with_a_reject_option():
    model = Model.from_classes("x ~ Normal(-1, √2)", "x ~ Normal(1, √2)", reject_cost=Rational(1, 4))
    assert told(model, None).count("The class densities are") == 1


def standard(mean):
    return MultivariateNormal("X", mean, [[1, 0], [0, 1]])


def test_a_coordinate_may_be_written_as_it_prints():
    x0, x1, x2 = symbols("x0 x1 x2")
    model = Model.from_classes(standard([0, 0]), standard([0, 2]))
    assert model.risk(x1 >= 0) == Rational(1, 2)
    assert model.excess_risk(x2 >= 1) == model.excess_risk("x_2 >= 1") == 0
    assert Model(1 / (1 + exp(-x1 - x2)), standard([0, 0])).disagreement(x1 >= 0) == Rational(1, 4)
    with pytest.raises(InvalidInput, match="count from 1"):
        model.risk(x1 >= x0)


def test_a_test_of_several_features_derives_its_ratio():
    assert "at t = 0, so the minimax risk is FPR = 1 − TPR = Φ(−Δ/2)" in told(SHIFTED, "minimax")
    assert "3x²/8 + 3y²/8 − 2 ln 2" in told(SPREAD, "auc")
    assert "A₀ ∩ A₁ 2 1/6 1/4 3/2" in told(STRIPS, "roc")
    assert "(x₁, x₂) P(x₁, x₂ ∣ Y = 0)" in told(BINARY, "roc")


def test_a_finite_feature_changes_only_the_prior():
    text = told(WAITS, None)
    assert text.count("with rate 1") == 1
    assert "S = {(z, x) : (" in text
    assert "Suppose that Z = 0. The threshold set" not in text


def test_a_number_has_one_form():
    three = Model.from_classes({1: "x ~ N(-2, 1)", 2: "x ~ N(0, 1)", 3: "x ~ N(3, 1)"})
    assert "= 4/3 − 2Φ(1)/3 − 2Φ(3/2)/3" in told(three, "bayes_risk")
    rejecting = Model.from_classes("x ~ N(0, 1)", "x ~ N(1, 1)", reject_cost=Rational(1, 5))
    assert "ln 4" not in told(rejecting, "bayes_risk")


def test_the_margin_of_three_classes_in_the_plane_is_one_short_integral():
    model = Model.from_classes({1: standard([0, 0]), 2: standard([2, 0]), 3: standard([0, 2])})
    assert "otherwise" not in explain(model.margin_cdf).text()


def test_a_circle_in_a_square_takes_polar_coordinates():
    text = told(Model("(x^2 + y^2)/2", "x, y ~ U(-1, 1)"), "bayes_risk")
    assert "polar" in text
    assert "arcsin" not in text
    assert "2/3 − π/8" in text


def test_two_counts_add_up_a_staircase():
    model = Model.from_classes(["x ~ Poisson(1)", "y ~ Poisson(2)"], ["x ~ Poisson(3)", "y ~ Poisson(4)"])
    # With x = 3, only y <= 1 has x ln 3 + y ln 2 < 4, and 1 + 2 = 3, 1 + 4 = 5, 27/6 = 9/2.
    assert "3 1 (e⁻¹/6)·3e⁻² ≈ 0.02489 (9e⁻³/2)·5e⁻⁴" in told(model, "bayes_risk")


def test_the_region_of_a_test_has_a_plain_logarithm():
    assert "x² + y² > 2 ln 20}" in told(SPREAD, "neyman_pearson", Rational(1, 20))


def test_a_segment_has_numbers_for_its_ends():
    assert "0 ≤ y ≤ 1/2" in told(TRIANGLE, "threshold_set")


def test_the_margin_of_a_quadratic_rule_rests_on_the_log_ratio():
    text = told(PARABOLA, "margin_cdf")
    assert "M = |2η − 1| = |tanh(λ/2)|" in text
    assert "F(u) − F(−u)" in text


def test_uniform_classes_beside_a_finite_feature_are_stated_once():
    model = Model.from_classes(["x ~ U(0, 2)", "z ~ Bernoulli(1/4)"], ["x ~ U(1, 3)", "z ~ Bernoulli(3/4)"])
    assert told(model, None).count("uniform on [0, 2]") == 1


def test_a_mixture_of_normal_laws_is_one_sentence():
    law = Mixture((Rational(1, 2), standard([1, 0])), (Rational(1, 2), standard([-1, 0])))
    assert "the means (1, 0) and (−1, 0)" in told(Model.from_classes(law, standard([0, 0])), "bayes_region")


def test_the_gap_of_a_quadratic_rule_has_a_reason():
    assert "The margin is continuous" in told(PARABOLA, "margin_gap")


def test_a_symbolic_discriminant_has_one_denominator():
    model = Model.from_classes(*(f"x, y ~ MVN([{m}, 0], [[1, r], [r, 1]])" for m in (0, 1)))
    text = told(model, "bayes_risk")
    assert "(x − ry − 1/2)/(1 − r²)" in text
    assert "Φ(−1/(2√(1 − r²)))" in text


def test_binary_features_that_do_not_decide_drop_out():
    model = Model.from_classes(
        *([f"x{j} ~ Bernoulli({p})" for j, p in enumerate(own, 1)] for own in ((0.2, 0.5, 0.3), (0.8, 0.5, 0.6)))
    )
    text = told(model, "bayes_risk")
    assert "has the weight 0: here x₂" in text
    assert "P(X₁ = 1 ∣ Y = 0) = 0.2" in text


def test_a_table_of_naive_bayes_shows_its_products():
    text = told(SPAM, "bayes_risk")
    assert "0.3·0.6·0.7 = 0.126" in text
    assert "the smaller of its joint probabilities" in text


def test_a_sector_is_not_cut_at_the_angle_0():
    assert "∫_(−π/2)^(π/2) ∫₀¹" in told(Model("(1 + x)/2", DISC), "bayes_risk")


def test_a_boundary_with_a_symbolic_correlation_is_written_as_its_region_is():
    model = Model.from_classes("x, y ~ MVN([0, 0], [[1, r], [r, 1]])", "x, y ~ N(0, 1)", assume="0 < r < 1")
    assert "B = {(x, y) ∈ ℝ² : rx² + ry² − 2xy =" in told(model, "decision_boundary")


def test_classes_that_are_predicted_on_boxes_are_standardised():
    model = Model.from_classes({k: standard(mean) for k, mean in enumerate(([1, 1], [-1, 1], [-1, -1], [1, -1]), 1)})
    assert "P(X₁ > 0 ∣ Y = 1)·P(X₂ > 0 ∣ Y = 1)" in told(model, "bayes_risk")


def test_a_linear_rule_under_a_probit_model_has_a_correlation():
    model = Model("Phi(x)", "x, y ~ MVN([0, 0], [[1, 1/2], [1/2, 1]])")
    assert "ρ = (1/2)/√(2·1) = √2/4" in told(model, "risk", "y >= 0")


def test_a_linear_condition_is_in_its_lowest_terms():
    assert "x + y ≤ 1/2}" in told(Model("(x + y)/2", "x, y ~ U(0, 1)", reject_cost=Rational(1, 4)), "bayes_rule")


def test_a_symbolic_cost_of_rejecting_gives_a_band_in_the_features():
    model = Model.from_classes("x, y ~ N(0, 1)", "x, y ~ N(1, 1)", reject_cost="c", assume="0 < c < 1/2")
    assert "1 x + y ≥ 1 + ln((1 − c)/c)" in told(model, "bayes_rule")


def test_three_classes_with_other_losses_keep_their_discriminants():
    classes = {1: standard([0, 0]), 2: standard([2, 0]), 3: standard([0, 2])}
    assert "e^(δₖ) ≥ 0.7" in told(Model.from_classes(classes, reject_cost=0.3), "bayes_rule")
    loss = {a: {k: abs(a - k) for k in classes} for a in classes}
    assert "1 e^(δ₂) + 2e^(δ₃)" in told(Model.from_classes(classes, loss=loss), "bayes_rule")


def test_the_excess_risk_of_a_moving_rule_has_no_cases():
    model = Model.from_classes(standard([0, 0]), standard([2, 0]))
    assert "Suppose" not in told(model, "excess_risk", "x1 >= c")


def test_a_quadratic_region_has_no_logarithm_of_a_root():
    model = Model.from_classes("x, y ~ N(0, 1)", "x, y ~ MVN([0, 0], [[2, 0], [0, 3]])")
    assert "3x² + 4y² ≥ 6 ln 6}" in told(model, "bayes_region")


def test_many_places_of_one_order_make_a_table():
    text = told(Model("1/2 + sin(pi x) sin(pi y)/2", "x, y ~ U(-1, 1)"), "margin_asymptotic")
    assert text.count("as coordinates") == 1
    assert "(x, y) = (0, 0) 1/π²" in text


def test_a_piece_of_the_threshold_set_keeps_its_own_definition():
    model = Model.from_posteriors({"a": "x/2", "b": "y/2", "c": "1 - x/2 - y/2"}, "x, y ~ U(0, 1)")
    text = " ".join(explain(model.margin_asymptotic).text().split())
    assert text.count("Along") == text.count("Let ρ") == 1
    assert "1|" not in text


def test_a_confusion_matrix_rounds_what_has_no_short_form():
    assert "0 ≈ 0.8209 ≈ 0.1791" in told(
        Model.from_classes("x, y ~ N(0, 1)", "x, y ~ MVN([1, 1], [[2, 0], [0, 2]])"), "confusion"
    )


def test_centred_classes_with_a_pair_of_lines_take_the_angles_of_wedges():
    model = Model.from_classes("x, y ~ MVN([0, 0], [[2, 0], [0, 1/2]])", "x, y ~ N(0, 1)")
    # The rule is x² ≤ 2y², and the deviations of class 0 are in the ratio 2.
    assert "c₀ = 1/√2 and c₁ = √2" in told(model, "bayes_risk")


def test_a_constant_margin_beside_a_finite_feature_is_one_jump():
    model = Model("Piecewise((1/4 + x/2, z == 1), (1/5, True))", "x ~ U(0, 1)", "z ~ Bernoulli(1/2)")
    assert "jumps from 0 to 1 at t = 3/5" in told(model, "margin_cdf")
