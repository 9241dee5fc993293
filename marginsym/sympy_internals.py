"""All that touches SymPy's private parts. Check it at each SymPy upgrade.

The first half builds nodes as they stand, where SymPy's constructors would decide again, and slowly, what has been
proved already. The second half corrects these faults, and only while a question runs:

- A constructor takes the sign of a constant from a float of a few bits. So erf(atanh(1 - 1/10**9)) is 0.
- 2**k/10 is taken for an integer, and 6**k/3 for none, if k is a positive integer.
- A power or a factorial of any size is worked out, in one call that no time limit can stop.

Two corrections hold at all times, since no form of an answer avoids the fault: `N` takes the logarithm of a number very
close to 1 for 0, and `lambdify` writes code that fails on NumPy for a few nodes. Otherwise, outside a question SymPy
behaves as ever. But its cache is common to both, so that is emptied in between whenever either side has put something
in it that the other must not see.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any

import sympy as sp
from mpmath.libmp import fzero
from sympy import Add, And, Basic, Expr, FiniteSet, Float, Integer, Mul, Or, Pow, Rational, S, Symbol, ordered
from sympy.core.add import _addsort
from sympy.core.cache import clear_cache
from sympy.core.evalf import complex_accuracy, evalf, evalf_table
from sympy.core.mul import _mulsort

from marginsym import limits
from marginsym.errors import Unsupported, brief
from marginsym.limits import DEFAULT_SECONDS, MAX_WORKING_DIGITS, guarded, in_a_question

# `raw_node(kind, *arguments)`, with no check and no evaluation.
raw_node: Callable[..., Any] = Basic.__new__


def raw_connective(operation: type[And | Or], parts: set[Basic]) -> Basic:
    """`And` or `Or` of two or more conditions, of which none is of that kind itself."""
    result = raw_node(operation, *ordered(parts))
    result._argset = frozenset(parts)
    return result


def raw_finite_set(members: Sequence[Basic]) -> FiniteSet:
    """For distinct members in SymPy's own order, on which the equality of sets relies."""
    result = raw_node(FiniteSet, *members)
    result._args_set = set(members)
    return result


def raw_power(base: Expr, exponent: Expr) -> Expr:
    """`Pow(base, exponent, evaluate=False)`."""
    result = raw_node(Pow, base, exponent)
    result.is_commutative = True
    return result


def raw_caller(function: type[Expr]) -> Callable[[Expr], Expr]:
    """What gives `function(argument, evaluate=False)`, without building the set of its arities each time."""
    arities = function(S.One, evaluate=False).nargs

    def call(argument: Expr) -> Expr:
        result = raw_node(function, argument)
        result.nargs = arities
        return result

    return call


def side_by_side(operation: type[Expr], parts: Iterable[Expr]) -> Expr:
    """A sum or product in the order given, without SymPy's search for like terms."""
    return raw_operation(operation, [inner for part in parts for inner in operation.make_args(part)])


def raw_operation(operation: type[Expr], parts: Sequence[Expr]) -> Expr:
    """The same, for parts of which none is of that kind itself."""
    if len(parts) < 2:
        return parts[0] if parts else operation.identity
    result = raw_node(operation, *parts)
    result.is_commutative = True
    return result


def raw_product(coefficient: Rational, factors: list[Expr]) -> Expr:
    """What `Mul` would give for factors with no base in common. It sorts the list."""
    _mulsort(factors)
    return raw_operation(Mul, factors if coefficient is S.One else [coefficient, *factors])


def raw_sum(terms: list[Expr]) -> Expr:
    """What `Add` would give for terms of which no two are alike, and only the first may be a number."""
    constant = [terms.pop(0)] if terms and terms[0].is_Rational else []
    _addsort(terms)
    return raw_operation(Add, constant + terms)


def uncached_symbol(kind: type[Symbol], name: str, **assumptions: bool) -> Any:
    """For a kind of symbol that has more to it than the name and assumptions by which SymPy caches symbols."""
    return Symbol.__xnew__(kind, name, **assumptions)


def given_assumptions(symbol: Symbol) -> dict[str, bool]:
    """Those with which it was made, without all that follows from them."""
    return symbol._assumptions_orig


def float_parts(number: Float) -> tuple[int, int, int]:
    """The size of the mantissa, the binary exponent, and the precision in bits."""
    _, mantissa, exponent, _ = number._mpf_
    return mantissa, exponent, number._prec


# True while SymPy wants values only to put the terms of a sum in order.
ordering_terms: ContextVar[bool] = ContextVar("marginsym ordering terms", default=False)

# The latest expressions that must not cross the edge of a question in the cache, or with what SymPy believes of them.
_suspects: deque[Basic] = deque(maxlen=1000)


def _forget_suspects() -> None:
    if _suspects:
        clear_cache()
    while _suspects:
        suspect = _suspects.pop()
        suspect._assumptions = suspect.default_assumptions


def _has_sign(
    original: Callable[[Expr, bool], bool | None],
    proved_sign: Callable[[Expr], int | None],
    ill_conditioned: tuple[type, ...],
    implicit: tuple[type, ...],
) -> Callable[[Expr, bool], bool | None]:
    def has_sign(expr: Expr, positive: bool) -> bool | None:
        if not expr.is_number:
            return None
        try:
            if in_a_question():
                found = proved_sign(expr)
            elif expr.has(*implicit):
                # SymPy's guess would be forgotten at the next digits of a root, and be made again, over and over.
                found = guarded(lambda: proved_sign(expr), DEFAULT_SECONDS)
            else:
                _suspects.extend([expr] if expr.has(*ill_conditioned) else [])
                return original(expr, positive)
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


def _power(
    original: Callable[[Rational, Expr], Expr | None], huge_power: Callable[[Rational, Rational], Expr | None]
) -> Callable[[Rational, Expr], Expr | None]:
    def power(base: Rational, exponent: Expr) -> Expr | None:
        kept = huge_power(base, exponent) if exponent.is_Rational and in_a_question() else None
        if kept is None:
            return original(base, exponent)
        _suspects.append(kept)
        return kept if base.p > 0 else S.NegativeOne**exponent * kept

    return power


def _flatten(original: Callable[..., Any], held_power: type[Expr]) -> Any:
    """A product joins its roots of rationals, and asserts that the result is a `Pow`, which a huge power is not.

    Where that fails, the roots are held as they are.
    """

    def held(factor: Expr) -> Expr:
        is_root = factor.is_Pow and all(part.is_Rational for part in factor.args) and factor.base.p > 0
        return raw_node(held_power, *factor.args) if is_root else factor

    def flatten(cls: type, factors: Sequence[Expr]) -> Any:
        try:
            return original(cls, list(factors))
        except AssertionError:
            if not in_a_question():
                raise
        parts = [held(part) for factor in factors for part in Mul.make_args(factor)]
        _suspects.extend(parts)
        return original(cls, parts)

    return classmethod(flatten)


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


def correct_numpy_code(kind: type[Basic], code: Callable[[Any, Any, Callable[[], str]], str]) -> None:
    """Have `lambdify` write `code(node, printer, own_code)` for a kind of node. `own_code()` is what SymPy writes."""

    def numpy_code(node: Basic, printer: Any, **settings: Any) -> str:
        def own_code() -> str:
            methods = (getattr(printer, f"_print_{base.__name__}", None) for base in type(node).__mro__)
            return next(filter(None, methods))(node, **settings)

        return code(node, printer, own_code) if type(node) is kind else own_code()

    kind._numpycode = numpy_code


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


def _real_part_derivative(original: Callable[[Expr, Symbol], Expr | None]) -> Callable[[Expr, Symbol], Expr | None]:
    """Answers hold re(LambertW(u)), which SymPy differentiates only in a symbol that was declared real."""

    def derivative(node: Expr, x: Symbol) -> Expr | None:
        inner = node.args[0]
        return sp.re(inner.diff(x), evaluate=False) if inner.has(sp.LambertW) else original(node, x)

    return derivative


def install(
    proved_sign: Callable[[Expr], int | None],
    ill_conditioned: tuple[type, ...],
    implicit: tuple[type, ...],
    huge_power: Callable[[Rational, Rational], Expr | None],
    held_power: type[Expr],
) -> None:
    """Put the corrections in place, once.

    `proved_sign` replaces SymPy's guess at the sign of a constant, which is wrong beside the singular points of the
    `ill_conditioned` functions, and slow with our `implicit` values. `huge_power` gives what stands for the size of a
    power that must not be worked out, which is a node of the class `held_power`.
    """
    Expr._eval_is_extended_positive_negative = _has_sign(
        Expr._eval_is_extended_positive_negative, proved_sign, ill_conditioned, implicit
    )
    Expr.as_terms = _as_terms(Expr.as_terms)
    Mul._prop_handler["integer"] = _is_integer(Mul._prop_handler["integer"])
    for kind in (Rational, Integer):
        kind._eval_power = _power(kind._eval_power, huge_power)
    Mul.flatten = _flatten(Mul.flatten.__func__, held_power)
    for function in (sp.factorial, sp.gamma):
        function.eval = _sized(function.eval, _factorial_digits)
    sp.binomial.eval = _sized(sp.binomial.eval, _binomial_digits)
    sp.re._eval_derivative = _real_part_derivative(sp.re._eval_derivative)
    evalf_table[sp.log] = _logarithm(evalf_table[sp.log])
    limits.between_questions.append(_forget_suspects)
    # Whatever the caller built before this import has not been watched.
    clear_cache()
