"""The functions of numbers that a formula may call, by their names in lower case."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import sympy
from sympy import Expr, S

from marginsym.exact.functions import RECORDS
from marginsym.exact.functions.record import FunctionRecord
from marginsym.reading.arithmetic import exponential, magnitude, power, product, reciprocal


class TypedFunction(NamedTuple):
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


def _extreme(choose: Callable[..., Expr]) -> Callable[..., Expr]:
    # Evaluation compares every pair of arguments.
    return lambda *values: choose(*values, evaluate=all(value.is_Number for value in values))


def _as_typed(function: Callable[..., Expr]) -> Callable[..., Expr]:
    """Unless its arguments are fractions, the function is left as typed: SymPy may simplify them without end."""

    def build(*values: Expr) -> Expr:
        if any(value.has(S.Infinity, S.NegativeInfinity) for value in values):
            raise ValueError("the arguments of this function must be finite")
        return function(*values, evaluate=all(value.is_Rational for value in values))

    return build


def _polylog(order: Expr, value: Expr) -> Expr:
    # Even a rough decimal of it would take seconds.
    if value.is_number and not order.is_Integer and magnitude(value) > 1:
        raise ValueError("past the limit of 1 on the argument, the order must be an integer")
    return _as_typed(sympy.polylog)(order, value)


def _inverse_erf(value: Expr) -> Expr:
    if value.is_number and (value.is_infinite or magnitude(value) > 1):
        raise ValueError("this has no real value")
    return sympy.erfinv(value)


def _lambert(value: Expr, branch: Expr = S.Zero) -> Expr:
    if branch not in (0, -1):
        raise ValueError("the real branches of W are 0 and -1")
    return sympy.LambertW(value, branch)


# Where SymPy's own constructor will not do.
_BUILDERS: dict[type, Callable[..., Expr]] = {
    sympy.exp: exponential,
    # Evaluation would write |exp(x)| with re(x), unless x is declared real.
    sympy.Abs: lambda value: sympy.Abs(value, evaluate=value.is_number),
    sympy.Min: _extreme(sympy.Min),
    sympy.Max: _extreme(sympy.Max),
    sympy.frac: lambda value: sympy.frac(value, evaluate=value.is_Rational),
    # Evaluation would multiply a power out, to look for its imaginary part.
    sympy.Heaviside: lambda *values: sympy.Heaviside(*values, evaluate=values[0].is_number),
    sympy.LambertW: _lambert,
    sympy.erfinv: _inverse_erf,
    sympy.erfcinv: lambda value: _inverse_erf(1 - value),
    sympy.polylog: _polylog,
}


def _from_its_record(record: FunctionRecord) -> TypedFunction:
    usual = _as_typed(record.head) if record.arity[1] == 2 else record.head
    return TypedFunction(_BUILDERS.get(record.head, usual), *record.arity, record.largest_argument)


_TYPED = {record.name.lower(): record for record in RECORDS.values() if record.names.can_be_typed}
FUNCTIONS = {name: _from_its_record(record) for name, record in _TYPED.items()}
# The logarithm may be typed with a base, and the others are short for formulas.
FUNCTIONS |= {
    "log": TypedFunction(sympy.log, 1, 2),
    "log2": TypedFunction(lambda value: sympy.log(value, 2)),
    "log10": TypedFunction(lambda value: sympy.log(value, 10)),
    "sqrt": TypedFunction(lambda value: power(value, S.Half)),
    "cbrt": TypedFunction(lambda value: _root(value, S(3))),
    "root": TypedFunction(_root, 2, 2),
    "pow": TypedFunction(power, 2, 2),
    "rational": TypedFunction(lambda above, below: product([above, reciprocal(below)]), 2, 2),
    "sigmoid": TypedFunction(lambda value: 1 / (1 + exponential(-value))),
    "logit": TypedFunction(lambda value: sympy.log(value * reciprocal(1 - value))),
    "normcdf": TypedFunction(lambda value: (1 + sympy.erf(value / sympy.sqrt(2))) / 2, largest=1e4),
    "normsf": TypedFunction(lambda value: sympy.erfc(value / sympy.sqrt(2)) / 2, largest=1e4),
    "normpdf": TypedFunction(lambda value: exponential(-(value**2) / 2) / sympy.sqrt(2 * sympy.pi)),
    "probit": TypedFunction(lambda value: sympy.sqrt(2) * _inverse_erf(2 * value - 1)),
    "normisf": TypedFunction(lambda value: sympy.sqrt(2) * _inverse_erf(1 - 2 * value)),
}

# Without a bracket after them, these are products or symbols.
NEED_BRACKET = {name for name, record in _TYPED.items() if record.names.needs_bracket} | {"pow", "root"}
# What a power of −1 on a function's name means.
INVERSES = {name: record.names.inverse for name, record in _TYPED.items() if record.names.inverse}
INVERSES |= {"normcdf": "probit", "normsf": "normisf", "sigmoid": "logit"}
SYNONYMS = {synonym: name for name, record in _TYPED.items() for synonym in record.names.synonyms}
SYNONYMS |= {"real_root": "root", "logistic": "sigmoid", "pnorm": "normcdf", "norm.cdf": "normcdf"}
SYNONYMS |= {"integrate": "integral", "summation": "sum"}

# Letters that are functions before a bracket or a script, unless a symbol has that name. Here the case matters.
LETTER_FUNCTIONS = {letter: name for name, record in _TYPED.items() for letter in record.names.letters}
LETTER_FUNCTIONS |= {"Phi": "normcdf", "phi": "normpdf", "Q": "normsf", "I": "indicator", "Lambda": "lambda"}
# What they are before two arguments.
PAIR_FUNCTIONS = {letter: name for name, record in _TYPED.items() for letter in record.names.letters_before_a_pair}
