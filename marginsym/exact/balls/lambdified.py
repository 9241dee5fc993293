"""The code that `lambdify` writes for a node of ours, and for those of SymPy's on which its own code for NumPy fails.

| node | SymPy's fault | our code |
| --- | --- | --- |
| cases that hold a node of ours | works out each case at all points | one call for the whole |
| cases with a huge integer, or a count in a power or factorial | overflows | the same |
| cases with a pole or a variable exponent | one that does not apply raises an error, on Python's numbers | on arrays |
| cases in which `subs` has left a division by 0 | knows no name for it, even in one that cannot apply | nan |
| cases with conditions on several symbols | cannot join an array and a number | the same |
| a function whose record says so | knows no name for it | a call |
| an incomplete gamma or beta function | nan for a negative shape | a call |
| the root or logarithm of an integer past 64 bits | NumPy has none | a call |
"""

from __future__ import annotations

import pickle
import sys
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Piecewise, Symbol, default_sort_key
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import BooleanFunction

from marginsym.exact.calculus import CACHE_SIZE, symbols_of
from marginsym.exact.functions import RECORDS, functions_where
from marginsym.sympy_internals import correct_numpy_code

ON_FLOATS = "marginsym.exact.balls.nodes.as_float"
ON_MPMATH = "marginsym.exact.balls.nodes.as_mpf"
ON_ARRAYS = "marginsym.exact.arrays.as_array"
_NUMPY_INTEGER_BITS = 63
_GAMMA_FUNCTIONS = sp.factorial, sp.binomial, sp.gamma, sp.lowergamma, sp.uppergamma, sp.beta
_NOT_ON_FLOATS = sp.Indexed, sp.MatrixExpr, sp.Sum, sp.Product, sp.Integral, sp.Set
# Code is mostly run soon after it is written, and reading a pickle evaluates each node again.
_latest: deque[tuple[bytes, Expr]] = deque(maxlen=16)


def call(function: str, node: Expr, printer: Any) -> str:
    """The code holds the node itself, so that it means the same in any process."""
    values = "".join(f", {printer._print(symbol)}" for symbol in _in_order(node))
    _latest.append((packed := pickle.dumps(node), node))
    return f"{printer._module_format(function)}({packed!r}{values})"


def unpacked(packed: bytes, values: Sequence[Any]) -> tuple[Expr, dict[Symbol, Any]]:
    """From the arguments of such a call, the node and the value of each of its symbols."""
    node, symbols = _unpickled(packed)
    return node, dict(zip(symbols, values, strict=True))


@lru_cache(CACHE_SIZE)
def _unpickled(packed: bytes) -> tuple[Expr, list[Symbol]]:
    known = dict(_latest.copy())
    node = known[packed] if packed in known else pickle.loads(packed)
    return node, _in_order(node)


def _in_order(node: Expr) -> list[Symbol]:
    return sorted(symbols_of(node), key=default_sort_key)


def _code_of_cases(cases: Piecewise, printer: Any, own_code: Any) -> str:
    parts = set(sp.preorder_traversal(cases))
    if sp.zoo in parts:
        return printer._print(cases.xreplace({sp.zoo: sp.nan}))
    if any(map(_needs_our_cases, parts)) and all(map(_is_known, parts)):
        return call(ON_ARRAYS, cases, printer)
    is_joined = len(symbols_of(cases)) > 1 and any(isinstance(part, BooleanFunction) for part in parts)
    if not (is_joined or any(map(_may_raise, parts))) or not all(map(_takes_floats, parts)):
        return own_code()
    names = [printer._print(symbol) for symbol in _in_order(cases)]
    arrays = f"{printer._module_format('numpy.broadcast_arrays')}({', '.join(f'1.0*{name}' for name in names)})"
    return f"(lambda {', '.join(names)}: {own_code()})(*{arrays})"


def _needs_our_cases(node: Basic) -> bool:
    if node.is_Rational:
        return abs(node.p) // node.q > sys.float_info.max
    if isinstance(node, ExprCondPair):
        return _is_long(node.expr)
    growing = [node.exp] if node.is_Pow else node.args if isinstance(node, _GAMMA_FUNCTIONS) else []
    return bool(symbols_of(node)) and (hasattr(node, "enclosure") or any(u.has(sp.floor, sp.ceiling) for u in growing))


def _is_known(node: Basic) -> bool:
    """The caller's own cases may hold anything."""
    if isinstance(node, sp.Function):
        return (
            isinstance(node, Piecewise)
            or bool(type(node) in RECORDS and RECORDS[type(node)].ball)
            or node.func is sp.re
        )
    return hasattr(node, "enclosure") or not (node is sp.I or isinstance(node, _NOT_ON_FLOATS))


def _may_raise(node: Basic) -> bool:
    return bool(node.is_Pow and symbols_of(node) and not (node.exp.is_Rational and node.exp.p > 0))


def _takes_floats(node: Basic) -> bool:
    """Not so an index, a matrix or a sum of the caller's own, nor a symbol that `cse` has put for a condition."""
    if isinstance(node, ExprCondPair | BooleanFunction):
        return not any(part.is_Symbol for part in ([node.cond] if isinstance(node, ExprCondPair) else node.args))
    return not isinstance(node, _NOT_ON_FLOATS)


def _code_of_a_function(node: Expr, printer: Any, own_code: Any) -> str:
    is_given = type(node).__name__ in printer._settings["user_functions"]
    return call(ON_ARRAYS, node, printer) if _FAILS[type(node)](*node.args) and not is_given else own_code()


def _is_long(number: Expr) -> bool:
    return bool(number.is_Integer and number.p > 0 and number.p.bit_length() > _NUMPY_INTEGER_BITS)


_FAILS: dict[type, Any] = {
    **dict.fromkeys(functions_where(lambda record: not record.is_known_to_lambdify), lambda *arguments: True),
    sp.uppergamma: lambda shape, _: shape.is_nonpositive,
    sp.betainc: lambda a, b, *_: a.is_nonpositive or b.is_nonpositive,
    sp.Pow: lambda base, exponent: exponent.is_Rational and _is_long(base),
    sp.log: lambda number, *_: _is_long(number),
}

correct_numpy_code(Piecewise, _code_of_cases)
for _kind in _FAILS:
    correct_numpy_code(_kind, _code_of_a_function)
