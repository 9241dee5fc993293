"""Single values, against what a textbook prints."""

import pytest
from sympy import (
    Abs,
    ConditionSet,
    CRootOf,
    Dummy,
    E,
    Eq,
    FiniteSet,
    ImageSet,
    Integral,
    Interval,
    Lambda,
    LambertW,
    Mod,
    Piecewise,
    Pow,
    Range,
    Rational,
    S,
    Sum,
    Symbol,
    Tuple,
    Union,
    asin,
    atan,
    atanh,
    ceiling,
    cos,
    erf,
    erfc,
    erfinv,
    exp,
    factorial,
    log,
    oo,
    pi,
    sin,
    sqrt,
    symbols,
)

from marginsym import latex, plain_text
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.integrals import DefiniteIntegral
from marginsym.steps import Cases, Evaluated, Typeset, maths

x, y, t, theta = symbols("x y t theta")
a, b, c = symbols("a b c", positive=True)
k, d, n = symbols("k d n", positive=True, integer=True)
half, quarter = Rational(1, 2), Rational(1, 4)


def normal(u):
    return (1 + erf(u / sqrt(2))) / 2


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (half + x**2 / 8, "1/2 + x²/8"),
        (1 - t**2, "1 − t²"),
        (x - sin(x), "x − sin x"),
        (x**2 - quarter, "x² − 1/4"),
        (3 * t / 2 - t**3 / 2, "3t/2 − t³/2"),
        (x**3 - 3 * x + 1, "x³ − 3x + 1"),
        (2 * k + 1, "2k + 1"),
        (-x * (x - 1), "x(1 − x)"),
        (-t * log(t), "t ln(1/t)"),
        ((4 * t) ** quarter, "(4t)^(1/4)"),
        ((2 * t) ** Rational(1, 3), "(2t)^(1/3)"),
        ((t / 2) ** Rational(1, 3), "(t/2)^(1/3)"),
        (sqrt(2 * pi * t), "√(2πt)"),
        ((t / (2 * c)) ** (d / 2), "(t/(2c))^(d/2)"),
        (2 * sqrt(t), "2√t"),
        (sqrt(8 * t), "2√(2t)"),
        (sqrt(x) * sqrt(y), "√x·√y"),
        (exp(-(x**2) / 2) / sqrt(2 * pi), "e^(−x²/2)/√(2π)"),
        (log(2) / 2, "(ln 2)/2"),
        (half - erf(sqrt(2) / 2) / 2, "Φ(−1)"),
        (erf(sqrt(2) * t / 2), "2Φ(t) − 1"),
        (erfc(sqrt(2) * t / 2) / 2, "Φ(−t)"),
        (normal(a + t) - normal(a - t), "Φ(a + t) − Φ(a − t)"),
        (sqrt(2) * erfinv(t), "Φ⁻¹((1 + t)/2)"),
        (erf(t), "erf(t)"),
        (asin(t) + atanh(t), "arcsin t + artanh t"),
        (LambertW(-t, -1), "W₋₁(−t)"),
        (ceiling(4 * d * n * log(2 * E * n) / log(2)), "⌈4dn log₂(2en)⌉"),
        (Union(Interval(0, quarter), Interval.Lopen(half, 1), FiniteSet(3, -2)), "{−2} ∪ [0, 1/4] ∪ (1/2, 1] ∪ {3}"),
        (ImageSet(Lambda(y, pi / 2 + pi * y), S.Naturals0), "{π/2 + πk : k = 0, 1, …}"),
        (ImageSet(Lambda(y, k * y), S.Integers), "{kj : j ∈ ℤ}"),
        (ConditionSet(Tuple(x, y), Eq(x**2 + y**2, 1), S.Reals**2), "{(x, y) ∈ ℝ² : x² + y² = 1}"),
        (Range(1, 10), "{1, 2, …, 9}"),
        (Range(-oo, 3), "{…, 1, 2}"),
        (Interval(-oo, oo), "ℝ"),
        ((x > 0) & (x <= 1) | (x > 3), "0 < x ≤ 1 or x > 3"),
        (frozenset({"b", "a", 10, 9}), "{9, 10, a, b}"),
        (Abs(x) <= 2 * sqrt(t), "|x| ≤ 2√t"),
        (a > t, "t < a"),
        (12**quarter, "12^(1/4)"),
        ((x - 1) * (x + 1) ** 2, "(x − 1)(x + 1)²"),
        (Rational(-1, 10**15), "−10⁻¹⁵"),
        ((Rational(3, 4) + 5 * t / 4) / (1 + t), "(3 + 5t)/(4(1 + t))"),
        (sqrt(2) * sqrt(1 / (1 - t)), "√(2/(1 − t))"),
        (normal((a + b**2 * t / a) / b) + normal((a**2 + b**2 * t) / (a * b)), "2Φ(a/b + bt/a)"),
        ([(normal(t), 1), normal(-t)], "(Φ(t), 1), Φ(−t)"),
        (frozenset(), "∅"),
        (list(range(1000)), "0, 1, 2, 3, 4, 5, 6, 7, …, 997, 998, 999"),
        (sqrt(half + t / 2) * log(half - t / 2), "√((1 + t)/2) ln((1 − t)/2)"),
        (2 * sqrt(5) / 3 - Rational(1, 3), "(2√5 − 1)/3"),
        (-log((1 - t) / (1 + t)), "ln((1 + t)/(1 − t))"),
        (24 * t * exp(-8), "24e⁻⁸t"),
        (t * (2 - sqrt(2)), "(2 − √2)t"),
        (2 * 2 ** Rational(5, 6), "2^(11/6)"),
        (sqrt(6) * sqrt(1 - t) / (5 * sqrt(1 + t)), "√6·√(1 − t)/(5√(1 + t))"),
        (a * sqrt(2 / pi) / b, "(a/b)√(2/π)"),
        (cos(Symbol("x1")), "cos x₁"),
        (2**n / factorial(n), "2^n/n!"),
        (
            [factorial(ceiling(a)), factorial(2 * n), factorial(n**2), factorial(n) ** 2],
            "⌈a⌉!, (2n)!, (n²)!, (n!)²",
        ),
        (Symbol("e") ** x - exp(x), "e^x − exp(x)"),
        (maths("t/(2·{a})", a=quarter), "t/(2·(1/4))"),
        (Dummy("u") ** 2, "u²"),
        (Evaluated(Rational(11, 24)), "11/24"),
        (Evaluated(2), "2"),
        (Evaluated(pi / 4), "π/4 ≈ 0.7854"),
        (Evaluated(1 - exp(-11)), "1 − e⁻¹¹ ≈ 0.99998"),
        (Evaluated(exp(-20)), "e⁻²⁰ ≈ 2.061×10⁻⁹"),
        # mpmath gives 13.94702 and 20.34657. SymPy's own digits are 13.93, and none.
        (Evaluated(atanh(erf(5))), "artanh(erf(5)) ≈ 13.95"),
        (Evaluated(atanh(1 - exp(-40))), "artanh(1 − e⁻⁴⁰) ≈ 20.35"),
        (Evaluated(FiniteSet(0, sqrt(2))), "{0, √2} ≈ {0, 1.414}"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_plain_text(value, text):
    assert plain_text(value) == text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (half + x**2 / 8, r"\frac{1}{2} + \frac{x^2}{8}"),
        (2 * atan(t / sqrt(2)) / pi, r"\frac{2}{\pi}\arctan(t/\sqrt{2})"),
        (Pow(exp(-t), 2, evaluate=False), "(e^{-t})^2"),
        (exp(-((x - a) ** 2) / (2 * b**2)), r"\exp\left(-\frac{(x - a)^2}{2b^2}\right)"),
        (Symbol("x1") ** 2 * Abs(theta), r"x_1^2\lvert \theta\rvert"),
        (Integral(1 + x, (x, 0, 1)), r"\int_0^1 (1 + x)\,dx"),
        (Sum(2**-k, (k, 1, oo)), r"\sum_{k=1}^{\infty} 2^{-k}"),
        ("50%_a&b", r"\text{50\%\_a\&b}"),
        (Symbol("50%_a&b"), r"\text{50\%\_a\&b}"),
    ],
    ids=str,
)
def test_latex(value, text):
    assert latex(value) == text


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        ([(0, t < 0), (2 * sqrt(t), t < quarter), (1, True)], "0 if t < 0; 2√t if 0 ≤ t < 1/4; 1 if t ≥ 1/4"),
        ([(oo, theta < 0), (half, Eq(theta, 0)), (1, True)], "∞ if θ < 0; 1/2 if θ = 0; 1 if θ > 0"),
        ([(1, Eq(Mod(k, 2), 1)), (0, True)], "1 if k odd; 0 if k even"),
        (
            [(0, t < 0), (t, t < a), (a, t < b), (1, True)],
            "0 if t < 0; t if 0 ≤ t < a; a if a ≤ t < b; 1 if t ≥ max{a, b}",
        ),
        ([(x, (x > 0) & (x < 1)), (0, True)], "x if 0 < x < 1; 0 otherwise"),
        ([(x, (x > 0) & (x < 1)), (2, x < 3), (0, True)], "x if 0 < x < 1; 2 otherwise, if x < 3; 0 if x ≥ 3"),
        (
            [(Piecewise((t, t < 1), (1, True)), a < 1), (0, True)],
            "t if a < 1 and t < 1; 1 if a < 1 and t ≥ 1; 0 if a ≥ 1",
        ),
    ],
    ids=str,
)
def test_cases_have_their_own_ranges(rows, text):
    assert plain_text(Piecewise(*rows, evaluate=False)) == "{" + text + "}"


def test_very_many_cases_are_cut_short():
    text = plain_text(Piecewise(*((j, t < j) for j in range(300)), (300, True), evaluate=False))
    assert text.endswith("4 if 3 ≤ t < 4; ⋮; 299 if 298 ≤ t < 299; 300 if t ≥ 299}")


def test_implicit_values_are_defined_after_the_formula():
    assert (
        plain_text(2 * Root(cos(x) - x, x, S(0), S(1))) == "2r₁,  where r₁ ≈ 0.7391 is the root of cos x = x in (0, 1)"
    )
    branch = Inverse(x - sin(x), x, S(0), oo, t / 2, S(0), oo)
    assert plain_text(branch) == "x₁(t),  where x₁(t) is the solution of x − sin x = t/2 in [0, ∞)"
    assert plain_text(CRootOf(x**5 - x - 1, 0)).endswith("r₁ ≈ 1.167 is the root of x⁵ − x − 1 = 0 in (1, 2)")


def test_a_bound_variable_is_not_printed_like_a_free_symbol():
    area = DefiniteIntegral(exp(x**3 + t * x), (x, S(0), S(1))).subs(t, x)
    assert str(area) == "Integral(exp(u**3 + u*x), (u, 0, 1))"
    assert plain_text(area).endswith(" du")
    branch = Inverse(x - sin(x), x, S(0), oo, x / 2, S(0), oo)
    assert plain_text(branch).endswith("is the solution of u − sin u = x/2 in [0, ∞)")


def test_a_new_name_avoids_the_symbols_in_use():
    assert plain_text(Symbol("r_1") * Root(cos(x) - x, x, S(0), S(1))).startswith("r₁s₁,")


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("P(M ≤ t) ~ C·t^α", r"P(M \le t) \sim C \cdot t^{\alpha}"),
        ("R(g^*) = (1 − E[M])/2", r"R(g^*) = \frac{1 - E[M]}{2}"),
        ("sup_(0<t≤1) P(M ≤ t)/t^(1/α)", r"\sup_{0<t\le 1}\frac{P(M \le t)}{t^{1/\alpha}}"),
        ("t/2c", "t/2c"),
        ("(2/γ)√(d/n)", r"\frac{2}{\gamma}\sqrt{\frac{d}{n}}"),
        ("½∫_0^1 |η′(x)| dx", r"\tfrac{1}{2}\int_0^1 \lvert \eta'(x)\rvert\,dx"),
        ("P(Y = ⊕ | X = x)", r"P(Y = 1 \mid X = x)"),
        ("P(Y=⊖|X=x)", r"P(Y = 0 \mid X = x)"),
        ('c_("fp") "for" x ∈ ℝ', r"c_{\text{fp}}\text{ for }x \in \mathbb{R}"),
        ("𝟙{{x₁² ≥ −1}}", r"\mathbf{1}\{x_1^2 \ge -1\}"),
        ("Σ_(j=1)^∞ 2^(−j)", r"\sum_{j=1}^{\infty} 2^{-j}"),
        ("Σ⁻¹μ", r"\Sigma^{-1}\mu"),
        ("⌈log_2(1/t)⌉", r"\lceil \log_2(1/t)\rceil"),
        ("x^2^3", "(x^2)^3"),
        ("ĝ ∈ [0, 1)", r"\hat{g} \in [0, 1)"),
    ],
)
def test_markup(template, text):
    assert latex(maths(template)) == text


def test_a_value_that_starts_with_a_relation_is_no_factor():
    assert plain_text(maths("{total} {rest}", total=1 + x, rest=maths("≈ 2"))) == "1 + x ≈ 2"


def test_given_cases_keep_their_conditions():
    assert plain_text(Cases([(0, maths("t < 0")), (1, True)])) == "{0 if t < 0; 1 otherwise}"


def test_an_object_typesets_itself_in_a_notebook():
    class Gap(Typeset):
        def _as_maths(self):
            return maths("M ≥ {gap}", gap=a)

    assert Gap()._repr_latex_() == r"$\displaystyle M \ge a$"
