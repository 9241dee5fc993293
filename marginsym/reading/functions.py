"""The functions of numbers that a formula may call, by their names in lower case."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import sympy
from sympy import Expr, S

from marginsym.reading.arithmetic import exponential, magnitude, power, product, reciprocal

MAX_ARGUMENTS = 100


class Function(NamedTuple):
    build: Callable[..., Expr]
    least: int = 1
    most: int = 1
    # Past this size of a constant argument, SymPy's exact value or its decimal is too long to work out.
    largest: float | None = None

    def __call__(self, *values: Expr) -> Expr:
        if self.largest and any(value.is_number and magnitude(value) > self.largest for value in values):
            raise ValueError(f"the argument is past this function's limit of {self.largest:g}")
        return self.build(*values)


def _root(value: Expr, index: Expr) -> Expr:
    return power(value, reciprocal(index))


def _extreme(choose: Callable[..., Expr]) -> Function:
    # Evaluation compares every pair of arguments.
    return Function(lambda *values: choose(*values, evaluate=all(v.is_Number for v in values)), 1, MAX_ARGUMENTS)


def _special(function: Callable[..., Expr], least: int = 2, largest: float = 100) -> Function:
    """Unless its arguments are fractions, the function is left as typed: SymPy may simplify them without end."""

    def build(*values: Expr) -> Expr:
        if any(value.has(S.Infinity, S.NegativeInfinity) for value in values):
            raise ValueError("the arguments of this function must be finite")
        return function(*values, evaluate=all(value.is_Rational for value in values))

    return Function(build, least, 2, largest)


def _polylog(order: Expr, value: Expr) -> Expr:
    # Even a rough decimal of it would take seconds.
    if value.is_number and not order.is_Integer and magnitude(value) > 1:
        raise ValueError("past the limit of 1 on the argument, the order must be an integer")
    return _special(sympy.polylog)(order, value)


def _inverse_erf(value: Expr) -> Expr:
    if value.is_number and (value.is_infinite or magnitude(value) > 1):
        raise ValueError("this has no real value")
    return sympy.erfinv(value)


def _lambert(value: Expr, branch: Expr = S.Zero) -> Expr:
    if branch not in (0, -1):
        raise ValueError("the real branches of W are 0 and -1")
    return sympy.LambertW(value, branch)


FUNCTIONS = {
    "exp": Function(exponential),
    "log": Function(sympy.log, 1, 2),
    "log2": Function(lambda value: sympy.log(value, 2)),
    "log10": Function(lambda value: sympy.log(value, 10)),
    "sqrt": Function(lambda value: power(value, S.Half)),
    "cbrt": Function(lambda value: _root(value, S(3))),
    "root": Function(_root, 2, 2),
    "pow": Function(power, 2, 2),
    "rational": Function(lambda above, below: product([above, reciprocal(below)]), 2, 2),
    # Evaluation would write |exp(x)| with re(x), unless x is declared real.
    "abs": Function(lambda value: sympy.Abs(value, evaluate=value.is_number)),
    "min": _extreme(sympy.Min),
    "max": _extreme(sympy.Max),
    "floor": Function(sympy.floor),
    "ceiling": Function(sympy.ceiling),
    "frac": Function(lambda value: sympy.frac(value, evaluate=value.is_Rational)),
    "sign": Function(sympy.sign),
    "mod": _special(sympy.Mod, largest=1e100),
    # Evaluation would multiply a power out, to look for its imaginary part.
    "heaviside": Function(lambda *values: sympy.Heaviside(*values, evaluate=values[0].is_number), 1, 2),
    "atan2": _special(sympy.atan2, largest=1e100),
    "sinc": Function(sympy.sinc),
    "lambertw": Function(_lambert, 1, 2),
    "sigmoid": Function(lambda value: 1 / (1 + exponential(-value))),
    "logit": Function(lambda value: sympy.log(value * reciprocal(1 - value))),
    "normcdf": Function(lambda value: (1 + sympy.erf(value / sympy.sqrt(2))) / 2, largest=1e4),
    "normsf": Function(lambda value: sympy.erfc(value / sympy.sqrt(2)) / 2, largest=1e4),
    "normpdf": Function(lambda value: exponential(-(value**2) / 2) / sympy.sqrt(2 * sympy.pi)),
    "probit": Function(lambda value: sympy.sqrt(2) * _inverse_erf(2 * value - 1)),
    "normisf": Function(lambda value: sympy.sqrt(2) * _inverse_erf(1 - 2 * value)),
    "erfinv": Function(_inverse_erf),
    "erfcinv": Function(lambda value: _inverse_erf(1 - value)),
    "factorial": Function(sympy.factorial, largest=1000),
    "gamma": Function(sympy.gamma, largest=1000),
    "binomial": _special(sympy.binomial, largest=1000),
    "polylog": Function(_polylog, 2, 2),
    "zeta": _special(sympy.zeta, least=1),
    "betainc": Function(sympy.betainc, 4, 4, largest=1e6),
}
for _name in ("erf", "erfc", "erfi", "Ei", "Si", "Ci", "Shi", "Chi", "loggamma"):
    FUNCTIONS[_name.lower()] = Function(getattr(sympy, _name), largest=1e4)
for _name in ("beta", "lowergamma", "uppergamma", "expint", "polygamma", "besseli", "besselj", "besselk", "bessely"):
    FUNCTIONS[_name] = _special(getattr(sympy, _name))

# What a power of −1 on a function's name means.
INVERSES = {"normcdf": "probit", "normsf": "normisf", "erf": "erfinv", "erfc": "erfcinv", "sigmoid": "logit"}
SYNONYMS = {"ln": "log", "sgn": "sign", "ceil": "ceiling", "real_root": "root", "logistic": "sigmoid"}
SYNONYMS |= {"pnorm": "normcdf", "norm.cdf": "normcdf", "integrate": "integral", "summation": "sum"}

for _circular in ("sin", "cos", "tan", "cot", "sec", "csc"):
    for _name, _largest in ((_circular, 1e100), (f"{_circular}h", 1e4)):
        FUNCTIONS[_name] = Function(getattr(sympy, _name), largest=_largest)
        FUNCTIONS[f"a{_name}"] = Function(getattr(sympy, f"a{_name}"))
        INVERSES[_name] = SYNONYMS[f"arc{_name}"] = f"a{_name}"
    SYNONYMS[f"ar{_circular}h"] = f"a{_circular}h"

# Letters that are functions before a bracket or a script, unless a symbol has that name. Here the case matters.
LETTER_FUNCTIONS = {
    "Phi": "normcdf",
    "phi": "normpdf",
    "Q": "normsf",
    "W": "lambertw",
    "Gamma": "gamma",
    "gamma": "gamma",
    "beta": "beta",
    "zeta": "zeta",
    "I": "indicator",
    "Li": "polylog",
    "Lambda": "lambda",
}
# What they are before two arguments.
PAIR_FUNCTIONS = {"gamma": "lowergamma", "Gamma": "uppergamma", "B": "beta", "beta": "beta", "C": "binomial"}
