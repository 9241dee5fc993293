import pytest
import sympy as sp
from sympy import Eq, FiniteSet, Interval, Ne, Rational, S, Union, oo, pi

from marginsym import InvalidInput
from marginsym.reading import read, read_assumptions

x, y, a, b = sp.symbols("x y a b")
half = Rational(1, 2)

SPELLINGS = [
    (FiniteSet(0), ["{0}", r"\{0\}", "0", r"S = \left\{ 0 \right\}", "FiniteSet(0)"]),
    (FiniteSet(-half, half), ["{-1/2, 1/2}", r"\{\pm\tfrac12\}", "±0.5", "-1/2, 1/2", "{-½} ∪ {½}", "-1/2 and 1/2"]),
    (S.EmptySet, ["{}", "∅", r"\emptyset", r"S = \varnothing", "EmptySet", "none", "the empty set"]),
    (S.Reals, ["R", "ℝ", r"\mathbb{R}", "Reals", "(-oo, oo)"]),
    (Interval(half, 1), ["[1/2, 1]", "[0.5,1]", r"\left[\frac12; 1\right]", "Interval(1/2, 1)", "[0, 1] ∩ [½, 2]"]),
    (
        Interval.Ropen(0, 1),
        ["[0, 1)", "Interval.Ropen(0, 1)", r"[0, 1] \setminus \{1\}", r"[0,1] \ {1}", "[0,1] - {1}"],
    ),
    (Interval.open(0, 1), ["(0, 1)", "Interval.open(0, 1)"]),
    (
        Union(Interval(-oo, -1), Interval.Lopen(0, 1)),
        [r"(-\infty, -1] \cup (0, 1]", "(-inf,-1] U (0,1]", "Union(Interval(-oo, -1), Interval.Lopen(0, 1))"],
    ),
    (Interval(0, 1) ** 2, ["[0, 1]^2", "[0,1] × [0,1]"]),
    (FiniteSet((0, 0), (1, 2)), ["{(0, 0), (1, 2)}"]),
    (Eq(x, 0), ["x = 0", "Eq(x, 0)", "x == 0", "x ∈ {0}", "{x : x = 0}"]),
    (Eq(x, -1) | Eq(x, 1), ["x = ±1", "x = -1, 1", "x = -1 or x = 1", "x = -1, x = 1", "x = -1 and x = 1"]),
    (x >= half, ["x >= 1/2", "x ≥ 0.5", "1/2 <= x", "not x < 1/2", "~(x < 1/2)", "{x | x ≥ ½}", "1/2 ≤ x < ∞"]),
    (x >= half, [r"\{x \in \mathbb R \mid x \geq \frac12\}", r"\{x \geq 1/2\}", "x in [1/2, oo)", "X >= .5"]),
    ((x >= 0) & (x < 1), ["0 <= x < 1", "x >= 0 and x < 1", "(x >= 0) & (x < 1)", r"x \in [0, 1)", "And(x>=0, x<1)"]),
    ((x < 0) | (x > 1), ["x < 0 OR x > 1", "(x < 0) | (x > 1)", "x<0 || x>1", "{x: x<0} ∪ (1, ∞)"]),
    ((x < 0) | (x > 1) | Eq(y, 0), ["(x < 0) | (x > 1) | Eq(y, 0)", r"x < 0 \text{ or } x > 1 \lor y = 0"]),
    ((x < 0) | ((x > 1) & Ne(y, 0)), ["x < 0 or x > 1 and y != 0"]),
    (~((x >= 0) & (x <= 1)), ["x ∉ [0, 1]", "x not in [0, 1]"]),
    (FiniteSet(half), ["x^* = 1/2", "x_0 = 0.5", "s = ½"]),
    (S.Reals - FiniteSet(0), [r"R\{0}", r"ℝ \ {0}"]),
    (sp.Range(3, oo), ["{3, 4, …}", r"\{3, 4, 5, \dots\}", "Range(3, oo, 1)"]),
    (sp.Range(1, 11, 2), ["{1, 3, ..., 9}"]),
    (Union(Interval(0, 1), Interval(2, 3)), ["[0, 1] or [2, 3]", r"S = \{x : \eta(x) = 1/2\} = [0, 1] \cup [2, 3]"]),
    (S.true, ["True", "pi > 3", "x < ∞"]),
    (abs(x) < 1, ["|x| < 1", "{x | |x| < 1}"]),
    ((abs(x) > 1) | (abs(y) > 1), ["|x| > 1 | |y| > 1"]),
    ((x > 0) & (y > 0), ["x > 0, y > 0", "{(x, y) ∈ ℝ² : x > 0, y > 0}"]),
    (Eq(x**2 + y**2, 1), ["x^2 + y^2 = 1"]),
    (Eq(y, x**2), ["y = x^2"]),
    (Eq(x - y, 0), ["x - y = 0"]),
    (Eq(x * y, 0), ["xy = 0"]),
    (Eq(a * x, 1), ["ax = 1", "a x = 1"]),
    (Eq(x, 0) & Eq(y, 1), ["(x, y) = (0, 1)", "x = 0, y = 1"]),
]


@pytest.mark.parametrize(("text", "value"), [(text, value) for value, texts in SPELLINGS for text in texts])
def test_region(text, value):
    assert read(text, "region", [x, y]).value == value


@pytest.mark.parametrize(
    "text",
    [r"\{\pi/2 + k\pi : k \in \mathbb{Z}\}", "ImageSet(Lambda(_n, _n*pi + pi/2), Integers)", "x = π/2 + kπ, k ∈ Z"],
)
def test_infinite_family(text):
    family = read(text, "region", [x]).value
    assert (family.lamda(3), family.base_set) == (7 * pi / 2, S.Integers)


def test_a_set_in_a_variable_of_its_own_binds_it():
    found = read("{u : u > 1}", "region", [x]).value
    assert not found.free_symbols
    assert (found.contains(2), found.contains(1)) == (True, False)


def test_a_rule_is_a_condition_a_set_or_a_formula():
    texts = ("x >= 0.5", "[0.5, 1]", "g(x) = sign(x)", "1 if x > 0 else 0", "1")
    values = [x >= half, Interval(half, 1), sp.sign(x), sp.Piecewise((1, x > 0), (0, True)), 1]
    assert [read(text, "rule", [x]).value for text in texts] == values


def test_a_long_union_keeps_its_pieces():
    found = read("∪".join(f"[{2 * i}, {2 * i + 1}]" for i in range(200)), "region").value
    assert set(found.args) == {Interval(2 * i, 2 * i + 1) for i in range(200)}


def test_decimals_of_a_set_come_in_order():
    assert [decimal.places for decimal in read("{-0.707, 0, 0.71}", "region").decimals] == [3, 2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x < 0, x > 1", "'and' or 'or'"),
        ("[1, 0]", "backwards"),
        ("[0, 1, 2]", "expected a set"),
        ("[0,1] ∪ [2,3] ∩ [0,2]", "which set operation"),
        ("{±1 ± 2}", "two ±"),
        ("{1, 2, 4, ...}", "equal steps"),
        ("{1, 3, ..., 10}", "never reach"),
        ("eta(x) = 1/2", "not a known function"),
        ("x < ±1", "inequality"),
        ("(x, y) ∈ [0, 1]", "dimensions"),
        ("x > 0 and 3", "expected a condition"),
    ],
)
def test_refusal(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(text, "region", [x, y])


@pytest.mark.parametrize("text", ["k positive integer", "k is a Positive Integer", r"k \in \mathbb{N}", "k in N"])
def test_declaration(text):
    assumed = read_assumptions([text])
    assert (assumed.symbols, assumed.condition) == ((sp.Symbol("k", positive=True, integer=True),), True)


def test_assumptions_share_their_symbols_in_any_order():
    k = sp.Symbol("k", odd=True)
    assumed = read_assumptions(["a, b > 0", "a < k and slope <= 1", "k odd"])
    assert assumed.condition == (a > 0) & (b > 0) & (a < k) & (sp.Symbol("slope") <= 1)


def test_several_names_may_be_declared_together():
    assert read_assumptions(["n, d are positive integers"]).symbols == sp.symbols("n d", positive=True, integer=True)


def test_contradictory_declarations():
    with pytest.raises(InvalidInput, match="k cannot be even and odd"):
        read_assumptions(["k odd", "k even"])


@pytest.mark.parametrize("text", [r"N \ {1, 2}", r"ℕ\{1, 2}", r"Z \ {1, 2}"])
def test_a_backslash_takes_points_out_of_the_integers(text):
    region = read(text, "region").value
    assert [bool(region.contains(n)) for n in (1, 2, 3)] == [False, False, True]
