"""The one walk, with a table of operations on fractions."""

import math
from fractions import Fraction

import sympy as sp
from flint import arb

from marginsym.exact.balls.enclose import ball_operation
from marginsym.exact.evaluation import compile_program

x, y = sp.symbols("x y")
ON_FRACTIONS = {sp.Add: lambda *terms: sum(terms), sp.Mul: lambda *factors: math.prod(factors), sp.Pow: pow}


def table(node):
    return ON_FRACTIONS.get(type(node))


def test_a_repeated_part_is_worked_out_once_and_an_unknown_one_is_asked_for():
    program = compile_program((x + y) ** 2 / 3 + sp.sin(x) / (x + y), [x, y], table)
    assert [node for node, _, _ in program.instructions].count(x + y) == 1
    values = [Fraction(1, 2), Fraction(3, 2), *(Fraction(c.p, c.q) for c in program.constants)]
    assert program.run(values, {sp.sin(x): Fraction(10)}.__getitem__) == Fraction(4, 3) + 5


def test_constants_are_the_largest_or_the_smallest_parts_without_the_variables():
    assert compile_program(x * (y + 2), [x], table).constants == (y + 2,)
    assert set(compile_program(x * (y + 2), [x], table, enter_constants=True).constants) == {y, 2}
    assert compile_program(y, [x, y], table).run([1, 2], None) == 2


def test_a_bounded_function_does_not_hide_a_pole_on_request():
    program = compile_program(sp.sin(1 / x), [x], ball_operation)
    assert not program.run([arb(0, 1), arb(-1)], None, stop_unless_finite=True).is_finite()
