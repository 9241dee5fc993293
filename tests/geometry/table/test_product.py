import itertools
import math

import pytest
from sympy import Eq, FiniteSet, Max, Mod, N, Piecewise, Rational, S, exp, symbols
from sympy.stats import Bernoulli, Binomial, Die, FiniteRV

from marginsym import InvalidInput, Model, Unsupported, explain

x, y = symbols("x y")
DICE = Die(x, 6), Die(y, 6)


def two_coins():
    return Model.from_classes([Bernoulli(x, 0.2), Bernoulli(y, 0.5)], [Bernoulli(y, 0.2), Bernoulli(x, 0.8)], 0.6)


def test_features_match_by_name_and_sets_follow_their_order():
    m = two_coins()
    assert m.bayes_region() == FiniteSet((1, 0), (1, 1))
    assert m.eta.subs({x: 1, y: 0}) == Rational(48, 53)
    assert "48/53" in str(explain(m.margin_gap))


@pytest.mark.parametrize("rule", [x > 0, Eq(x, 1), x, 2 * x - 1, {(1, 0), (1, 1)}, FiniteSet((1, 0), (1, 1), (7, 7))])
def test_every_way_to_give_a_rule(rule):
    assert two_coins().risk(rule) == Rational(1, 5)


def test_classes_with_different_supports():
    m = Model.from_classes([FiniteRV(x, {0: 1}), Die(y, 2)], [Bernoulli(x, 0.5), Die(y, 4)])
    assert (m.bayes_risk(), m.margin_gap()) == (Rational(1, 8), Rational(3, 5))


@pytest.mark.parametrize(
    ("eta", "plain"),
    [
        ((x + y) / 12, lambda a, b: (a + b) / 12),
        (1 / (1 + exp(x - y / 2)), lambda a, b: 1 / (1 + math.exp(a - b / 2))),
        (Mod(x + y, 3) / 3, lambda a, b: (a + b) % 3 / 3),
        (0.5 + (x - y) ** Rational(1, 3) / 4, lambda a, b: 0.5 + math.cbrt(a - b) / 4),
        (
            Piecewise((0.2, (x > 2) & (y < 3)), (Max(x, y) / 6, True)),
            lambda a, b: 0.2 if a > 2 and b < 3 else max(a, b) / 6,
        ),
    ],
)
def test_against_a_plain_sum(eta, plain):
    values = [plain(a, b) for a, b in itertools.product(range(1, 7), repeat=2)]
    assert float(N(Model(eta, *DICE).bayes_risk())) == pytest.approx(sum(min(v, 1 - v) for v in values) / 36)


def test_a_parameter_in_a_law():
    p = symbols("p", positive=True)
    assert Model(x * y / 2, Bernoulli(x, 0.5), Binomial(y, 2, p)).bayes_risk().subs(p, S.Half) == Rational(1, 8)


def test_bad_input_has_a_witness():
    with pytest.raises(InvalidInput, match=r"\(1, 1\)"):
        Model(1 / (x - y) ** 2, *DICE).bayes_risk()
    with pytest.raises(InvalidInput, match=r"\(6, 6\) it is 12/11"):
        Model((x + y) / 11, *DICE).bayes_risk()
    with pytest.raises(InvalidInput, match="one value for each"):
        two_coins().risk({1})
    with pytest.raises(Unsupported, match="limit"):
        Model(0.5, *(Bernoulli(name, 0.5) for name in symbols("x1:21"))).bayes_risk()


def test_irrational_margins_that_are_equal_make_one_jump():
    m = Model(1 / (1 + exp(7 - x - y)), *DICE)
    # The margin is tanh(|x + y - 7|/2), and the sums 6 and 8 have the probability 5/36 each.
    assert m.margin_cdf(0.5) == Rational(16, 36)
    assert len(m.margin_cdf().args) == 7


def test_a_table_states_its_costs():
    assert "A false positive costs 2" in " ".join(
        str(explain(Model(x * y / 36, *DICE, false_positive_cost=2).bayes_risk)).split()
    )
