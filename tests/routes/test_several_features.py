"""The key steps of exercises with several features. The numbers were worked out on paper."""

from audited import told
from sympy import Rational, diag, symbols
from sympy.stats import Bernoulli, Normal

from marginsym import JointNormal, Model, explain

x, y, z = symbols("x y z")
SQUARE = "0 <= x <= 1 and 0 <= y <= 1"


def normal(mean, variances=(1, 1)):
    return JointNormal((x, y), mean, diag(*variances).tolist())


def test_a_square_that_both_classes_have_is_kept_in_the_log_ratio():
    text = told(Model.from_classes(normal([3, 6], [Rational(1, 2), 2]), normal([3, -2], [2, 2])), "bayes_rule")
    assert "ln(det(Σ₀)/det(Σ₁)) = (3/4)(x − 3)² − 4(y − 2) − ln 2." in text


def test_other_squares_are_completed_in_the_open():
    text = told(Model.from_classes(normal([0, 0]), normal([2, 1], [4, 4])), "bayes_rule")
    assert "completing the squares" in text
    assert "= (3/8)(x + 2/3)² + (3/8)(y + 1/3)² − 5/6 − 2 ln 2." in text


def test_both_sides_of_a_boundary_have_one_formula():
    text = told(Model.from_classes({1: normal([0, 0]), 2: normal([3, 0]), 3: normal([1, 2])}), "bayes_rule")
    assert "x − y > 1" in text
    assert "x − y ≤ 1" in text
    assert "action" not in text


def test_an_excess_risk_gives_the_sets_of_disagreement_and_the_margin_on_each():
    text = told(Model("(2*x + y)/3", "x, y ~ U(0, 1)"), "excess_risk", "x >= 1/2")
    assert "g* = 1 and g = 0 where x < 1/2 and 2x + y ≥ 3/2, that is, on the triangle" in text
    assert "There M = 1 − 2η = 1 − 4x/3 − 2y/3." in text
    assert "[(4x − 1)³/144]_(1/4)^(1/2) + [(4x − 3)³/144]_(1/2)^(3/4) = 1/144 + 1/144 = 1/72" in text


def test_a_way_to_disagree_that_never_arises_has_no_margin():
    text = told(Model("x*y", "x, y ~ U(0, 1)"), "excess_risk", "x + y >= 1")
    assert "The set on which g* = 1 and g = 0 has probability 0." in text
    assert text.count("There M") == 1


def test_a_table_gives_up_decimals_before_it_is_split():
    disc = "x, y ~ UniformOn((x - 2)^2 + (y - 1)^2 <= 1)"
    latex = explain(Model.from_classes(["x ~ U(0, 3)", "y ~ U(0, 2)"], disc, prior="1/3").knn_risk, 1).latex()
    assert latex.count(r"\begin{tabular}") == 1
    assert r"$2/3 - \pi/9$" in latex


def test_the_cuts_beside_a_finite_feature_are_named():
    zero, one = ([Normal(x, mean, 1), Bernoulli(z, p)] for mean, p in ((0, Rational(1, 4)), (2, Rational(2, 3))))
    text = told(Model.from_classes(zero, one), "bayes_risk")
    assert "c₀ = 1 + ln(3/2) ≈ 1.405, c₁ = 1 − ln(8/3)/2 ≈ 0.5096" in text
    assert "(1/3)Φ(c₀ − 2) + (2/3)Φ(c₁ − 2) ≈ 0.1374" in text
    assert text.endswith("≈ (1/2)·0.1362 + (1/2)·0.1374 ≈ 0.1368.")


def test_a_value_of_the_finite_feature_may_need_no_cut():
    zero, one = ([Normal(x, 0, s), Bernoulli(z, p)] for s, p in ((1, Rational(1, 2)), (2, Rational(1, 3))))
    text = told(Model.from_classes(zero, one, false_negative_cost=2), "bayes_risk")
    assert "|x| ≥ c₁" in text
    assert "Suppose" not in text


def test_written_densities_are_stated_once_and_then_compared():
    classes = (f"x, y ~ Density({density}, {SQUARE})" for density in ("2 - 2*y", "2*x"))
    text = told(Model.from_classes(*classes, false_negative_cost=2), "bayes_risk")
    assert "2f₁ ≥ f₀. On the support this reads 4x ≥ 2 − 2y. Solving this gives" in text
    assert "class densities are" not in text
    assert "vanish" not in text


def test_a_normal_feature_keeps_its_square_in_a_product_of_densities():
    model = Model.from_classes(["x ~ N(0, 1)", "y ~ Exponential(1)"], ["x ~ N(1, 1)", "y ~ Exponential(2)"])
    assert "(x − 1)²/2" in told(model, "bayes_rule")


def test_each_class_has_its_own_name_for_its_correlation():
    laws = (JointNormal((x, y), [0, 0], [[2, c], [c, 2]]) for c in (1, -1))
    assert "1/2 + arcsin(ρ₁)/π = 1/3" in told(Model.from_classes(*laws), "bayes_risk")


def binary(zero, one, **options):
    classes = ([f"{name} ~ Bernoulli({p})" for name, p in zip("xyz", own, strict=True)] for own in (zero, one))
    return Model.from_classes(*classes, **options)


def test_a_majority_of_binary_features_comes_with_its_reason():
    text = told(binary((0.2, 0.4, 0.3), (0.7, 0.6, 0.8)), "bayes_risk")
    assert "With at most 1 of them, λ is at most −ln(3/2)" in text
    assert "With at least 2, it is at least ln(3/2)" in text
    assert "exactly where at least 2 of the features are 1" in text
    assert text.count("(1, 1, 1)") == 1


def test_a_binary_feature_with_a_negative_weight_counts_where_it_is_0():
    text = told(binary((0.2, 0.6, 0.3), (0.7, 0.4, 0.8), prior=0.1), "bayes_region")
    assert "x = 1, y = 0 and z = 1" in text
    assert "exactly where all of these conditions hold" in text


def test_the_points_of_another_region_of_binary_features_are_listed_once():
    model = binary((0.1, 0.4, 0.3), (0.7, 0.7, 0.6), prior=0.3)
    for question in ("bayes_risk", "bayes_region"):
        text = told(model, question)
        assert "ln 2 ≈ 0.6931 < L at (x, y, z) = (1, 0, 0)" in text
        assert text.count("(1, 1, 1)") == 1


def test_logarithms_do_not_mix_decimals_and_fractions():
    assert "x ln(28/3) + y ln(9/4)" in told(binary((0.2, 0.4, 0.3), (0.7, 0.6, 0.8)), "bayes_region")
    assert "x ln 21 + y ln 3.5" in told(binary((0.1, 0.4, 0.3), (0.7, 0.7, 0.6), prior=0.1), "bayes_region")


def test_the_limits_of_a_convolution_are_derived():
    text = told(Model("(x + 2y)/3", "x, y ~ U(0, 1)"), "margin_cdf", "t")
    assert "0 ≤ z − 2y ≤ 1 and 0 ≤ y ≤ 1, that is, max{0, (z − 1)/2} ≤ y ≤ min{1, z/2}." in text


def test_pieces_of_the_density_alone_need_no_table_of_solutions():
    text = told(Model("(x + 2y)/3", "x, y ~ U(0, 1)"), "margin_cdf", "t")
    assert "M ≤ t means |z − 3/2| ≤ 3t/2" in text
    assert "at z = 1 and z = 2, where M is 1/3" in text
    assert "monotone" not in text


def test_a_feature_is_a_capital_where_its_law_is_stated():
    zero, one = ([Normal(x, mean, 1), Bernoulli(z, p)] for mean, p in ((0, Rational(1, 4)), (2, Rational(2, 3))))
    assert "In class 0, X is standard normal, and Z takes" in told(Model.from_classes(zero, one), "bayes_risk")


def test_one_written_density_is_stated_once():
    text = told(Model.from_classes("x, y ~ U(0, 1)", f"x, y ~ Density(4*x*y, {SQUARE})"), "bayes_region")
    assert "f₀(x, y) = 1." in text
    assert "f₁(x, y) =" not in text
