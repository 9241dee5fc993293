"""The verdicts and the values are from paper."""

import pickle
import random

import pytest
from sympy import Abs, Eq, Interval, Max, Min, Mod, Piecewise, Rational, S, exp, sign, sin, symbols
from sympy.stats import Bernoulli, Cauchy, ContinuousRV, Geometric, Normal, Triangular, Uniform

from marginsym import InvalidInput, Model, theorem
from marginsym.theorems.question import THEOREMS

x, y = symbols("x y")
a = symbols("a", positive=True)
HALF = S.Half
LINE, UNIT, OTHER = Uniform(x, -1, 1), Uniform(x, 0, 1), Uniform(y, -1, 1)
PARABOLIC = ContinuousRV(x, 3 * x**2 / 2, Interval(-1, 1))
CIRCLE = x**2 + y**2 - S.One / 4


def said(found):
    return " ".join(found.text().split())


@pytest.mark.parametrize("name", THEOREMS)
def test_each_theorem_has_a_proof_in_every_format(name):
    found = theorem(name)
    assert (found.applies, found.failed) == (None, [])
    assert found.text().rstrip().endswith("□")
    assert r"\square" in found.latex() and r"\square" in found.markdown()
    assert pickle.loads(pickle.dumps(found)).text() == found.text()


def test_the_parts_print_alone():
    found = theorem("gap", Model(x, UNIT))
    assert said(found.statement).startswith("Let η") and "□" not in said(found.statement)
    assert said(found.proof).startswith("For t < Δ") and said(found.proof).endswith("□")
    assert said(found.application).startswith("The feature") and said(found.application).endswith("does not apply.")
    with pytest.raises(InvalidInput, match="without a model"):
        _ = theorem("gap").application


def test_the_notation_is_the_readers():
    text = theorem("plug-in").text(eta="p", margin="delta", labels="±1")
    assert "δ = |2p − 1|" in text and "−1" in text and "η" not in text and "M" not in text


@pytest.mark.parametrize(
    ("arguments", "leading"),
    [
        ((HALF + x**3 / 4, LINE), "(2t)^(1/3)"),
        ((HALF + x**2 * (x - HALF) / 4, LINE), "2√t"),
        ((HALF + CIRCLE / 8, LINE, OTHER), "2πt"),
        ((Min(1, 2 * x**2 + 2 * y**2), LINE, OTHER), "πt/8"),
        ((HALF + CIRCLE / 8, Triangular(x, -1, 1, 0), OTHER), "(4π − 4)t"),
    ],
)
def test_the_boundary_theorem_applies(arguments, leading):
    found = theorem("boundary", Model(*arguments))
    assert (found.applies, found.failed) == (True, [])
    assert f"Hence P(M ≤ t) ~ {leading} as" in said(found)


@pytest.mark.parametrize(
    ("arguments", "number", "formula"),
    [
        ((HALF + x / (2 + 2 * x**4), Cauchy(x, 0, 1)), "(i)", "is wrong"),
        ((1 / (1 + exp(-x)), Normal(x, 0, 1)), "(i)", "happens to hold"),
        (((1 + sin(x)) / 2, Normal(x, 0, 1)), "(i)", "could not"),
        ((Piecewise((HALF + x / 2, x < HALF), (1, True)), LINE), "(ii)", "happens to hold"),
        ((HALF + Max(0, x - HALF) + Min(0, x + HALF), LINE), "(iii)", "would be wrong"),
        ((HALF + x**3 / 2, UNIT), "(iv)", "is wrong"),
        ((HALF + x / 2, PARABOLIC), "(v)", "is wrong"),
        ((HALF + exp(-1 / x**2) / 2, LINE), "(vi)", "would be wrong"),
        ((HALF + Abs(x) / 2, LINE), "(vi)", "happens to hold"),
        ((HALF + (x**2 + y**4) / 4, LINE, OTHER), "(iii)", "would be wrong"),
        ((HALF + x * y / 2, LINE, OTHER), "(iii)", "would be wrong"),
        ((HALF + (Abs(x) + Abs(y) - HALF) / 8, LINE, OTHER), "(iii)", "no meaning"),
        ((HALF + (Max(Abs(x), Abs(y)) - HALF) / 8, LINE, OTHER), "(iii)", "no meaning"),
        ((HALF + (x**2 + y**2 - 2) / 8, LINE, OTHER), "(iii)", "would be wrong"),
        ((HALF + (x + y) / 4, LINE, OTHER), "(iv)", "happens to hold"),
        ((HALF + CIRCLE / 8, PARABOLIC, OTHER), "(v)", "happens to hold"),
        ((HALF + CIRCLE / 8 + Piecewise((S.One / 8, x > 0.75), (0, True)), LINE, OTHER), "(ii)", "happens to hold"),
        ((HALF + (x + y) / 4, LINE, Bernoulli(y, HALF)), "(v)", "no meaning"),
    ],
)
def test_the_one_hypothesis_that_fails_is_named(arguments, number, formula):
    found = theorem("boundary", Model(*arguments))
    assert found.applies is False
    assert [reason.split()[0] for reason in found.failed] == [number]
    assert formula in said(found)


def test_remote_margins_are_told():
    text = said(theorem("boundary", Model(HALF + x / (2 + 2 * x**4), Cauchy(x, 0, 1))))
    assert all(words in text for words in ("not compact", "tails hold small margins", "= 2t/π", "~ 2t^(1/3)/π"))


def test_random_contacts_decide_the_verdict():
    chance = random.Random(5)
    for _ in range(12):
        root, order = Rational(chance.randint(-6, 6), 4), chance.randint(1, 3)
        assert theorem("boundary", Model(HALF + (x - root) ** order / 40, LINE)).applies is bool(abs(root) < 1)


def test_parameters_give_a_condition():
    found = theorem("boundary", Model(HALF + (x - a) / 8, UNIT))
    assert found.applies == (a < 1)
    assert [reason[:14] for reason in found.failed] == ["If a = 1: (iv)", "If a > 1: (iii"]
    assert theorem("boundary", Model(HALF + sign(x) * Abs(x) ** a / 2, LINE)).applies == Eq(Mod(a, 2), 1)
    assert theorem("cover-hart", Model(x, UNIT, false_positive_cost=a)).applies == Eq(a, 1)


@pytest.mark.parametrize(
    ("model", "applying"),
    [
        (lambda: Model(x, UNIT), "conditional-regret excess-risk ties boundary plug-in cover-hart"),
        (lambda: Model(x, UNIT, false_positive_cost=2, half_margin=True), "excess-risk ties boundary plug-in"),
        (lambda: Model(x, UNIT, reject_cost=0.25), "ties"),
        (lambda: Model(HALF, UNIT), "conditional-regret excess-risk plug-in cover-hart"),
        (lambda: Model((1 + 2**-x) / 2, Geometric(x, HALF)), "conditional-regret excess-risk ties plug-in cover-hart"),
        (
            lambda: Model.from_table({"a": (0.2, 0.1), "b": (0.5, 0.5), "c": (0.3, 0.8)}),
            "conditional-regret excess-risk gap plug-in cover-hart",
        ),
        (lambda: Model.from_posteriors({1: (1 - x) ** 2, 2: 2 * x * (1 - x), 3: x**2}, UNIT), "ties cover-hart"),
    ],
)
def test_which_theorems_apply(model, applying):
    m = model()
    found = {name: theorem(name, m) for name in THEOREMS if name != "vc-margin"}
    assert [name for name in found if found[name].applies] == applying.split()
    for one in found.values():
        assert bool(one.failed) != one.applies
        assert ("does not apply" in said(one)) != one.applies


def test_conclusions():
    table = Model.from_table({"a": (S(1) / 5, S(1) / 10), "b": (HALF, HALF), "c": (S(3) / 10, S(4) / 5)})
    assert "(1/2)·(5/3)^α" in said(theorem("gap", table))
    assert "between 1/4 and 3/8" in said(theorem("cover-hart", Model(x, UNIT)))
    assert "R(g*) = ½ − E[M] = 1/4" in said(theorem("conditional-regret", Model(x, UNIT, half_margin=True)))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(("pythagoras",), "pythagoras.*cover-hart"), ((3,), "no theorem 3"), (("gap", "x"), "a Model")],
)
def test_bad_input(arguments, words):
    with pytest.raises(InvalidInput, match=words):
        theorem(*arguments)


def test_the_vc_margin_bound_takes_no_model():
    with pytest.raises(InvalidInput, match="takes no model"):
        theorem("vc-margin", Model(x, UNIT))
