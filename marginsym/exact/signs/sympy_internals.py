"""Corrections to SymPy's private methods, which hold only while a question runs. Check them at each SymPy upgrade.

- A constructor takes the sign of a constant from a float of a few bits. So erf(atanh(1 - 1/10**9)) is 0.
- 2**k/10 is taken for an integer, and 6**k/3 for none, if k is a positive integer.
- A power or a factorial of any size is worked out, in one call that no time limit can stop.

One correction holds at all times, since no form of an answer avoids the fault: `N` takes the logarithm of a number very
close to 1 for 0. Otherwise, outside a question SymPy behaves as ever. But its cache is common to both, so that is
emptied in between whenever either side has put something in it that the other must not see.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from typing import Any

import sympy as sp
from mpmath.libmp import fzero
from sympy import Basic, Expr, Integer, Integral, Mul, Rational, S, Sum
from sympy.core.cache import clear_cache
from sympy.core.evalf import complex_accuracy, evalf, evalf_table

from marginsym import limits
from marginsym.errors import Unsupported, brief
from marginsym.exact.balls.enclose import enclosed_sign
from marginsym.exact.balls.large import HugePower, is_huge_power
from marginsym.exact.balls.nodes import ordering_terms
from marginsym.limits import MAX_WORKING_DIGITS, in_a_question

# A sign that needs more is left unknown, which is always safe.
_BITS, _BITS_OF_AN_INTEGRAL = 64, 26
# The functions with a singular point, beside which a float of a few bits says nothing.
_ILL_CONDITIONED = (sp.atanh, sp.acoth, sp.acos, sp.asin, sp.acosh, sp.erfinv, sp.LambertW, sp.loggamma, sp.tan)

# The latest expressions that must not cross the edge of a question in the cache, or with what SymPy believes of them.
_suspects: deque[Basic] = deque(maxlen=1000)


def _forget_suspects() -> None:
    if _suspects:
        clear_cache()
    while _suspects:
        suspect = _suspects.pop()
        suspect._assumptions = suspect.default_assumptions


def _has_sign(original: Callable[[Expr, bool], bool | None]) -> Callable[[Expr, bool], bool | None]:
    def has_sign(expr: Expr, positive: bool) -> bool | None:
        if not expr.is_number:
            return None
        try:
            if not in_a_question():
                _suspects.extend([expr] if expr.has(*_ILL_CONDITIONED) else [])
                return original(expr, positive)
            found = enclosed_sign(expr, bits=_BITS_OF_AN_INTEGRAL if expr.has(Integral, Sum) else _BITS)
        except Unsupported:  # a function that has no ball, or an integral of ours that has no digits
            return None
        return (found > 0) == positive if found else None

    return has_sign


def _is_integer(original: Callable[[Mul], bool | None]) -> Callable[[Mul], bool | None]:
    def is_integer(product: Mul) -> bool | None:
        found = original(product)
        # Its rules count factors of 2 alone, so they are sound only where those are all that the denominator has.
        scale = product.args[0]
        if found is None or not scale.is_Rational or scale.q & (scale.q - 1) == 0 or product.is_number:
            return found
        if not found and not any(factor.is_even for factor in product.args[1:]):
            return found
        if in_a_question():
            return None
        _suspects.append(product)
        return found

    return is_integer


def _power(original: Callable[[Rational, Expr], Expr | None]) -> Callable[[Rational, Expr], Expr | None]:
    def power(base: Rational, exponent: Expr) -> Expr | None:
        if not (exponent.is_Rational and in_a_question() and is_huge_power(base, exponent)):
            return original(base, exponent)
        _suspects.append(kept := HugePower(abs(base), exponent))
        return kept if base.p > 0 else S.NegativeOne**exponent * kept

    return power


def _sized(original: Callable[..., Any], digits: Callable[..., float]) -> Any:
    """For the `eval` of a function of whole numbers, whose value has about so many digits."""

    def evaluate(cls: type, *arguments: Expr) -> Any:
        if in_a_question() and all(argument.is_Rational for argument in arguments):
            sizes = [min(abs(argument.p) // argument.q, 10**15) for argument in arguments]
            if digits(*sizes) > MAX_WORKING_DIGITS:
                call = f"{cls.__name__}({', '.join(brief(argument, 20) for argument in arguments)})"
                raise Unsupported(f"{call} is past the limit of {MAX_WORKING_DIGITS} digits")
        return original(*arguments)

    return classmethod(evaluate)


def evaluate_in_questions(function: Any, rule: Callable[..., Expr | None]) -> None:
    """Within a question, try `rule` on the arguments of a SymPy function before its own `eval`."""
    original = function.eval

    def evaluate(cls: type, *arguments: Expr) -> Any:
        if not in_a_question() or (found := rule(*arguments)) is None:
            return original(*arguments)
        _suspects.append(found)
        return found

    function.eval = classmethod(evaluate)


def _factorial_digits(n: int) -> float:
    return math.lgamma(n + 1) / math.log(10)


def _binomial_digits(n: int, k: int) -> float:
    return (min(k, n - k) if k <= n else k) * math.log10(n + 2)


def _as_terms(original: Callable[[Expr], Any]) -> Callable[[Expr], Any]:
    """`str` orders the terms of a sum by their values, which for an integral of ours could take seconds."""

    def as_terms(expr: Expr) -> Any:
        token = ordering_terms.set(True)
        try:
            return original(expr)
        finally:
            ordering_terms.reset(token)

    return as_terms


def _logarithm(original: Callable[..., Any]) -> Callable[..., Any]:
    """Where the argument u rounds to 1, log(u) and u - 1 agree in all the bits that were asked for."""

    def logarithm(node: Expr, bits: int, options: dict[str, Any]) -> Any:
        found = original(node, bits, options)
        if not isinstance(found, tuple) or found[0] not in (None, fzero) or found[1] is not None:
            return found
        excess = evalf(sp.Add(node.args[0], -1, evaluate=False), bits, options)
        return excess if complex_accuracy(excess) > 0 else found

    return logarithm


def install() -> None:
    Expr._eval_is_extended_positive_negative = _has_sign(Expr._eval_is_extended_positive_negative)
    Expr.as_terms = _as_terms(Expr.as_terms)
    Mul._prop_handler["integer"] = _is_integer(Mul._prop_handler["integer"])
    for kind in (Rational, Integer):
        kind._eval_power = _power(kind._eval_power)
    for function in (sp.factorial, sp.gamma):
        function.eval = _sized(function.eval, _factorial_digits)
    sp.binomial.eval = _sized(sp.binomial.eval, _binomial_digits)
    evalf_table[sp.log] = _logarithm(evalf_table[sp.log])
    limits.between_questions.append(_forget_suspects)
    # Whatever the caller built before this import has not been watched.
    clear_cache()
