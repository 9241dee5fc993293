"""Substitution and differentiation, without the cost of SymPy's general `subs` and `diff`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from sympy import (
    Add,
    Basic,
    Dummy,
    Expr,
    Float,
    Function,
    Max,
    Min,
    Mul,
    Piecewise,
    Pow,
    S,
    Set,
    Symbol,
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atanh,
    betainc,
    cos,
    cosh,
    erf,
    exp,
    factorial,
    log,
    polygamma,
    sin,
    sinh,
    tanh,
)

from marginsym.errors import Unsupported, brief
from marginsym.exact.arithmetic import added, multiplied, raised
from marginsym.limits import spend
from marginsym.steps.letters import unused
from marginsym.sympy_internals import raw_caller, raw_node

# Entries in a cache of pure functions: enough for the parts of one hard question, and a bound on memory.
CACHE_SIZE = 4096
# In operations. SymPy may take seconds to compare a longer formula with another, and seldom decides.
_LONGEST_COMPARED = 24
# With one fixed index, bound variables of one name are equal, also after a pickle.
_BOUND_INDEX = 1
_ARITHMETIC: dict[type, Callable[..., Expr]] = {Add: added, Mul: multiplied, Pow: raised}
# f(-u)/f(u), for the functions out of which SymPy takes a minus sign.
_PARITIES = {
    **dict.fromkeys((sin, sinh, tanh, asin, atan, asinh, atanh, erf), S.NegativeOne),
    **dict.fromkeys((cos, cosh), S.One),
}
_CALLERS = {function: raw_caller(function) for function in (*_PARITIES, acos, acosh, exp, log)}
# SymPy knows the values of these at some irrational numbers.
_TABULATED = frozenset({asin, acos, atan, acosh, log})
# The kinds of node in an argument for which SymPy may rewrite a function of it.
_UNUSUAL = frozenset({Float, *map(type, (S.ImaginaryUnit, S.Infinity, S.NegativeInfinity, S.ComplexInfinity, S.NaN))})
_EVALUATED_AT = {exp: _UNUSUAL | {log}, **dict.fromkeys((sin, cos), _UNUSUAL | {type(S.Pi)})}


@lru_cache(CACHE_SIZE)
def bound(symbol: Symbol) -> Dummy:
    """The namesake that stands for `symbol` inside a root or an integral, where `substitute` cannot capture it."""
    return Dummy(symbol.name, dummy_index=_BOUND_INDEX)


def shown_as(variable: Symbol, *bodies: Basic) -> Symbol:
    """The symbol to print for a bound variable: its namesake, unless a free symbol beside it has that name."""
    taken = {symbol.name for body in bodies for symbol in symbols_of(body) - {variable}}
    return Symbol(unused([variable.name, *"uvws"], taken))


@lru_cache(4 * CACHE_SIZE)
def symbols_of(expr: Basic) -> frozenset[Symbol]:
    """The free symbols."""
    if expr.is_Symbol:
        return frozenset((expr,))
    if hasattr(expr, "bound_symbols"):
        return frozenset(expr.free_symbols)
    return frozenset().union(*map(symbols_of, expr.args))


def depends(expr: Basic, x: Symbol) -> bool:
    return x in symbols_of(expr)


def involves(expr: Basic, variables: Iterable[Symbol]) -> bool:
    return not symbols_of(expr).isdisjoint(variables)


def has_parameters(f: Expr, x: Symbol, *points: Expr) -> bool:
    """Whether a function of `x`, or one of some points, holds another symbol."""
    return not symbols_of(f) <= {x} or any(map(symbols_of, points))


@lru_cache(4 * CACHE_SIZE)
def substitute(expr: Expr, x: Symbol, value: Expr) -> Expr:
    """`expr` with `value` for each free `x`."""
    if not depends(expr, x) or value == x:
        return expr
    if expr.is_Symbol:
        return value
    return rebuilt(expr, [substitute(argument, x, value) for argument in expr.args])


def rebuilt(node: Basic, arguments: Sequence[Basic]) -> Basic:
    """The same operation on other arguments."""
    if node.is_Mul:
        return _without_reciprocals(multiplied(*arguments))
    if (operation := _ARITHMETIC.get(type(node))) is not None:
        return operation(*arguments)
    if node.is_Function:
        spend(size(arguments[0]) // 2)  # the argument is examined throughout
    if type(node) in _CALLERS and len(arguments) == 1:
        return applied(type(node), arguments[0])
    if isinstance(node, (Max, Min)) and any(symbols_of(own) and size(own) > _LONGEST_COMPARED for own in arguments):
        return node.func(*arguments, evaluate=False)
    try:
        return node.func(*arguments)
    except (TypeError, ValueError):
        if not isinstance(node, (Max, Min, Set)):
            raise
        # These compare their arguments, which fails for two that are equal in a way that SymPy cannot see.
        return raw_node(node.func, *arguments)


def _without_reciprocals(product: Expr) -> Expr:
    """SymPy does not cancel exp(u)/exp(u) if u is a sum, so a density over itself would not come to 1."""
    powers = {factor.exp for factor in Mul.make_args(product) if isinstance(factor, exp)}
    if len(powers) < 2 or not (cancelled := {power for power in powers if -power in powers}):
        return product
    return multiplied(*(factor for factor in product.args if not (isinstance(factor, exp) and factor.exp in cancelled)))


def applied(function: Callable[[Expr], Expr], u: Expr) -> Expr:
    """`function(u)`. SymPy would search the argument for 0 and for the imaginary unit, which is slow."""
    if function is log and u.is_Rational and u.p > 1:
        return _CALLERS[log](u)
    if (
        function not in _CALLERS
        or not (u.is_Add or u.is_Mul or u.is_Pow or u.is_Symbol)
        or (function in _TABULATED and not symbols_of(u))
    ):
        return function(u)
    if not _kinds_in(u).isdisjoint(_EVALUATED_AT.get(function, _UNUSUAL)):
        return function(u)
    if function not in _PARITIES or not u.could_extract_minus_sign():
        return _CALLERS[function](u)
    return multiplied(_PARITIES[function], applied(function, multiplied(S.NegativeOne, u)))


@lru_cache(CACHE_SIZE)
def _kinds_in(expr: Basic) -> frozenset[type]:
    return frozenset((type(expr),)).union(*map(_kinds_in, expr.args))


def separate(expr: Expr, x: Symbol, operation: type[Expr]) -> tuple[Expr, Expr]:
    """The terms (`Add`) or factors (`Mul`) that are free of `x`, and the others."""
    parts = operation.make_args(expr)
    free = [part for part in parts if not depends(part, x)]
    if not free:
        return operation.identity, expr
    join = _ARITHMETIC[operation]
    return join(*free), join(*(part for part in parts if depends(part, x)))


def weighted_terms(expr: Expr, x: Symbol) -> tuple[Expr, list[tuple[Expr, Expr]]]:
    """The terms that are free of `x`, and each other term as its constant factor and the rest."""
    constant, rest = separate(expr, x, Add)
    return constant, [separate(term, x, Mul) for term in Add.make_args(rest)]


def without(product: Expr, part: Expr) -> Expr:
    """A product less some of its own factors. Dividing by a sum would set off SymPy's slow assumptions."""
    return multiplied(*(factor for factor in Mul.make_args(product) if factor not in Mul.make_args(part)))


@lru_cache(4 * CACHE_SIZE)
def size(expr: Basic) -> int:
    """How much there is to read: about the number of operations."""
    if expr.is_Rational:
        return (expr.q != 1) + (expr.p < 0)
    return max(len(expr.args) - 1, bool(expr.args)) + sum(map(size, expr.args))


@lru_cache(CACHE_SIZE)
def derivative(expr: Expr, x: Symbol) -> Expr:
    """By the sum, product and chain rules, with no simplification."""
    if not depends(expr, x):
        return S.Zero
    if expr.is_Symbol:
        return S.One
    parts = expr.args
    if expr.is_Add:
        return added(*(derivative(term, x) for term in parts))
    if expr.is_Mul:
        moving = (i for i, factor in enumerate(parts) if depends(factor, x))
        return added(*(multiplied(*parts[:i], derivative(parts[i], x), *parts[i + 1 :]) for i in moving))
    if expr.is_Pow:
        base, power = parts
        by_base = (
            multiplied(power, raised(base, added(power, S.NegativeOne)), derivative(base, x))
            if depends(base, x)
            else S.Zero
        )
        return by_base + expr * log(base) * derivative(power, x) if depends(power, x) else by_base
    if isinstance(expr, exp):
        return multiplied(expr, derivative(parts[0], x))
    if isinstance(expr, factorial):  # SymPy's derivative holds gamma, which would not cancel against the factorial
        return multiplied(expr, polygamma(0, parts[0] + 1), derivative(parts[0], x))
    if isinstance(expr, betainc) and any(depends(shape, x) for shape in parts[:2]):
        raise Unsupported(f"cannot differentiate {brief(expr)} in its shape")
    if isinstance(expr, Function) and not isinstance(expr, Piecewise) and all(isinstance(p, Expr) for p in parts):
        slopes = ((expr.fdiff(i + 1), derivative(part, x)) for i, part in enumerate(parts) if depends(part, x))
        return added(*(multiplied(*pair) for pair in slopes))
    return expr.diff(x)
