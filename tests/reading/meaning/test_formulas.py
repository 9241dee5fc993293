import pytest
import sympy as sp
from sympy import Abs, E, Max, Min, Piecewise, Rational, cos, erf, exp, log, oo, pi, sin, sqrt

from marginsym import InvalidInput
from marginsym.reading import Decimal, read, read_number

x, y, t, a, b, c, k, n, theta, mu = sp.symbols("x y t a b c k n theta mu")
half, quarter = Rational(1, 2), Rational(1, 4)
three_cases = Piecewise((0, t < 0), (2 * sqrt(t), t < quarter), (1, True))
step = Piecewise((1, x > 0), (0, True))

SPELLINGS = [
    (half + x**2 / 8, ["1/2 + x^2/8", "0.5 + x**2 / 8", "½ + x²/8", r"\frac12 + \frac{x^{2}}{8}", ".5+0.125x^2"]),
    (half + x**2 / 8, [r"$\tfrac{1}{2} + \dfrac{x^2}8$.", r"\[ \eta(x) = \frac 1 2 + \frac18 x^2 \]", "1/2 + 1/8 x^2"]),
    (half + x**2 / 8, ["\ufeff1/2 +\r\n x^2/8\r\n", "η(x) = 1/2 + X^2/8", "P(Y=1|X=x) = 5e-1 + 𝑥²÷8"]),
    (2 * sqrt(t), ["2 sqrt(t)", "2√t", r"2\sqrt t", "2t^(1/2)", r"2\,t^{\frac12}", "2SQRT(t)", "2·t^0.5", "2 t^½"]),
    (2 * sqrt(t), [r"P(M \le t) = 2\sqrt{t}", r"\mathbb{P}\left(|2\eta(X) - 1| \leq t\right) \sim 2 \cdot \sqrt{t}"]),
    (
        2 * sqrt(t),
        ["P(M ≤ t) ~ 2√t", r"\Pr[M \le t] = \boxed{2\sqrt{t}}", "F_M(t) = 2sqrt t", r"P\{M<t\} := 2~\sqrt t"],
    ),
    (t * (2 - t), ["t(2-t)", "t (2 − t)", r"t\left(2-t\right)", r"t\bigl[2-t\bigr]", "(2-t)t"]),
    (sp.Integer(6), ["2(3)", "(2)(3)", "3!", r"\binom42", "2 × 3", r"\log_2 64", "log2(64)", "log(64, 2)", "log₂64"]),
    (sp.Integer(-2), ["(-8)^(1/3)", r"\sqrt[3]{-8}", "∛(-8)", "cbrt(-8)", "real_root(-8, 3)", "-(-2^1.5*√2)^2/8"]),
    (sp.Integer(4), ["(-8)^(2/3)", "--4", "2^2^1", "1/2^-2", r"\lceil \pi \rceil", "⌊4.5⌋", "ceil(3.2)", "|-4|"]),
    (pi / 4, [r"\tan^{-1}(1)", r"\arctan 1", "atan(1)", "tan⁻¹(1)", r"\frac\pi4", "PI/4", r"\tan^{-1} 1"]),
    (sin(x) ** 2, [r"\sin^2 x", "sin(x)^2", "sin²x", r"\sin^{2}{\left(x \right)}", "(sinx)^2", "Sin^2(x)"]),
    (sin(x**2), ["sin x^2", "sin(x²)"]),
    (sin(2 * pi * x) * cos(x), [r"\sin 2\pi x \cos x", "sin(2pi x)cos(x)", "sin(2πx) cosx"]),
    (log(log(n)), [r"\ln\ln n", "log(log(n))"]),
    (exp(-(x**2)), ["e^-x^2", r"\mathrm{e}^{-x^2}", "E**(-x**2)", r"\exp\{-x^2\}", "exp(−x²)"]),
    (x * exp(-x), ["xe^-x", "x e⁻ˣ", "xexp(-x)"]),
    (a * x + b, ["ax + b", "a x+b", "a*x+b"]),
    (theta * (x - mu), ["theta(x - mu)", r"\theta(x-\mu)", "θ(x−μ)", r"\vartheta (x - µ)"]),
    ((t / c) ** (1 / k), ["(t/c)^{1/k}", r"\sqrt[k]{\frac tc}", "root(t/c, k)"]),
    (sp.atanh(t), [r"\operatorname{artanh} t", "arctanh(t)", r"\tanh^{-1}(t)", r"\mathrm{atanh}\,(t)"]),
    (sp.LambertW(-t, -1), ["LambertW(-t, -1)", "W_{-1}(-t)", "W₋₁(−t)", r"W_{-1}\left(-t\right)", "W_-1(-t)"]),
    (sp.LambertW(t), ["W(t)", "W_0(t)"]),
    (half - erf(1 / sqrt(2)) / 2, [r"\Phi(-1)", "1 - Phi(1)", "Φ(−1)"]),
    (sqrt(2) * sp.erfinv(2 * t - 1), [r"\Phi^{-1}(t)", "Φ⁻¹(t)"]),
    (sp.lowergamma(a, t) + sp.uppergamma(b, t), [r"\gamma(a, t) + \Gamma(b, t)", "lowergamma(a, t) + Γ(b, t)"]),
    (sp.polylog(2, t) * sp.besseli(0, x), [r"\operatorname{Li}_2(t) I_0(x)", "Li₂(t) I₀(x)"]),
    (sp.Ei(t), [r"\operatorname{Ei}(t)"]),
    (sin(x) / x, ["sin x/x"]),
    (Piecewise((t / a, a > 0), (1, sp.Eq(a, 0))), ["t/a, a > 0; 1, a = 0", "t/a for a > 0, 1 for a = 0"]),
    (2 * x, ["2.*x", "２ｘ"]),
    (
        Piecewise((2 * sqrt(t), t < 1)),
        [r"2\sqrt t \quad (t < 1)", r"\begin{aligned} &2 \\ &\times \sqrt t \end{aligned}, t < 1"],
    ),
    (sqrt(pi), [r"\Gamma(1/2)", "gamma(1/2)"]),
    (sp.Symbol("gamma") * (1 - t), [r"\gamma(1 - t)", "γ(1-t)"]),
    (
        Min(1, 2 * sqrt(t)),
        ["min(1, 2 sqrt(t))", r"\min\{1, 2\sqrt{t}\}", r"\min\left(1,2\sqrt t\right)", "MIN(1; 2√t)"],
    ),
    (Max(0, x, y), ["max(0, x, y)"]),
    (Abs(x) * y * Abs(t), ["|x|y|t|", r"\lvert x \rvert y \left|{t}\right|"]),
    (Abs(x) * Abs(y), ["|x||y|"]),
    (Abs(Abs(x) - 1), ["||x| - 1|"]),
    (Abs(2 * Abs(x) - 1), ["|2|x| - 1|", "|-1 + 2|x||"]),
    (log(Abs(x)), [r"\ln|x|"]),
    (Abs(exp(x), evaluate=False), ["|e^x|"]),
    (sp.sign(x) * x**2, [r"\operatorname{sgn}(x)\,x^2", r"\text{sign}(x) x^2"]),
    (oo, ["oo", "∞", r"+\infty", "Infinity", r"\alpha = \infty"]),
    (E, ["e", "E", "exp(1)"]),
    (sp.Integer(10**6), ["1e6", "1 000 000", r"1\,000\,000", "1_000_000", "10⁶", "10^6"]),
    (sp.Symbol("x_1") + 2 * sp.Symbol("x_2"), ["x_1 + 2x_2", "x_{1} + 2x₂"]),
    (step, ["[x > 0]", "1{x > 0}", r"\mathbb{1}_{\{x > 0\}}", "I(x>0)", "1 if x > 0 else 0", "𝟙(0 < x)"]),
    (
        three_cases,
        [
            "Piecewise((0, t < 0), (2*sqrt(t), t < 1/4), (1, True))",
            r"\begin{cases} 0 & t < 0 \\ 2\sqrt t & t < \frac14 \\ 1 & \text{otherwise} \end{cases}",
            r"\begin{cases}0,&\text{if } t<0,\\[2pt] 2\sqrt t,&\text{for}\: t<1/4,\\1,&\text{otherwise.}\\\end{cases}",
            r"\left\{\begin{array}{ll} 0 & t < 0 \\ 2\sqrt t & t < 0.25 \\ 1 & \mbox{else} \end{array}\right.",
            "0 if t < 0, 2√t if t < 1/4, 1 otherwise",
            "{0 for t < 0; 2√t for t < 1/4; 1 otherwise}",
            "0 for t < 0, 2√t for t < 1/4, and 1 otherwise",
            "0 if t < 0 else 2√t if t < 1/4 else 1",
            "0, t < 0; 2√t, t < 1/4; 1, otherwise",
        ],
    ),
    (Piecewise((2 * sqrt(t), (t >= 0) & (t <= quarter))), [r"2\sqrt t \text{ for } 0 \le t \le 1/4", "2√t, t∈[0,¼]"]),
]


@pytest.mark.parametrize(("text", "value"), [(text, value) for value, texts in SPELLINGS for text in texts])
def test_formula(text, value):
    assert read(text, "formula", [x, y, t]).value == value


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("2 + * 3", 5, "expected a number"),
        ("2 +", 4, "ends too soon"),
        ("", 1, "nothing to read"),
        ("(1 + x", 1, "never closed"),
        ("1 + x)", 6, "closes nothing"),
        ("(1 + x]", 7, "do not match"),
        ("2 3", 3, "sign is missing"),
        ("1 1/2", 3, "sign is missing"),
        ("1.2.3", 4, "sign is missing"),
        (r"1\frac12", 2, "mixed number"),
        ("3/4½", 4, r"a/\(bc\)"),
        ("1/2x", 4, r"a/\(bc\)"),
        ("1/2π", 4, r"a/\(bc\)"),
        ("e^2x", 4, "exponent ends"),
        ("cos π/3", 6, "add brackets"),
        ("sin x (1 + x)", 1, "argument of sin ends"),
        ("sqrt 2t", 1, "argument of sqrt ends"),
        ("log^-1(x)", 4, "reciprocal"),
        ("x2 + 1", 2, r"x\^2"),
        ("1 + sqr(x)", 5, "did you mean sqrt"),
        ("sinn(x)", 1, "did you mean sin"),
        (r"1 + \lim x", 5, "unknown command"),
        (r"1 + \int x", 5, "end with its variable"),
        (r"\int_0 x dx", 5, "both its limits"),
        (r"\int_0^12x dx", 8, "upper limit ends"),
        (r"\int_{-1}^1 1/x dx", 1, "converge"),
        (r"\sum_{k \ge 1} 1/k", 1, "converge"),
        (r"\sum_{k=1}^3 1/k + k", 20, "outside its sum"),
        (r"\sum_k k", 5, "range of the index"),
        ("0,5 x", 2, "needs a point"),
        ("x # note", 3, "no meaning"),
        ("sin(x, y)", 1, "1 argument, not 2"),
        ("1 + sin", 5, "needs an argument"),
        ("1 + 1/0", 7, "division by zero"),
        ("1 + sqrt(-1)", 5, "no real value"),
        ("asin(2)", 1, "no real value"),
        ("(-1)^e", 1, "no real value"),
        ("polylog(1/2, oo)", 1, "finite"),
        ("asin(-8)", 1, "no real value"),
        ("Φ⁻¹(2)", 1, "no real value"),
        ("oo - oo", 1, "no real value"),
        ("x > 0", 1, "found a condition"),
        ("1 + 1 = 3", 7, "one side only"),
        ("Phi(5) = 0.16", 8, "one side only"),
        ("t(2 - t) = 1", 10, "one side only"),
        ("xy = 1", 4, "one side only"),
        ("t log 1/t", 8, "add brackets"),
        ("ln 3/2", 5, "add brackets"),
        ("sigma(2x)", 1, "sigmoid"),
        ("t + O(t^2)", 5, "not a known function"),
        ("±1", 1, "two values"),
        ("X[0]", 1, "not a coordinate"),
        ('__import__("os").getcwd()', 3, "unknown name"),
    ],
)
def test_refusal_points_at_the_column(text, column, cause):
    with pytest.raises(InvalidInput, match=rf"at column {column}: .*{cause}"):
        read(text, "formula", [x, y, t])


def test_a_later_line_is_named():
    with pytest.raises(InvalidInput, match="line 2, column 3"):
        read("1 +\r\n2 @")


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9",
        "sinh(Q(polylog(sqrt(2), 9)))",
        r"\sum_{k=1}^{99} k^k^k",
        r"\sum_{i=1}^{999} \sum_{j=1}^{999} i j",
        "9^9^9",
        "x^x^x^x^x",
        "((9^99)^99)^99",
        "(2x)^(10^9)",
        "sqrt(2)^(10^8)",
        "sqrt(2 - " * 25 + "1/3" + ")" * 25,
        "*".join(f"sqrt(10^150 + {i})" for i in range(9)),
        "(x if x > 0 else 2^999)^1e9",
        "x^(10^100)",
        "exp(exp(exp(10)))",
        "exp(x + 10^9 ln 2)",
        "(3/2)^(10^10)",
        "1e999999999",
        "9" * 500_000,
        "9" * 5000 + "^2",
        "1000000!",
        "(9!)!",
        "zeta(10^6)",
        "binomial(10^9, 10^8)",
        "sqrt(10^3000 + 1)",
        "10^3000*" * 500 + "1",
        "(" * 5000 + "1" + ")" * 5000,
        "-" * 2000 + "1",
        "√" * 2000 + "2",
        "|" * 500 + "x" + "|" * 500,
        "sin " * 2000 + "x",
        "x+" * 5000 + "x",
        "1" + " " * 10**6,
    ],
    ids=lambda text: text[:24],
)
def test_what_is_too_large_meets_a_limit_of_size(text):
    with pytest.raises(InvalidInput, match=r"limit|too large"):
        read(text)


@pytest.mark.parametrize(
    ("text", "value", "places"),
    [
        ("0.29", Rational(29, 100), 2),
        ("0,290", Rational(29, 100), 3),
        ("$0{,}29$", Rational(29, 100), 2),
        ("29%", Rational(29, 100), 2),
        (r"R^* \approx 15,87\,\%", Rational(1587, 10000), 4),
        ("R(g) - R(g*) = 4.0e-2", Rational(1, 25), 3),
        (r"1.50 \times 10^{-3}", Rational(3, 2000), 5),
        ("Bayes risk ≈ .3", Rational(3, 10), 1),
        ("≈ 0.3", Rational(3, 10), 1),
    ],
)
def test_decimals_are_exact_and_reported(text, value, places):
    reading = read(text, "number")
    assert (reading.value, reading.decimals) == (value, (Decimal(value, places),))


def test_a_comma_in_brackets_is_not_a_decimal_point():
    reading = read("max(1,2)", "number")
    assert (reading.value, reading.decimals) == (2, ())


def test_known_symbols_are_matched_by_name_in_any_spelling():
    rate, first, scale = sp.symbols("lam x1 sigma_0", positive=True)
    for text in (r"\lambda x_1 / \sigma_{0}", "λx₁/σ₀", "lam*x1/sigma0"):
        assert read(text, "formula", [rate, first, scale]).value == rate * first / scale


def test_a_known_symbol_hides_a_constant_or_a_function():
    e, gamma = sp.symbols("e gamma")
    assert read("gamma(1 + e)", "formula", [e, gamma]).value == gamma * (1 + e)


def test_an_odd_root_stays_real_under_another_root():
    assert read("sqrt(x^(2/3))").value.subs(x, -8) == 2
    assert float(read("cbrt(1 - sqrt(2))").value) == pytest.approx(-((2**0.5 - 1) ** (1 / 3)))


def test_read_number():
    assert [read_number(text) for text in (" -1/2", "2.5e3", "1e-2")] == [-half, 2500, Rational(1, 100)]
    with pytest.raises(InvalidInput, match=r"column 2: .*symbol n"):
        read_number("2n")
    with pytest.raises(InvalidInput, match="thousands"):
        read_number("100,000")
