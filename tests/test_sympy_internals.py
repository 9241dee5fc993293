"""SymPy's private parts are used in one file, and what it builds is what SymPy itself would."""

import re
from pathlib import Path

import sympy as sp

import marginsym
from marginsym import sympy_internals as raw

# A node of ours may define SymPy's hooks, and make itself by `Expr.__new__(cls, ...)`.
PRIVATE = re.compile(
    r"(Basic|Expr)\.__new__\((?!cls)|__xnew__|from sympy\S* import .*\b_[a-z]"
    r"|\._(args_?set|args|from_args|new_rawargs|prop_handler|mpf_|prec|assumptions\w*|mhash)\b"
)
x, y = sp.symbols("x y")


def test_no_other_file_touches_the_private_parts():
    files = Path(marginsym.__file__).parent.rglob("*.py")
    assert [path.name for path in files if PRIVATE.search(path.read_text("utf-8"))] == ["sympy_internals.py"]


def test_raw_nodes_equal_those_of_the_constructors():
    assert raw.raw_connective(sp.And, {x > 0, y < 1}) == sp.And(y < 1, x > 0)
    assert raw.raw_finite_set([sp.S.Half, sp.S.One]) == sp.FiniteSet(1, sp.S.Half)
    assert sp.S.One in raw.raw_finite_set([sp.S.Half, sp.S.One])
    assert raw.raw_product(sp.S(3), [sp.exp(y), x]) == 3 * x * sp.exp(y)
    assert raw.side_by_side(sp.Add, [x + 1, x]).doit() == 2 * x + 1


def test_the_parts_of_a_float_and_of_a_symbol():
    assert raw.float_parts(sp.Float(-0.75)) == (3, -2, 53)
    assert raw.given_assumptions(sp.Symbol("a", positive=True))["positive"]
