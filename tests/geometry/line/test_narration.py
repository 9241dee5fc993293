"""Derivations on the line: their sentences are true of the model, and their displayed equations hold."""

import re

import mpmath
import pytest
from sympy import (
    Abs,
    Add,
    Expr,
    Integral,
    Interval,
    Max,
    Min,
    Mul,
    Piecewise,
    Rational,
    S,
    Sum,
    Symbol,
    cos,
    exp,
    floor,
    lambdify,
    log,
    real_root,
    symbols,
)  # fmt: skip
from sympy.stats import Cauchy, ContinuousRV, Exponential, FiniteRV, Geometric, Normal, Poisson, Uniform

from marginsym import Mixture, Model, Unsupported, explain
from marginsym.geometry.line import LineGeometry
from marginsym.steps import Evaluated, Heading, Maths, Step
from marginsym.steps.letters import LEVEL_LETTER

x, t = symbols("x t")
half = S.Half
U = Uniform(x, -1, 1)


def told(*args, **kwargs):
    return re.sub(r"\s+", " ", str(explain(*args, **kwargs)))


def meaning(value):
    """A side of a displayed equation as a SymPy expression, or None if it holds a name such as q(x)."""
    if isinstance(value, Evaluated):
        return meaning(value.value)
    if not isinstance(value, Maths):
        return value if isinstance(value, Expr) else None
    template, parts = value.template, {name: meaning(part) for name, part in value.values.items()}
    names = re.findall(r"{(\w+)}", template)
    if not names or any(parts[name] is None for name in names) or "({x})" in template:
        return None
    if template.startswith("∫"):
        return Integral(parts["f"], (parts["x"], parts["low"], parts["high"]))
    if template.startswith("∑_({x}"):
        return Sum(parts["f"], (parts["x"], parts["low"], parts["high"]))
    if template.startswith("["):
        return parts["F"].limit(x, parts["high"], "-") - parts["F"].limit(x, parts["low"], "+")
    if re.fullmatch(r"({\w+}·?)+", template):
        return Mul(*(parts[name] for name in names))
    if re.fullmatch(r"{\w+}( \+ {\w+})+", template):
        return Add(*(parts[name] for name in names))
    return None


def number(formula):
    return lambdify([], formula, "mpmath")() if not formula.has(Sum) else mpmath.mpf(formula.evalf())


def equations(derivation):
    """The values of the sides of each displayed chain, at a level within its range."""
    for block in derivation.steps:
        chain = isinstance(block, Step) and (block.values.get("total") or block.values.get("value"))
        if isinstance(chain, Maths) and " = " in chain.template:
            span = block.values.get("span")
            level = (2 * span.values["low"] + span.values["high"]) / 3 if span else Rational(1, 100)
            sides = [side for side in map(meaning, chain.values.values()) if side is not None]
            if len(sides) > 1:
                yield [number(side.subs(LEVEL_LETTER, level)) for side in sides]


@pytest.mark.parametrize(
    "model",
    [
        Model(half + x**2 / 8, U),
        Model(half + (x**2 - Rational(1, 4)) / 2, U),
        Model(x, Uniform(x, 0, 1), false_positive_cost=2),
        Model(Piecewise((1 + x, x < -half), (half, x <= 0), (half + x**2 / 2, True)), U),
        Model(half + exp(-x) / 2, Exponential(x, 2)),
        Model(Piecewise((half + x / 4, x < 0), ((3 + x) / 4, True)), U),
        Model(x**2, ContinuousRV(x, Piecewise((Abs(x), Abs(x) <= 1), (0, True)))),
        Model((1 + x) / 2, Mixture((half, FiniteRV(x, {half: 1})), (half, U))),
        Model((1 + 2**-x) / 2, Geometric(x, half)),
    ],
)
def test_each_side_of_a_displayed_equation_has_the_same_value(model):
    chains = list(equations(explain(model, rule=x >= Rational(3, 4))))
    assert len(chains) >= 3
    for sides in chains:
        assert all(abs(side - sides[0]) < 1e-9 for side in sides), sides


def test_the_quadratic_example_has_its_steps_in_order():
    derivation = explain(Model(half + x**2 / 8, U))
    text = re.sub(r"\s+", " ", str(derivation))
    wanted = ["uniform on [−1, 1]", "[1/2, 5/8]", "η(x) − 1/2 = x²/8", "S = {0}", "order 2", "tangency", "= x²/4"]
    wanted += ["|x| ≤ 2√t", "fills it at t = 1/4", "dx = 2√t", "P(|X| ≤ 2√t)", "[x/2 − x³/24]", "11/24"]
    places = [text.index(phrase) for phrase in wanted]
    assert places == sorted(places)
    assert not isinstance(derivation.steps[0], Heading)


@pytest.mark.parametrize(
    "model, present, absent",
    [
        (Model(half + real_root(x, 3) / 2, U), ["order 1/3"], ["im(", "|sgn"]),
        (Model(half + x / (2 + 2 * x**4), Cauchy(x, 0, 1)), ["The tail dominates", "2t^(1/3)/π"], []),
        (
            Model(Max(half, x), Uniform(x, 0, 1)),
            ["plateau", "Leaving the ties out", "P(0 < M ≤ t) ~ ∫₀^(t/2) du = t/2"],
            [],
        ),
        (Model(Piecewise((S(1) / 5, x < 0), (S(9) / 10, True)), U), ["changes by a jump", "Δ = 3/5"], []),
        (Model((1 + 2**-x) / 2, Geometric(x, half)), ["x ≥ ⌈log₂(1/t)⌉", "mass function"], ["density", "Integrat"]),
        (Model(Piecewise((S(1) / 4, x < 2), (S(3) / 4, True)), Poisson(x, 1)), ["step function"], ["density"]),
        (Model((1 + cos(x)) / 2, Exponential(x, 1)), ["infinitely many contacts", "η′(π/2) = −1/2"], []),
        (Model(x, Uniform(x, 0, 1), false_positive_cost=3), ["3(1 − η) = η", "η = 3/4", "|4η(x) − 3|"], []),
        (Model(Min(1, half + Abs(x)), U), [], ["fills it"]),
    ],
)
def test_each_kind_of_model_gets_sentences_that_are_true_of_it(model, present, absent):
    text = told(model)
    assert [phrase for phrase in present if phrase not in text] == []
    assert [phrase for phrase in absent if phrase in text] == []
    assert text.count("The threshold set S consists") == 1


def test_a_sawtooth_keeps_its_own_period_under_the_sum():
    text = told(Model(x - floor(x), Exponential(x, 1)).bayes_risk)
    assert "xe^(−x−k) dx" in text and "(1 − x)e^(−x−k) dx" in text


def test_the_event_is_told_anew_where_it_changes_although_the_formula_does_not():
    # P(M <= t) = t throughout, but from t = 1/2 on the right half of the support takes over.
    text = told(Model(Piecewise((half + x / 4, x < 0), ((3 + x) / 4, True)), U).margin_cdf)
    assert "0 ≤ t < 1/2" in text and "−1 ≤ x ≤ 2t − 1" in text


def test_normal_classes_go_through_the_log_odds_and_end_in_phi():
    model = Model.from_classes(Normal(x, 0, 1), Normal(x, 0, 2))
    # ln(f1/f0) = x²/2 − x²/8 − ln 2.
    assert "= (3/8)x² − ln 2" in told(model.threshold_set)
    text = told(model.bayes_risk)
    assert "Φ(" in text and "erf" not in text and "|x| ≥ c" in text


def test_a_range_that_depends_on_the_case_is_not_stated():
    k = Symbol("k", positive=True, integer=True)
    text = told(Model(half + x**k / 8, U))
    assert "takes its values" not in text and "k is even" in text and "k is odd" in text


def test_a_part_that_runs_out_of_time_is_left_out_and_the_rest_goes_on(monkeypatch):
    def endless(geometry, t):
        while True:
            pass

    monkeypatch.setattr(LineGeometry, "margin_law", endless)
    derivation = explain(Model(half + x**2 / 8, U, time_limit=1))
    assert isinstance(derivation.result["margin_cdf"], Unsupported)
    assert derivation.result["bayes_risk"] == Rational(11, 24)
    assert "We leave out the distribution function of the margin" in re.sub(r"\s+", " ", str(derivation))


@pytest.mark.parametrize("detail", ["brief", "result"])
def test_less_detail_leaves_whole_sentences(detail):
    for model in (Model(half + x**3 / 4, U), Model.from_classes(Normal(x, 0, 1), Normal(x, 2, 1))):
        paragraphs = explain(model).markdown(detail=detail).split("\n\n")
        for before, paragraph in zip(["###", *paragraphs], paragraphs, strict=False):
            if paragraph[0].islower():
                assert before.startswith("$$") and not before.rstrip("$\n").endswith(".")


@pytest.mark.parametrize(
    "model, present, absent",
    [
        (Model(half + x**3 / 4, U), ["|x|³/2", "P(M ≤ t) = P(|X| ≤ (2t)^(1/3))"], ["Hence"]),
        (Model((1 + x) / 2, ContinuousRV(x, -log(Abs(x)) / 2, Interval(-1, 1))), ["= −∫"], ["−1 ∫", "−1["]),
        (Model(half + (cos(x) - x) / 4, Uniform(x, 0, 1)), ["reduces to cos x = x,"], []),
        (Model.from_classes(Poisson(x, 2), Poisson(x, 5)), ["f₁(x)/q(x)", "3 ≈ 0.1249 ≈ 0.1604"], ["(q(x))", "gamma"]),
    ],
)
def test_nothing_is_left_to_retouch(model, present, absent):
    text = " ".join(str(explain(model)).split())
    assert [phrase for phrase in present if phrase not in text] == []
    assert [phrase for phrase in absent if phrase in text] == []


def test_a_step_function_below_every_power_is_refused_in_words():
    with pytest.raises(Unsupported, match="faster than any power of t"):
        Model((1 + 1 / x) / 2, Geometric(x, half)).margin_asymptotic()


def test_atoms_next_to_a_run_of_integers_join_its_sum():
    text = told(Model(x / (x + 2), Poisson(x, 3)).margin_cdf, half)
    assert "1 ≤ x ≤ " in text
    assert " or " not in text
