"""What we print is judged correct, what is perturbed never is, and random text fails only cleanly."""

import random

import pytest
from sympy import Abs, Expr, Max, Piecewise, Rational, S, cos, exp, sin, symbols
from sympy.stats import Beta, Exponential, Normal, Triangular, Uniform

from marginsym import InvalidInput, Model, check, latex, plain_text

x, t = symbols("x t")
a = symbols("a", positive=True)


def random_model(rng):
    scale, shift = Rational(1, rng.randint(2, 7)), Rational(rng.randint(-2, 2), 5)
    u = (x - shift) / 2
    bounded = rng.choice(
        [u, u**2, -(u**3), Abs(u) - Rational(1, 4), Max(0, u), sin(S.Pi * x), cos(S.Pi * x), x**2 - shift**2]
    )
    return rng.choice(
        [
            lambda: Model(S.Half + scale * bounded, Uniform(x, -1, 1)),
            lambda: Model(S.Half + scale * u, rng.choice([Triangular(x, -1, 1, 0), Beta(x, 2, 2)])),
            lambda: Model(exp(-x / scale), Exponential(x, rng.randint(1, 3))),
            lambda: Model(S.Half + a * u, Uniform(x, shift - 1, shift + 1)),
            lambda: Model.from_classes(Normal(x, shift, 1), Normal(x, 1, 1)),
            lambda: Model.from_table({"u": (scale, abs(shift)), "v": (1 - scale, 1 - scale)}),
        ]
    )()


QUESTIONS = [
    ("margin_cdf", t),
    ("margin_asymptotic", t),
    ("bayes_risk",),
    ("bayes_region",),
    ("threshold_set",),
    ("contacts",),
]


@pytest.mark.parametrize("seed", range(14))
def test_printed_answers_are_correct_and_perturbed_ones_are_not(seed):
    rng = random.Random(seed)
    model = random_model(rng)
    for name, *arguments in QUESTIONS:
        question = getattr(model, name)
        right = question(*arguments)
        for write in (latex, plain_text, str):
            assert check(write(right), question, *arguments).status == "correct", write(right)
        if isinstance(right, Expr):
            tiny = Rational(rng.choice([-1, 1]), 10 ** rng.randint(1, 40))
            assert check(right + tiny, question, *arguments).status == "incorrect"
        if name == "margin_cdf":
            place = Rational(rng.randint(1, 97), 97)
            for where in (t >= place, Abs(t - place) <= 0):
                verdict = check(right + Piecewise((tiny, where), (0, True)), question, t)
                assert (verdict.status, verdict.valid_for.end, verdict.valid_for.right_open) == ("partial", place, True)


SOUP = (
    r"x t t a 0 1 2 9 99 0.5 1e9 oo e pi + - * / ^ ^ ( ) ( ) [ ] { } | , ; < <= = ≈ ! % ± ² ½ √ ∪ ∈ R Z if or mod at "
    r"order crossing sin tan exp log Phi W gamma min floor \frac \sqrt"
)


def test_random_text_gets_a_verdict_or_is_refused():
    rng, model = random.Random(3), Model(x, Uniform(x, 0, 1))
    statuses = []
    for _ in range(1200):
        name, *arguments = rng.choice(QUESTIONS)
        try:
            text = " ".join(rng.choices(SOUP.split(), k=rng.randint(1, 5)))
            statuses.append(check(text, getattr(model, name), *arguments).status)
        except InvalidInput:
            statuses.append("invalid")
    assert statuses.count("incorrect") > 50
    assert statuses.count("undecided") < 10
