import pytest
from sympy import Rational, Symbol
from sympy.stats import Uniform

from marginsym import InvalidInput, Model

x = Symbol("x")
# By hand: 1 errs with mass 1/4·∫(1 − η) on [−2, 0], and likewise 2 on [1, 2]; rejecting on [0, 1] costs 1/4·1/5.
MODEL = Model.from_posteriors({1: (2 - x) / 4, 2: (2 + x) / 4}, Uniform(x, -2, 2), reject_cost=Rational(1, 5))
RISK = Rational(1, 8) + Rational(1, 32) + Rational(1, 20)


@pytest.mark.parametrize(
    "text",
    [
        "1 if x < 0, reject if x < 1, else 2",
        "1 if x<0 else reject if x<1 else 2",
        "Predict class 1 for x < 0; abstain for 0 ≤ x < 1; predict class 2 otherwise.",
        "if x < 0 then 1, else if x < 1 then reject, else 2",
        "If x < 0, decide ω₁. If x ≥ 1, decide ω₂. Otherwise, reject.",
        "x < 0: 1; x ≥ 0 and x < 1: reject; x >= 1: 2",
        "x < 0 → 1, x > 1 → 2, else reject",
        "{1: x < 0, 'reject': x < 1, 2: True}",
        "1 on (-∞, 0), reject on [0, 1] and 2 elsewhere",
        "R_1 = (-2, 0), R_2 = (1, 2), R_reject = [0, 1]",
        "1 if x < -0,5, 2 if x > 1, 1 if x < 0, otherwise reject",
        r"g(x) = \begin{cases} 1 & x < 0 \\ \text{reject} & \text{if } 0 \le x < 1 \\ 2 & \text{otherwise} \end{cases}",
    ],
)
def test_a_rule_as_people_write_it(text):
    assert MODEL.risk(text) == RISK


def test_an_unknown_action_is_named_beside_the_known_ones():
    with pytest.raises(InvalidInput, match=r"3 if x < 1.*1, 2, reject"):
        MODEL.risk("1 if x < 0, 3 if x < 1, else 2")


def test_a_rule_for_a_table_lists_its_values():
    table = {"rain": (0.2, {"a": 1}), "snow": (0.3, {"b": 1}), "sun": (0.5, {"a": 0.4, "c": 0.6})}
    assert Model.from_table(table).risk("a if rain, snow; otherwise c") == Rational(3, 10) + Rational(1, 5)
