import pickle
import random
from fractions import Fraction

import mpmath
import pytest
from sympy import FiniteSet, N, Rational, S, Symbol, oo, sqrt

from marginsym import InvalidInput, Model, Unsupported, explain
from marginsym.posing.problems import by_table
from marginsym.posing.text import Texts
from marginsym.probability.cut import Cut

t, p = Symbol("t"), Symbol("p", positive=True)
THREE = {"a": (0.2, 0.9), "b": (0.5, 0.5), "c": (0.3, 0.2), "never": (0, 0.5)}


def random_table(seed, size, grain=20):
    rng = random.Random(seed)
    weights = [rng.randint(1, 9) for _ in range(size)]
    return {n: (Fraction(w, sum(weights)), Fraction(rng.randint(0, grain), grain)) for n, w in enumerate(weights)}


def test_sets_leave_out_rows_of_probability_zero():
    m = Model.from_table(THREE)
    assert (m.threshold_set(), m.bayes_region()) == (frozenset("b"), frozenset("ab"))
    assert (m.contacts(), m.decision_boundary(), m.features) == ([], frozenset(), ())


def test_labels_stay_as_they_are():
    labels = ["1+1", None, (1, "x"), Symbol("x")]
    m = Model.from_table(dict.fromkeys(labels, (0.25, 0.75)))
    assert m.bayes_region() == frozenset(labels)
    assert m.risk(FiniteSet(Symbol("x"))) == Rational(1, 16) + Rational(9, 16)
    assert pickle.loads(pickle.dumps(m)).eta == m.eta


@pytest.mark.parametrize("rule", [{"c"}, ["c"], {"a": 0, "b": False, "c": 1.0}, {"a": -1, "b": -1, "c": 1, "never": 1}])
def test_every_way_to_give_a_rule(rule):
    m = Model.from_table(THREE)
    assert (m.risk(rule), m.excess_risk(rule), m.disagreement(rule)) == (Rational(67, 100), Rational(17, 50), 1)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [({"a": 1, "b": 1}, "'c'"), ({"q"}, "'q'"), ({"a": 2, "b": 1, "c": 0}, "at 'a' it is 2"), (t > 0, "^a rule for")],
)
def test_a_bad_rule_is_named(rule, cause):
    with pytest.raises(InvalidInput, match=cause):
        Model.from_table(THREE).risk(rule)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"a": (0.5, 0), "b": (0.4, 1)}, "9/10"),
        ({"a": (1.5, 0), "b": (-0.5, 1)}, "'b' is -1/2"),
        ({"a": (1, 1.1)}, "11/10"),
        ({"a": 1}, "probability, eta"),
        ({"a": (None, 0)}, "row 'a'"),
        ({}, "at least one row"),
        ({"a": (1, p + 1)}, "no value"),
    ],
)
def test_the_constructor_validates(table, cause):
    with pytest.raises(InvalidInput, match=cause):
        Model.from_table(table)


def test_symbolic_entries():
    m = Model.from_table({"u": (p, 1 / 3), "v": (1 - p, 3 / 4)})
    assert m.bayes_risk().subs(p, S.Half) == Rational(7, 24)
    with pytest.raises(Unsupported, match=r"'v'.* if p < 1"):
        m.bayes_region()
    assert Model.from_table({"u": (1, p)}, assume=p > 0.6).bayes_region() == frozenset("u")


def test_costs_move_the_threshold():
    m = Model.from_table({"a": (0.5, 0.6), "b": (0.5, 0.75)}, false_positive_cost=3)
    assert (m.threshold_set(), m.margin_gap(), m.bayes_risk()) == (frozenset("b"), Rational(3, 5), Rational(27, 40))


def test_irrational_entries_and_only_ties():
    assert Model.from_table({1: (1, sqrt(2) / 2)}).margin_gap() == sqrt(2) - 1
    assert Model.from_table({1: (1, 0.5)}).margin_gap() == oo


@pytest.mark.parametrize("seed", range(8))
def test_against_plain_fractions(seed):
    table = random_table(seed, 12)
    m, rows = Model.from_table(table), [(mass, abs(2 * eta - 1)) for mass, eta in table.values()]

    def untied(level):
        return sum(mass for mass, margin in rows if 0 < margin <= level)

    assert m.bayes_risk() == sum(mass * min(eta, 1 - eta) for mass, eta in table.values())
    assert all(m.margin_cdf(t, ties=False).subs(t, margin) == untied(margin) for _, margin in rows)
    for alpha in (1, 2, 5):
        least = max(untied(margin) / margin**alpha for _, margin in rows if margin)
        assert m.tsybakov_constant(alpha, ties=False) == m.tsybakov_constant(p, ties=False).subs(p, alpha) == least
    left, paid = Fraction(3, 5), 0
    for mass, margin in sorted(rows, key=lambda row: row[1]):
        paid, left = paid + margin * min(mass, left), max(left - mass, 0)
    assert m.least_excess_risk(0.6) == m.least_excess_risk(p).subs(p, Rational(3, 5)) == paid


def test_a_long_sum_of_roots_and_logarithms():
    table = {**random_table(0, 300, grain=1000), "sure": (0, 1)}
    m, rows = Model.from_table(table), [(float(mass), float(eta)) for mass, eta in table.values() if 0 < eta < 1]
    entropy = -sum(mass * (eta * mpmath.log(eta) + (1 - eta) * mpmath.log(1 - eta)) for mass, eta in rows)
    assert float(N(m.surrogate_risk("logistic"))) == pytest.approx(float(entropy))
    assert float(N(m.surrogate_risk("exponential"))) == pytest.approx(sum(2 * q * (e - e * e) ** 0.5 for q, e in rows))
    assert m.surrogate_risk("hinge") == 2 * m.bayes_risk()


def test_labels_stay_text_in_a_derivation():
    text = explain(Model.from_table({"50%": (0.5, 0.9), "b": (0.5, 0.5)})).latex()
    assert r"50\%" in text


def test_the_support_leaves_out_rows_of_probability_zero():
    problem, _ = by_table(Texts(), {"a": (0.5, 0.1), "b": (0, 0.5), "c": (0.5, 0.9)})
    assert problem.geometry(Cut(), {}).support() == {"a", "c"}
