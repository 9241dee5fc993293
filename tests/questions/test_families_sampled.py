"""Values put into a family's answer give the answer of the model that has those values."""

import random

import pytest
from sympy import Abs, FiniteSet, Interval, Max, Min, N, Piecewise, Rational, S, Set, Symbol, exp, sign, symbols
from sympy.stats import Bernoulli, Beta, Exponential, Laplace, Normal, Triangular, Uniform

from marginsym import InvalidInput, Mixture, Model

x, t = symbols("x t")
half = S.Half
# Small values, so that the boundaries between cases are met often.
POSITIVE = [half / 2, half, S(1), S(2), Rational(3, 4)]
REAL = [S(-1), -half, S(0), half / 2, half, S(1), S(2)]
VALUES = {
    **dict.fromkeys(symbols("a b p", positive=True), POSITIVE),
    Symbol("k", positive=True, integer=True): [S(1), S(2), S(3), S(4)],
    Symbol("theta", real=True): REAL,
    Symbol("w"): REAL,
}
NAMED = {symbol.name: symbol for symbol in VALUES}
classes = Model.from_classes
RECORDS = {
    "order and amplitude": lambda a, k: Model(half + a * x**k, Uniform(x, -1, 1)),
    "real order": lambda w: Model(half + sign(x) * Abs(x) ** (w + 2) / 2, Uniform(x, -1, 1)),
    "order and location": lambda k, p: Model(half + (x - p) ** k / 2, Uniform(x, 0, 1), assume=p <= 1),
    "offset": lambda theta: Model(half + (x**2 - theta) / 4, Uniform(x, -1, 1)),
    "slope of either sign": lambda w: Model(half + w * x, Uniform(x, -1, 1)),
    "ends of the support": lambda a, b: Model(x, Uniform(x, a / 2, b)),
    "mode": lambda p: Model(x, Triangular(x, 0, 1, p)),
    "logistic slope": lambda w: Model(1 / (1 + exp(-w * x)), Uniform(x, -1, 1)),
    "clipped ramp": lambda a: Model(Min(1, Max(0, half + a * x)), Uniform(x, -1, 1)),
    "step": lambda a, theta: Model(Piecewise((half - a / 2, x < theta), (half + a / 4, True)), Uniform(x, 0, 1)),
    "costs": lambda a, b: Model(x, Uniform(x, 0, 1), false_positive_cost=a, false_negative_cost=b),
    "weight": lambda p: Model(x, Mixture((p, Uniform(x, 0, half)), (1 - p, Uniform(x, 0, 1)))),
    "two means": lambda theta, w: classes(Normal(x, theta, 1), Normal(x, w, 1)),
    "variance": lambda a: classes(Normal(x, 0, 1), Normal(x, 0, a)),
    "rate": lambda a: classes(Exponential(x, 1), Exponential(x, a)),
    "shifted uniforms": lambda theta: classes(Uniform(x, 0, 1), Uniform(x, theta, theta + 1)),
    "nested uniforms": lambda a, b: classes(Uniform(x, 0, a), Uniform(x, 0, b)),
    "Laplace": lambda a: classes(Laplace(x, -a, 1), Laplace(x, a, 1)),
    "shape": lambda a: classes(Uniform(x, 0, 1), Beta(x, a, 1)),
    "noisy bit": lambda p: classes(Bernoulli(x, p), Bernoulli(x, 1 - p)),
}
QUESTIONS = ["threshold_set", "tie_mass", "margin_gap", "margin_cdf", "margin_exponent", "bayes_region", "bayes_risk"]


def agree(got, expected):
    if got == expected or not isinstance(expected, Set):
        return got == expected or abs(N(got - expected, 20)) < 1e-12
    return all(abs(first - second) < 1e-12 for first, second in zip(outline(got), outline(expected), strict=True))


def outline(subset):
    """The finite ends and single points, in order."""
    ends = (end for part in subset.atoms(Interval, FiniteSet) for end in part.args if getattr(end, "is_real", False))
    return [*sorted(N(end, 20) for end in ends), *(int(subset.contains(far) is S.true) for far in (-99, 99))]


@pytest.mark.parametrize("name", RECORDS)
def test_substitution_gives_the_numeric_answer(name):
    build, chance = RECORDS[name], random.Random(name)
    parameters = [NAMED[word] for word in build.__code__.co_varnames]
    family = build(*parameters)
    answers = {question: getattr(family, question)() for question in QUESTIONS}
    choices = [[*chance.sample(VALUES[symbol], len(VALUES[symbol])), half * 2] for symbol in parameters]
    checked = 0
    for values in zip(*choices, strict=False):
        point = dict(zip(parameters, values, strict=True))
        try:
            model = build(*values)
            valid = bool(model.conditions)
        except (InvalidInput, ValueError):
            valid = False
        assert bool(family.conditions.subs(point)) == valid, point
        for question, answer in answers.items() if valid else ():
            expected = getattr(model, question)()
            for level in (0, half / 2, Rational(3, 5)) if question == "margin_cdf" else (0,):
                pairs = chance.sample([*point.items(), (t, level)], len(point) + 1)
                assert agree(answer.subs(pairs), expected.subs(t, level)), (question, pairs)
                checked += 1
    assert checked
