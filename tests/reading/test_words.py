"""Labels, contacts, chains of working, and the rarer spellings of sets."""

import pytest
from sympy import Eq, Interval, Mod, Piecewise, Rational, Symbol, Union, erf, log, oo, sqrt, symbols

from marginsym import InvalidInput
from marginsym.reading import read, read_contacts, read_labels

x, a = symbols("x a")
k = Symbol("k", integer=True)


@pytest.mark.parametrize(
    ("text", "expected", "value"),
    [
        ("Φ(-1) ≈ 0.159", "number", (1 - erf(1 / sqrt(2))) / 2),
        ("R = 1/4 + 1/25 = 29/100 = 29%", "number", Rational(29, 100)),
        ("2/3 = 0,66", "number", Rational(2, 3)),
        ("x = ln 2 ≈ 0.69", "region", Eq(x, log(2))),
        ("]0,1[", "region", Interval.open(0, 1)),
        ("]-∞, 0] ∪ [1, 2[", "region", Union(Interval(-oo, 0), Interval.Ropen(1, 2))),
        ("(2x mod 3) + 1", "formula", Mod(2 * x, 3, evaluate=False) + 1),
        (r"k \bmod 2 = 1", "condition", Eq(Mod(k, 2), 1)),
        ("k is odd", "condition", Eq(Mod(k, 2), 1)),
        ("2v where v = u^2 and u = x + 1", "formula", 2 * (x + 1) ** 2),
        (r"w_1(x) + w_2, \quad \text{where }w_1(x) = 2x, w_2 = w_1(x)^2", "formula", 2 * x + 4 * x**2),
        ("x where x >= 1", "formula", Piecewise((x, x >= 1))),
        (
            r"\begin{cases} x \\ {}\quad + 1, & x < 0 \\ 1, & x \ge 0 \end{cases}",
            "formula",
            Piecewise((x + 1, x < 0), (1, x >= 0), evaluate=False),
        ),
        ("2 mod(7, 4)", "number", 6),
    ],
)
def test_spellings(text, expected, value):
    assert read(text, expected, [x, k]).value == value


def test_a_coordinate_may_be_written_with_a_subscript():
    first, second = symbols("X[0] X[1]")
    assert read("X₀ + 2X_1 - X[0]^2", "formula", [first, second]).value == first + 2 * second - first**2


def test_a_chain_keeps_the_decimals_of_its_first_side_only():
    assert read("1/3 ≈ 0.33", "number").decimals == ()


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("{A, a}", {"A", "a"}),
        ("Heavy  Rain, and 'e'", {"heavy rain", "e"}),
        (r"S = \{\text{heavy rain}\}", {"heavy rain"}),
        ("{(0, 1), 1/2}", {(0, 1), 0.5}),
        ("salt and pepper", {"salt and pepper"}),
        (r"$\emptyset$", set()),
        ("S = ∅", set()),
    ],
)
def test_labels(text, labels):
    assert read_labels(text, ["A", "a", "e", "heavy rain", "salt and pepper", (0, 1), 0.5]) == labels


def test_an_unknown_label_gets_a_suggestion():
    with pytest.raises(InvalidInput, match="did you mean rain"):
        read_labels("{rian}", ["rain", "sun"])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "There is a crossing of order 3 at x = -1/2.",
            [{"kind": "crossing", "order": 3, "location": Rational(-1, 2)}],
        ),
        ("x = 1 - a: a tangency; order k", [{"location": 1 - a, "kind": "tangency"}, {"order": k}]),
        (
            "crossing at a and a crossing at 2 a",
            [{"kind": "crossing", "location": a}, {"kind": "crossing", "location": 2 * a}],
        ),
        ("no contacts", []),
    ],
)
def test_contacts(text, said):
    found = read_contacts(text, [a, k])
    assert [{field: getattr(value, "value", value) for field, value in one.items()} for one in found] == said
