"""The operations on arrays of floats: NumPy's, and SciPy's if it is installed. Each gives nan where it cannot tell."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache, partial, reduce
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr

from marginsym.exact.balls.large import HugePower
from marginsym.exact.evaluation import Operation
from marginsym.exact.functions import RECORDS


def _folded(operation: Callable[[Any, Any], Any]) -> Operation:
    return lambda *arguments: reduce(operation, arguments)


_ELEMENTARY: dict[type, Operation] = {
    sp.Add: _folded(operator.add),
    sp.Mul: _folded(operator.mul),
    sp.Min: _folded(np.minimum),
    sp.Max: _folded(np.maximum),
    sp.Pow: np.power,
    HugePower: np.power,
    sp.Abs: np.abs,
    sp.re: np.real,
    sp.ceiling: np.ceil,
    sp.Mod: np.mod,
    sp.cot: lambda u: 1 / np.tan(u),
    sp.coth: lambda u: 1 / np.tanh(u),
    **{getattr(sp, name): getattr(np, name) for name in ("exp", "log", "sign", "floor")},
    **{getattr(sp, name): getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{getattr(sp, f"a{name}"): getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}


def float_operation(node: Expr) -> Operation | None:
    """What turns arrays for the arguments of `node` into an array for its value."""
    return _ELEMENTARY.get(type(node)) or (_special().get(type(node)) if node.is_Function else None)


@cache
def _special() -> dict[type, Operation]:
    """SciPy takes a while to load, which an elementary formula need not wait for."""
    if find_spec("scipy") is None:
        return {}
    special = import_module("scipy.special")
    return {head: partial(own.on_arrays, np, special) for head, own in RECORDS.items() if own.on_arrays}
