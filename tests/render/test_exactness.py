"""What is printed equals the value. The LaTeX is read back by the usual conventions, with no help from the product."""

import operator
import random
import re

import mpmath
import pytest
import sympy
from sympy import And, Eq, Ne, Or, Piecewise, Rational, S, erf, erfc, erfinv, exp, log, pi, sqrt, symbols

from marginsym import Notation, latex
from marginsym.render.document.glossary import with_definitions
from marginsym.render.writers.tex_maths import LATEX
from marginsym.steps import maths

x, t = symbols("x t")
c, d = symbols("c d", positive=True)

FUNCTIONS = {
    r"\ln": mpmath.log,
    r"\log": mpmath.log,
    r"\exp": mpmath.exp,
    r"\sin": mpmath.sin,
    r"\cos": mpmath.cos,
    r"\arctan": mpmath.atan,
    r"\Phi": mpmath.ncdf,
    r"\operatorname{erf}": mpmath.erf,
    r"\operatorname{erfc}": mpmath.erfc,
}
INVERSES = {r"\Phi": lambda p: mpmath.sqrt(2) * mpmath.erfinv(2 * p - 1), r"\operatorname{erf}": mpmath.erfinv}
RELATIONS = {"<": operator.lt, ">": operator.gt, "=": operator.eq}
RELATIONS |= {r"\le": operator.le, r"\ge": operator.ge, r"\ne": operator.ne}
LAYOUT = r"\\(left|right|bigg?[lr]|displaystyle|q?quad|,)|\\(begin|end)\{aligned\}|\\\\|&"


class Reader:
    """Evaluates LaTeX. It refuses what a reader could take in two ways, such as a/bc, 2 3 or ln 2/3."""

    def __init__(self, text, values):
        tokens = re.findall(r"\\operatorname\{\w+\}|\\[A-Za-z]+|\\.|(?<=[\^_])\d|\d+|\S", re.sub(LAYOUT, " ", text))
        self.tokens = ["", *reversed(tokens)]
        self.values = {"e": mpmath.e, r"\pi": mpmath.pi} | {str(name): value for name, value in values.items()}

    def take(self, *expected):
        return self.tokens.pop() if self.tokens[-1] in expected else None

    def whole(self, *closers):
        total = -self.term() if self.take("-") else self.term()
        while sign := self.take("+", "-"):
            total += self.term() if sign == "+" else -self.term()
        assert not closers or self.take(*closers) is not None, self.tokens
        return total

    def at_factor(self):
        ends = ("", "+", "-", "/", ")", "}", r"\}", ",", r"\cdot", r"\times", *RELATIONS)
        return self.tokens[-1] not in ends

    def term(self):
        product = self.power()
        while True:
            if self.take("/"):
                product /= self.power()
                assert not self.at_factor() and self.tokens[-1] != "/"
            elif self.take(r"\cdot", r"\times"):
                product *= self.power()
            elif self.at_factor():
                assert not self.tokens[-1].isdigit() and self.tokens[-1] != r"\frac"
                product *= self.power()
            else:
                return product

    def power(self):
        base = self.atom()
        if self.take("^"):
            base **= self.atom()
            assert self.tokens[-1] != "^"
        return base

    def atom(self):
        token = self.tokens.pop()
        if token in ("(", "{"):
            return self.whole(")" if token == "(" else "}")
        if token == r"\frac":
            return self.atom() / self.atom()
        if token == r"\sqrt":
            return mpmath.sqrt(self.atom())
        if token in (r"\max", r"\min"):
            self.take(r"\{")
            values = [self.whole()]
            while self.take(",", r"\}") == ",":
                values.append(self.whole())
            return (max if token == r"\max" else min)(values)
        if token in FUNCTIONS:
            return self.call(token)
        return mpmath.mpf(token) if token.isdigit() else self.values[token]

    def call(self, name):
        divisor = mpmath.log(self.atom()) if self.take("_") else 1
        exponent = self.atom() if self.take("^") else 1
        bare = self.tokens[-1] != "("
        argument = self.atom()
        assert not bare or (self.tokens[-1] not in "/^" or not self.tokens[-1])
        assert not bare or not self.at_factor() or self.tokens[-1] in FUNCTIONS
        return INVERSES[name](argument) if exponent == -1 else (FUNCTIONS[name](argument) / divisor) ** exponent

    def chain(self):
        left, holds = self.whole(), True
        while sign := self.take(*RELATIONS):
            right = self.whole()
            left, holds = right, holds and RELATIONS[sign](left, right)
        return holds


def random_positive(chance, depth):
    if not depth:
        return chance.choice([x, t, c, d, pi, S(2), S(3), Rational(chance.randint(1, 12), chance.randint(1, 12))])
    a, b = random_positive(chance, depth - 1), random_positive(chance, chance.randrange(depth))
    exponent = chance.choice([2, -1, -2, d / 2, -d, 1 / d, *(Rational(p, q) for p in (1, -1, 3) for q in (2, 2, 3, 4))])
    forms = [lambda: a + b, lambda: a * b, lambda: a / b, lambda: a**exponent, lambda: (a * b) ** exponent]
    forms += [lambda: exp(-b), lambda: log(1 + a), lambda: log(1 + a) / log(2), lambda: erfc(-a / sqrt(2)) / 2]
    return chance.choice([*forms, lambda: sympy.atan(a)])()


def random_value(chance):
    a, b, other = (random_positive(chance, chance.randint(0, 3)) for _ in range(3))
    forms = [lambda: a, lambda: a - b, lambda: -a * (b - other), lambda: -a * log(t), lambda: a / (1 + b) - other]
    forms += [
        lambda: a * erf(b / sqrt(2)) - erf((other - x) / sqrt(2)) / 3,
        lambda: sympy.sin(x) ** 2 * a - sympy.cos(b),
    ]
    return chance.choice([*forms, lambda: a * sqrt(2) * erfinv(t) - b])()


POINT = {x: Rational(7, 10), t: Rational(3, 11), c: Rational(5, 4), d: Rational(13, 9)}


def assert_reads_as(text, value):
    with mpmath.workdps(40):
        read = Reader(text, {name: mpmath.mpf(at.p) / at.q for name, at in POINT.items()}).whole("")
        assert mpmath.almosteq(read, mpmath.mpf(sympy.N(value.xreplace(POINT), 40)), 1e-25, 1e-25), (value, text)


@pytest.mark.parametrize("seed", range(4))
def test_random_expressions_read_back_equal(seed):
    chance = random.Random(seed)
    for _ in range(40):
        value = random_value(chance) + Rational(1, 97)
        assert_reads_as(latex(value), value)
        assert_reads_as(latex(maths("2^(({value})/1000)", value=value)), 2 ** (value / 1000))


@pytest.mark.parametrize(
    ("template", "meaning"),
    [
        ("{a} − {b}", lambda a, b: a - b),
        ("{a} + {b}", lambda a, b: a + b),
        ("−{a}·{b}", lambda a, b: -a * b),
        ("2{a}{b}", lambda a, b: 2 * a * b),
        ("{a}/{b}", lambda a, b: a / b),
        ("{a}^2 + {b}³", lambda a, b: a**2 + b**3),
        ("3 − {a}/(2{b})", lambda a, b: 3 - a / (2 * b)),
        ("e^{a} + sin {b}", lambda a, b: exp(a) + sympy.sin(b)),
    ],
)
def test_placeholders_keep_their_meaning(template, meaning):
    values = [S(3), S(-2), Rational(1, 2), 1 - x, -x / 3, 2 * t, x**2, log(t), exp(-t)]
    for a in values:
        for b in values:
            assert_reads_as(latex(maths(template, a=a, b=b)), meaning(a, b))


@pytest.mark.parametrize("seed", range(2))
def test_random_expressions_read_back_equal_from_narrow_lines(seed):
    chance = random.Random(seed)
    for _ in range(40):
        value = random_value(chance) + Rational(1, 97)
        assert_reads_as(LATEX.fitted(with_definitions(value, Notation()), chance.randint(60, 140)), value)


def test_a_broken_fraction_keeps_the_next_factor_out_of_its_denominator():
    top = sympy.expand((1 + x + t) ** 6)
    assert_reads_as(latex(maths("{q}({b})", q=top / (1 + c), b=1 + d)), top / (1 + c) * (1 + d))


def random_condition(chance, depth=1):
    if depth and chance.random() < 0.4:
        return chance.choice([And, And, Or])(random_condition(chance, 0), random_condition(chance, 0))
    relation = chance.choice([sympy.Lt, sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge, Eq, Ne])
    return relation(*chance.choice([(t, 0), (t, 1), (t, S.Half), (t, c), (t, 2 * c), (c, 1), (S.One, t)]))


def holds(text, point):
    text = re.sub(r"\\text\{ (and|or) \}", r"@\1@", text)
    while found := re.search(r"\(([^()]*@[^()]*)\)", text):
        text = text.replace(found[0], "0<1" if holds(found[1], point) else "1<0")
    return any(all(Reader(part, point).chain() for part in option.split("@and@")) for option in text.split("@or@"))


def test_cases_may_be_read_in_any_order():
    chance = random.Random(0)
    for _ in range(60):
        rows = [(S(index), random_condition(chance)) for index in range(chance.randint(1, 4))] + [(S(9), S.true)]
        printed = latex(Piecewise(*rows, evaluate=False))
        if "aligned" in printed or "cases" not in printed:
            continue
        cells = [re.split(r", &|, \\quad", row.rstrip(" ,\\")) for row in printed.splitlines()[1:-1]]
        for point in ({t: Rational(i, 4), c: Rational(j, 2)} for i in (-1, 0, 1, 2, 3, 4, 6, 8, 20) for j in (1, 2, 4)):
            floats, chosen = {name: float(value) for name, value in point.items()}, []
            for formula, condition in cells:
                last_resort = "otherwise" in condition
                condition = re.sub(r"\\text\{otherwise(, if )?\}", "", condition).strip()
                if not (last_resort and chosen) and (not condition or holds(condition, floats)):
                    chosen.append(int(formula))
            assert chosen == [next(value for value, condition in rows if condition.subs(point))], (printed, point)
