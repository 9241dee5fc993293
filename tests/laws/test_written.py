"""Laws that the user writes out, our own three, and what is made from laws."""

import pickle

import pytest
from sympy import Abs, Eq, FiniteSet, IndexedBase, Interval, Piecewise, Range, S, Symbol, Union, exp, oo, stats, symbols
from sympy.stats import ContinuousRV, DiscreteRV, FiniteRV, MultivariateNormal, Normal, Uniform
from sympy.stats.crv_types import NormalDistribution

from marginsym import Density, InvalidInput, Mixture, UniformOn, Unsupported
from marginsym.laws import describe, features, gaussian, in_features, line_law, mixed, parameters, substituted
from marginsym.laws.data import Atom, Lattice, Spread

x, y, a, p = symbols("x y a p")
HALF, QUARTER = S.Half, S(1) / 4


def test_written_density_is_left_to_be_proved():
    law = line_law(ContinuousRV(x, 1.5 * x**2, Interval(-1, 1.0)))
    assert law.spreads == (Spread(-1, 1, 3 * x**2 / 2),)
    assert [(own.spreads, own.unproved) for own in law.unproved] == [(law.spreads, ())]


def test_written_density_on_other_sets():
    union = Union(Interval(2, 3), Interval(0, 1), FiniteSet(7))
    assert line_law(ContinuousRV(x, HALF, union)).spreads == (Spread(0, 1, HALF), Spread(2, 3, HALF))
    assert line_law(ContinuousRV(x, exp(-2 * Abs(x)), S.Reals)).spreads == (Spread(-oo, oo, exp(-2 * Abs(x))),)
    assert line_law(ContinuousRV(x, 1 / a, Interval(0, a))).conditions == (a > 0,)
    (overlapping,) = line_law(ContinuousRV(x, HALF, Union(Interval(0, a), Interval(1, 2)))).spreads
    assert [overlapping.density.subs({a: 2, x: at}) for at in (1.5, 3)] == [HALF, 0]


@pytest.mark.parametrize("u", [x, Symbol("x", real=True)])
def test_the_users_own_cases_survive(u):
    (part,) = line_law(ContinuousRV(u, Piecewise((exp(-u), u > 0), (0, True)))).spreads
    assert part == Spread(-oo, oo, Piecewise((exp(-x), x > 0), (0, True)))


def test_written_masses():
    thirds = (Atom(1, S(1) / 6), Atom(2, S(1) / 3), Atom(3, HALF))
    assert line_law(DiscreteRV(x, x / 6, Range(4))).atoms == line_law(DiscreteRV(x, x / 6, {3, 1, 2})).atoms == thirds
    assert line_law(DiscreteRV(x, x / 4, Range(1, 4, 2))).atoms == (Atom(1, QUARTER), Atom(3, 3 * QUARTER))
    assert line_law(DiscreteRV(x, x / 2 ** (x + 1), S.Naturals0)).lattices == (Lattice(1, oo, x / 2 ** (x + 1)),)
    two_sided = line_law(DiscreteRV(x, 2 ** -Abs(x) / 3))
    assert two_sided.lattices == (Lattice(-oo, -1, 2**x / 3), Lattice(1, oo, 2**-x / 3))
    assert two_sided.atoms == (Atom(0, S(1) / 3),)
    assert line_law(FiniteRV(x, {2: 0.7, 0.5: 0.1 + 0.2, 5: 0})).atoms == (Atom(HALF, S(3) / 10), Atom(2, S(7) / 10))
    assert set(line_law(FiniteRV(x, {-a: p, a: 1 - p})).conditions) == {p >= 0, 1 - p >= 0}
    assert Eq(a + p, 1) in line_law(FiniteRV(x, {0: p, 1: a})).conditions


def test_mixtures_nest_and_merge_their_atoms():
    own = ContinuousRV(x, 2 * x, Interval(0, 1))
    inner = Mixture((0.5, FiniteRV(x, {0: 1})), (0.5, own), (0, Normal(x, 0, 1)))
    law = line_law(Mixture((0.5, inner), (0.5, stats.Bernoulli("x", 0.5))))
    assert (law.spreads, law.atoms) == ((Spread(0, 1, x / 2),), (Atom(0, HALF), Atom(1, QUARTER)))
    assert line_law(own).unproved[0] in law.unproved


def test_degenerate_values():
    assert substituted(line_law(stats.Bernoulli(x, p)), {p: 0}).atoms == (Atom(0, 1),)
    assert substituted(line_law(stats.Triangular(x, 0, 1, a)), {a: 1}).spreads == (Spread(0, 1, 2 * x),)
    law = line_law(Mixture((a, stats.Geometric(x, p)), (1 - a, Uniform(x, 0, 1))))
    edge = substituted(law, {a: 1, p: 1})
    assert (edge.spreads, edge.atoms, edge.lattices, edge.conditions) == ((), (Atom(1, 1),), (), ())
    assert set(substituted(law, {a: HALF}).conditions) == {p > 0, p <= 1}
    own = substituted(line_law(DiscreteRV(x, (1 - p) * p**x, S.Naturals0)), {p: 0})
    assert own.atoms == own.unproved[0].atoms == (Atom(0, 1),)
    with pytest.raises(InvalidInput, match="not valid"):
        substituted(law, {a: 2})


def test_weighting_by_a_formula():
    law = mixed([(p * x, line_law(Mixture((HALF, stats.Bernoulli(x, HALF)), (HALF, Uniform(x, 0, 1)))))])
    assert (law.spreads, law.atoms) == ((Spread(0, 1, p * x / 2),), (Atom(1, p / 4),))
    assert substituted(law, {p: 4}).atoms == (Atom(1, 1),)


def test_our_laws_on_the_line():
    assert line_law(UniformOn((x**2 >= 1) & (x**2 <= 4), x)).spreads == (Spread(-2, -1, HALF), Spread(1, 2, HALF))
    assert line_law(UniformOn(Interval(0, 2), x)).name == ("Uniform", (0, 2))
    real = Symbol("x", real=True)
    law = line_law(Density(2 * real, (real >= 0) & (real <= 1), x))
    assert (
        law.spreads == law.unproved[0].spreads == (Spread(-oo, oo, Piecewise((2 * x, (x >= 0) & (x <= 1)), (0, True))),)
    )


def test_our_laws_are_values():
    disc = UniformOn(x**2 + y**2 <= a, x, y)
    for law in disc, Density(a * x, x**2 <= 1, x), Mixture((0.5, disc), (0.5, disc)), Mixture((1, Normal(x, a, 1))):
        copy = pickle.loads(pickle.dumps(law))
        assert (copy, hash(copy), parameters(law)) == (law, hash(law), {a})
        with pytest.raises(AttributeError):
            law.features = ()


def test_parameters_leave_out_features():
    assert parameters(ContinuousRV(x, a * exp(-a * x), Interval(0, oo))) == {a}
    assert parameters(FiniteRV(x, {a: p, 0: 1 - p})) == {a, p}
    assert parameters(MultivariateNormal("X", [a, 0], [[1, p], [p, 1]])) == {a, p}


def test_expressions_in_random_variables():
    u, v = Uniform("x", 0, 1), Normal("y", 0.5, 1)
    assert in_features((v + u > 1) & (u < a)) == ((x + y > 1) & (x < a), (u, v))
    assert in_features(x + 1) == (x + 1, ())
    vector = MultivariateNormal("X", [0, 0], [[1, 0], [0, 1]])
    first, second = features(vector)
    assert in_features(vector[0] * vector[1]) == (first * second, (vector,))
    assert in_features(IndexedBase("X")[1]) == (second, ())


def test_gaussian():
    normal = gaussian(MultivariateNormal("X", [0.1, a], [[2, 0.5], [0.5, p]]))
    assert (normal.mean, normal.covariance) == ((S(1) / 10, a), ((2, HALF), (HALF, p)))
    assert normal.conditions == (p - S(1) / 8 > 0,)
    assert line_law(MultivariateNormal("X", [1], [[4]])).name == ("Normal", (1, 2))
    with pytest.raises(Unsupported, match="not positive definite"):
        gaussian(MultivariateNormal("X", [0, 0], [[1, 1], [1, 1]]))


@pytest.mark.parametrize(
    ("attempt", "says"),
    [
        (lambda: line_law("x ~ Uniform(0, 1)"), "not the text"),
        (lambda: line_law(Uniform), "call it"),
        (lambda: line_law(NormalDistribution(0, 1)), "name of its feature"),
        (lambda: line_law(2 * Uniform(x, 0, 1)), "pass the variable itself"),
        (lambda: line_law(None), r"Uniform\(x, -1, 1\)"),
        (lambda: line_law(FiniteRV(x, {0: 0.5, 1: 0.4})), "sum to 9/10"),
        (lambda: line_law(FiniteRV(x, {0: 1.5, 1: -0.5})), "negative"),
        (lambda: line_law(FiniteRV(x, {"red": 0.5, "blue": 0.5})), "from_table"),
        (lambda: line_law(FiniteRV(x, {(0, 1): 1})), "from_table"),
        (lambda: line_law(DiscreteRV(x, 1 / x, Range(2))), "not defined"),
        (lambda: line_law(ContinuousRV(x, 1, Interval(1, 0))), "positive length"),
        (lambda: line_law(ContinuousRV(x, 0, Interval(0, 1))), "integrate to 1"),
        (lambda: line_law(UniformOn(x > 0, x)), "bounded"),
        (lambda: line_law(UniformOn(x**2 <= 0, x)), "positive length"),
        (lambda: Mixture((0.5, Uniform(x, 0, 1)), (0.4, Uniform(x, 1, 2))), "sum to 9/10"),
        (lambda: Mixture((0.5, Uniform(x, 0, 1)), (0.5, Uniform(y, 1, 2))), "share"),
        (lambda: Mixture((x, Uniform(x, 0, 1)), (1 - x, Uniform(x, 1, 2))), "own feature"),
        (lambda: Mixture((Uniform(x, 0, 1), 1)), "a law is"),
        (lambda: Mixture(Uniform(x, 0, 1)), "pairs"),
        (lambda: UniformOn(x**2 <= 1, x, y), "does not bound y"),
        (lambda: UniformOn(x**2 <= 1), "name each feature"),
        (lambda: UniformOn(x**2, x), "condition"),
        (lambda: Density(-1, x**2 <= 1, x), "negative"),
        (lambda: Density("x", x**2 <= 1, x), "SymPy expression"),
        (lambda: in_features(Uniform(x, 0, 1) + Normal(x, 0, 1)), "two different laws"),
        (lambda: in_features(2 * MultivariateNormal("X", [0], [[1]])), "not one of the features"),
        (lambda: gaussian(MultivariateNormal("X", [0, 0], [[2, 1], [0, 2]])), "symmetric"),
    ],
)
def test_wrong_input(attempt, says):
    with pytest.raises(InvalidInput, match=says):
        attempt()


@pytest.mark.parametrize(
    ("law", "words"),
    [
        (Uniform(x, -1, 1), "is uniform on Interval(-1, 1)"),
        (Normal(x, 0, 1), "is standard normal"),
        (stats.Beta(x, 2, 2), "has the beta density 6*x*(1 - x) on Interval(0, 1)"),
        (stats.Bernoulli(x, 0.25), "takes the values 0 and 1 with the probabilities 3/4 and 1/4"),
        (
            Mixture((0.25, FiniteRV(x, {0: 1})), (0.75, stats.Exponential(x, 2))),
            "is a mixture: with probability 1/4 it equals 0, and with probability 3/4 it is exponential with rate 2",
        ),
    ],
)
def test_descriptions(law, words):
    sentence = describe(line_law(law))
    assert sentence.text.format(**sentence.values).replace("$", "") == f"X {words}."
