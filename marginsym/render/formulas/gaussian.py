"""Error functions rewritten with Φ, where they came from a normal law."""

from __future__ import annotations

from functools import lru_cache
from itertools import combinations

from sympy import Add, Basic, Expr, Max, Min, Mul, Pow, S, erf, erfc, erfcinv, erfinv, fraction, sqrt

from marginsym.exact.calculus import CACHE_SIZE
from marginsym.render.formulas.ordering import is_negated, sort_key
from marginsym.steps.letters import Phi, PhiInverse

# Up to this many, every choice of Φ(u) or Φ(−u) is tried.
_MOST_CALLS = 4


def with_phi(value: Expr, normal: bool = False) -> Expr:
    """The same value in terms of Φ and Φ⁻¹, if it has factors √2 and that brings no more of them.

    Where a law is known to be `normal`, a probability is in Φ whatever its arguments are.
    """
    if not _has_error_function(value):
        return value
    rewritten = _rewritten(value)
    if normal:
        return rewritten
    before = _root_twos(value)
    return rewritten if before and _root_twos(rewritten) <= before else value


@lru_cache(CACHE_SIZE)
def _has_error_function(value: Basic) -> bool:
    return isinstance(value, erf | erfc | erfinv | erfcinv) or any(map(_has_error_function, value.args))


def _root_twos(value: Expr) -> int:
    """How many error functions have √2 in their argument, and how many inverses have it as a factor."""
    count = 0
    if isinstance(value, erf | erfc | Phi):
        count = sum(map(_has_root_two, Add.make_args(_spread(value.args[0]))))
    elif value.is_Mul and any(isinstance(factor, erfinv | erfcinv | PhiInverse) for factor in value.args):
        count = _has_root_two(value)
    return count + sum(map(_root_twos, value.args))


def _has_root_two(term: Expr) -> bool:
    roots = [factor.base for factor in Mul.make_args(term) if isinstance(factor, Pow) and factor.exp == S.Half]
    return any(base.is_Integer and base.is_even for base in roots)


@lru_cache(CACHE_SIZE)
def _rewritten(value: Expr) -> Expr:
    # A root or an integral may be evaluated when it is rebuilt, and Φ has no value. Its parts are printed on their own.
    # So are the sides of a relation, which must first be compared with those of others.
    if not _has_error_function(value) or hasattr(value, "bound_symbols") or value.is_Relational:
        return value
    parts = [_rewritten(part) for part in value.args]
    if isinstance(value, erf | erfc):
        argument = _scaled(parts[0])
        return _shortest(2 * Phi(argument) - 1) if isinstance(value, erf) else 2 * Phi(_scaled(-parts[0]))
    if isinstance(value, erfinv | erfcinv):
        level = (1 + parts[0]) / 2 if isinstance(value, erfinv) else 1 - parts[0] / 2
        halved = isinstance(value, erfinv) and parts[0].is_Symbol
        return PhiInverse(Mul(S.Half, 1 + parts[0], evaluate=False) if halved else level) / sqrt(2)
    if value.is_Piecewise or isinstance(value, Min | Max):
        return value.func(*parts, evaluate=False)
    rebuilt = value.func(*parts)
    return _shortest(rebuilt) if value.is_Add or value.is_Mul else rebuilt


def _scaled(argument: Expr) -> Expr:
    return _standard(Add(*(sqrt(2) * term for term in Add.make_args(argument))))


@lru_cache(CACHE_SIZE)
def _standard(argument: Expr) -> Expr:
    """One form for an argument, so that equal ones meet: a sum of terms, over any denominator that they share."""
    terms = [term for part in Add.make_args(argument) for term in Add.make_args(_spread(part))]
    tops, bottoms = zip(*map(fraction, terms), strict=True)
    if len(set(bottoms)) == 1:
        return Add(*tops) / bottoms[0]
    above: dict[Expr, Expr] = {}
    for term, top, bottom in zip(terms, tops, bottoms, strict=True):
        key, part = (bottom, top) if bottom.free_symbols else (S.One, term)
        above[key] = above.get(key, S.Zero) + part
    return Add(*(top / bottom for bottom, top in above.items()))


def _spread(value: Expr) -> Expr:
    """A product with one sum among its factors, multiplied out."""
    sums = [factor for factor in Mul.make_args(value) if factor.is_Add]
    return Add(*(value / sums[0] * term for term in sums[0].args)) if len(sums) == 1 else value


def _shortest(value: Expr) -> Expr:
    """The shortest form that multiplying out and Φ(u) = 1 − Φ(−u) give."""
    spread = _multiplied_out(value)
    calls = sorted((call for call in value.atoms(Phi) if not call.args[0].has(Phi)), key=sort_key)
    sizes = range(1, len(calls) + 1) if len(calls) <= _MOST_CALLS else ()
    forms = [value, spread]
    mirrored = {call: 1 - Phi(_standard(-call.args[0])) for call in calls}
    for flipped in dict.fromkeys([*(chosen for size in sizes for chosen in combinations(calls, size)), tuple(calls)]):
        change = {call: mirrored[call] for call in flipped}
        forms += [value.xreplace(change), _multiplied_out(spread.xreplace(change))]
    return min(forms, key=_length)


def _multiplied_out(value: Expr) -> Expr:
    """The sum with one term for each Φ."""
    weights: dict[Expr, Expr] = {}
    for term in Add.make_args(value):
        weight, rest = _weight_and_rest(term)
        for part in Add.make_args(rest):
            inner, call = _weight_and_rest(part)
            weights[call] = weights.get(call, S.Zero) + _spread(weight * inner)
    return Add(*(weight * call for call, weight in weights.items()))


@lru_cache(CACHE_SIZE)
def _weight_and_rest(term: Expr) -> tuple[Expr, Expr]:
    return term.as_independent(Phi, as_Add=False)


@lru_cache(CACHE_SIZE)
def _length(value: Expr) -> float:
    """Roughly the number of signs in print."""
    if value.is_Rational:
        return 1 + (value.q != 1) + 0.25 * is_negated(value)
    if value.is_Mul:
        return sum(0.25 if factor == -1 else _length(factor) for factor in value.args)
    return 1 + sum(map(_length, value.args))
