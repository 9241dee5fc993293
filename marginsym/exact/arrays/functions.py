"""The operations on arrays of floats: NumPy's, and SciPy's if it is installed. Each gives nan where it cannot tell."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache, reduce
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr

from marginsym.exact.balls.large import HugePower
from marginsym.exact.evaluation import Operation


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

    def lambert(u: Any, branch: Any = 0) -> Any:
        found = special.lambertw(u, int(branch), tol=1e-14)
        return np.where(found.imag == 0, found.real, np.nan)

    def incomplete_beta(a: Any, b: Any, low: Any, high: Any) -> Any:
        return special.beta(a, b) * (special.betainc(a, b, high) - special.betainc(a, b, low))

    def exponential_integral(order: Any, u: Any) -> Any:
        by_gamma = u ** (order - 1) * special.gamma(1 - order) * special.gammaincc(1 - order, u)
        return np.where(order < 1, by_gamma, np.where(order % 1 == 0, special.expn(np.floor(order), u), np.nan))

    namesakes = "erf", "erfc", "erfi", "erfinv", "erfcinv", "gamma", "loggamma", "beta", "zeta", "polygamma"
    return {
        **{getattr(sp, name): getattr(special, name) for name in namesakes},
        sp.factorial: lambda n: special.gamma(n + 1),
        sp.binomial: special.binom,
        sp.lowergamma: lambda shape, u: special.gamma(shape) * special.gammainc(shape, u),
        sp.uppergamma: lambda shape, u: special.gamma(shape) * special.gammaincc(shape, u),
        sp.betainc: incomplete_beta,
        sp.LambertW: lambert,
        sp.besseli: special.iv,
        sp.besselj: special.jv,
        sp.besselk: special.kv,
        sp.bessely: special.yv,
        sp.expint: exponential_integral,
        sp.Ei: special.expi,
        sp.li: lambda u: special.expi(np.log(u)),
        sp.Si: lambda u: special.sici(u)[0],
        sp.Ci: lambda u: special.sici(u)[1],
        sp.Shi: lambda u: special.shichi(u)[0],
        sp.Chi: lambda u: special.shichi(u)[1],
        sp.polylog: lambda order, u: np.where(order == 2, special.spence(1 - u), np.nan),
    }
