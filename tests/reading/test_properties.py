"""What SymPy and our own printers write reads back with the same value, and random text fails only cleanly."""

import random

import pytest
import sympy as sp

from marginsym import InvalidInput, latex, plain_text
from marginsym.reading import read, read_assumptions, read_laws

x, t, theta = sp.symbols("x t theta", positive=True)
POINT = {x: sp.Rational(3, 7), t: sp.Rational(2, 11), theta: sp.Rational(13, 5)}
ATOMS = [x, t, theta, x, t, sp.pi, sp.E, *map(sp.S, (1, 2, 3, 12)), sp.Rational(1, 2), sp.Rational(5, 3)]
OPERATIONS = [
    lambda a, b: a + b,
    lambda a, b: a - b,
    lambda a, b: a * b,
    lambda a, b: a / b,
    lambda a, b: a**2,
    lambda a, b: sp.Abs(a) ** sp.sin(b),
    lambda a, b: sp.sqrt(sp.Abs(a)),
    lambda a, b: sp.cbrt(sp.Abs(a)) * b,
    lambda a, b: sp.exp(-(sp.atan(a) ** 2)) * b,
    lambda a, b: sp.log(sp.Abs(a)) * b,
    lambda a, b: sp.cos(a) / b,
    lambda a, b: sp.erf(sp.tanh(a) / sp.sqrt(2)) + b,
    lambda a, b: sp.asinh(a) * sp.floor(b + sp.sqrt(7)),
    lambda a, b: sp.Min(a, b),
    lambda a, b: sp.Piecewise((a, t < sp.Rational(1, 9)), (b, True)),
]


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(ATOMS)
    left, right = random_formula(rng, depth - 1), random_formula(rng, rng.randrange(depth))
    return rng.choice(OPERATIONS)(left, right) if left != 0 and right != 0 else x


@pytest.mark.parametrize("write", [str, sp.latex, latex, plain_text], ids=["str", "sympy-latex", "latex", "text"])
def test_printed_formulas_read_back(write):
    rng = random.Random(1)
    for _ in range(30):
        formula = random_formula(rng, 3)
        found = read(write(formula), "formula", POINT).value
        assert float(found.evalf(subs=POINT)) == pytest.approx(float(formula.evalf(subs=POINT))), write(formula)


SOUP = (
    r"x t a 0 1 2 9 99 0.5 1e9 oo e pi + - * / ^ ^ ( ) ( ) [ ] { } | , ; : < <= = ! % ± ~ _ ² ½ √ ∪ ∈ R & \\ $ if or "
    r"sin exp log Phi W gamma min floor Piecewise Interval Eq N U Mixture Density integer \frac \sqrt \left \text{ \in"
)


def random_text(rng):
    return rng.choice(["", " "]).join(rng.choices(SOUP.split(), k=rng.randint(1, 7)))


READERS = [
    *(
        lambda text, kind=kind: read(text, kind, [x, t])
        for kind in ("number", "formula", "region", "condition", "rule")
    ),
    lambda text: read_laws([f"x ~ {text}"]),
    lambda text: read_assumptions([text]),
]


def test_random_text_is_read_or_refused_at_a_column():
    rng, refusals = random.Random(2), []
    for _ in range(3000):
        try:
            rng.choice(READERS)(random_text(rng))
        except InvalidInput as error:
            refusals.append(str(error))
    assert [message for message in refusals if "column" not in message or "\n" in message] == []
    assert 1500 < len(refusals) < 3000
