import pickle

import pytest
from sympy import (
    And,
    Eq,
    Implies,
    LambertW,
    Mod,
    Ne,
    Piecewise,
    Rational,
    S,
    Symbol,
    ceiling,
    exp,
    lambdify,
    log,
    oo,
    sin,
    sqrt,
    symbols,
)  # fmt: skip

from marginsym.cells import conditions, describe, explore, groups, intervals, merge, root_cell
from marginsym.cells.samples import is_connected
from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.signs.sign import compare, known_sign, sign, steady_sign

a, b, p, mu = symbols("a b p mu", positive=True)
k = Symbol("k", positive=True, integer=True)
theta, x, y, t = symbols("theta x y t")
half = S.Half


def answer(names, compute, condition=True):
    return merge(explore(root_cell(names, condition), lambda cell: S(cell.apply(S(compute())))))


def where(names, test, condition=True):
    roots = root_cell(names, condition)
    return describe([cell for cell, holds in explore(roots, lambda cell: test()) if holds], roots)


def test_conditions_are_the_simplest():
    assert where([a], lambda: sign(half - a) >= 0) == (a <= half)
    assert where([theta], lambda: sign(theta) < 2 and sign(theta**2 - 1) <= 0) == And(theta >= -1, theta <= 1)
    assert where([theta], lambda: sign(theta)) == Ne(theta, 0)
    assert where([k], lambda: sign((-1) ** k) < 0) == Eq(Mod(k, 2), 1)
    assert where([k], lambda: sign(k**2 - 10) < 0) == (k <= 3)
    assert where([a], lambda: sign(a - 1) < 2) is S.true
    assert where([a], lambda: sign(a - 1) > 2) is S.false
    assert where([mu, p], lambda: sign(log((1 - p) / p) / mu - mu / 2) < 0, p < 1) == (p > 1 / (1 + exp(mu**2 / 2)))


def test_a_condition_has_a_truth_value_where_its_logarithm_has_none():
    condition = where([theta, a], lambda: sign(theta) > 0 and sign(log(theta) - a) > 0)
    values = [bool(condition.subs({theta: value, a: 1})) for value in (-1, 0, 2, 3)]
    assert values == [False, False, False, True]


def test_assumptions():
    assert root_cell([a], a * a + a < -Rational(1, 9) * theta**2) == []
    assert root_cell([k], (k > 1) & (k < 2)) == []
    assert [cell.substitution for cell in root_cell([k], (k > 1) & (k < 3))] == [{k: 2}]
    assert len(root_cell([a], a <= 1)) == 1
    assert len(root_cell([Symbol("z", nonzero=True)])) == 2
    assert describe(root_cell([theta], Implies(theta > 0, theta > 1)), root_cell([theta])) == (theta <= 0) | (theta > 1)
    either = describe(root_cell([theta], (log(theta) > 0) | (theta**3 + theta + 2 < 0)), root_cell([theta]))
    assert either == (theta < -1) | (theta > 1)
    with pytest.raises(InvalidInput, match="must be a condition"):
        root_cell([a], a + 1)


def test_boundaries_are_absorbed_only_where_the_formula_holds():
    assert answer([theta], lambda: theta**2 if sign(theta) > 0 else 0) == Piecewise((0, theta <= 0), (theta**2, True))
    assert answer([theta], lambda: sin(theta) / theta if sign(theta) else 1) == Piecewise(
        (1, Eq(theta, 0)), (sin(theta) / theta, True)
    )
    assert answer([theta], lambda: 1 / (1 + 1 / theta**2) if sign(theta) else 0).subs(theta, 0) == 0
    assert answer([a], lambda: sqrt(t / a) + 0 * sign(a - 4)) == sqrt(t / a)


def test_a_merged_answer_is_plain_sympy():
    step = Piecewise((0, t < a), (1, True))
    found = answer([a], lambda: step if sign(a - 1) < 0 else 2)
    assert found.subs(a, half) == Piecewise((0, t < half), (1, True))
    assert pickle.loads(pickle.dumps(found)) == found
    assert [lambdify((a, t), found, "math")(*at) for at in ((0.5, 0), (0.5, 1), (1, 0))] == [0, 1, 2]


def test_groups_of_any_outcome():
    outcomes = explore(root_cell([theta]), lambda cell: {1: ["a", "b"], 0: ["a"], -1: []}[sign(theta**2 - 1)])
    found = groups(outcomes, lambda new, own, cell: new == own)
    assert [group.outcome for group in found] == [[], ["a"], ["a", "b"]]
    assert conditions(found) == [And(theta > -1, theta < 1), Eq(theta, -1) | Eq(theta, 1), (theta < -1) | (theta > 1)]


def test_invalid_input_is_an_outcome_and_other_errors_pass():
    def compute(cell):
        if sign(a - 1) > 0:
            raise InvalidInput("too large")
        return 0

    assert [isinstance(found, InvalidInput) for _, found in explore(root_cell([a]), compute)] == [False, False, True]
    with pytest.raises(Unsupported, match="not a real number"):
        explore(root_cell([theta]), lambda cell: sign(sqrt(theta) + 1))


def test_too_many_cells_are_refused_with_an_assumption_that_settles_the_sign():
    names = symbols("q:6")
    with pytest.raises(Unsupported, match=r"sign of q\d.*assume=q\d > 0"):
        explore(root_cell(names), lambda cell: [sign(name) for name in names])


def test_a_case_that_may_be_empty_is_refused_until_it_is_assumed_away():
    gap = a**2 + b**2 - sin(a) * sin(b)

    def cases(condition):
        return groups(explore(root_cell([a, b], condition), lambda cell: sign(gap)), lambda new, own, cell: new == own)

    with pytest.raises(Unsupported, match="assume="):
        cases(True)
    assert [group.outcome for group in cases(gap > 0)] == [1]


def test_a_sample_speaks_only_for_a_connected_cell():
    def signs(name, expr, condition=True):
        return [found for _, found in explore(root_cell([name], condition), lambda cell: steady_sign(expr))]

    assert signs(k, 2 * k - 3) == [-1, 1]
    assert signs(theta, theta, theta**2 > 1) == [-1, 1]
    [(_, found)] = explore(
        root_cell([a, b], a > b), lambda cell: steady_sign(exp(a) / a - exp(b) / a + sin(a * b) ** 2)
    )
    assert found == 1


def test_connected_cells_are_told_from_those_in_pieces():
    def connected(condition):
        return [is_connected(cell.region, frozenset(cell.symbols)) for cell in root_cell([], condition)]

    assert connected((a < b) & (p < 1) & (p < a / (a + b))) == [True]
    assert connected(y > x**2) == [True]
    assert connected(x * y > 1) == [False]
    assert connected((y < x**2) & (y > 1)) == [False]
    assert connected(x**2 - y**2 > 1) == [False]


def test_known_sign_never_splits():
    [(_, found)] = explore(root_cell([a, b], a > b), lambda cell: [known_sign(e) for e in (a - 1, b - a, t, a + t**2)])
    assert found == [None, -1, None, 1]


def test_an_implicit_value_is_compared_through_its_function():
    rising = Inverse(x + exp(x), x, S(0), oo, a, S(1), oo)
    assert where([a], lambda: compare(rising, S(1)) > 0, Ne(a, 1 + S.Exp1)) == (a > 1 + S.Exp1)
    assert answer([a], lambda: sign(rising)) == Piecewise((0, a <= 1), (1, True))
    falling = Inverse(exp(-x) - x, x, S(0), S(1), theta, S(1), exp(-1) - 1)
    found = answer([theta], lambda: sign(2 * falling - 1) + 3 * sign(falling - 1), Ne(theta, exp(-half) - half))
    assert [found.subs(theta, value) for value in (-1, 0, half, 2)] == [1, -2, -4, -4]


def test_a_split_of_outer_parameters_passes_outward():
    outcomes = explore(root_cell([a]), lambda cell: answer([theta], lambda: max(sign(theta - a), 0) * sign(a - 1)))
    assert [str(found) for _, found in outcomes] == [
        "Piecewise((0, a >= theta), (-1, True))",
        "0",
        "Piecewise((0, a >= theta), (1, True))",
    ]


def test_intervals_nest():
    def column(cell):
        return intervals(y, S(0), S(1), lambda inner: sign(x * y - a))

    found = [slabs for _, slabs in explore(root_cell([a]), lambda cell: intervals(x, S(0), S(1), column))]
    below = [(0, 1, -1)]
    assert found == [[(0, a, below), (a, 1, [(0, a / x, -1), (a / x, 1, 1)])], [(0, 1, below)], [(0, 1, below)]]


def test_a_steady_sign_makes_no_cut_between_curved_ends():
    def row(cell):
        return intervals(y, S(0), sqrt(1 - x**2), lambda inner: inner.steady_sign(1 - x**2 - y**2 + y**3 / 2))

    assert intervals(x, S(0), S(1), row) == [(0, 1, [(0, sqrt(1 - x**2), 1)])]


def test_cases_merge_where_sympy_cannot_compare_them():
    a = Symbol("a", positive=True)
    count = ceiling(-LambertW(-a, -1))
    found = merge(explore(root_cell([a]), lambda cell: count if cell.sign(4 * a - 1) < 0 else S.One))
    # w exp(-w) = 1/10 at w = 3.577...
    assert [found.subs(a, value) for value in (Rational(1, 10), 1)] == [4, 1]
