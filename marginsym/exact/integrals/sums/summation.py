"""Sums over integers: a closed form where there is one, and else the exact sum."""

from __future__ import annotations

from sympy import Add, Expr, Mul, S, Symbol, factorial, gamma

from marginsym.errors import Unsupported
from marginsym.exact.algebra.dense import dense
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.kinds import is_rational
from marginsym.exact.algebra.rewrite import transformed
from marginsym.exact.calculus import depends, separate, size, substitute, symbols_of
from marginsym.exact.forms.tidy import shortest
from marginsym.exact.integrals.exponential import exponential_term
from marginsym.exact.integrals.parts import exponents_of, summands, with_factored_base
from marginsym.exact.integrals.sums.counting import counting_sum, in_gammas
from marginsym.exact.integrals.sums.elementary import ADDED_UP, WRITTEN_OUT, geometric_sum, written_out
from marginsym.exact.integrals.sums.rational import over_all_integers, power_sum, rational_sum
from marginsym.exact.integrals.unevaluated import ExactSum
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.limits import activity

# Each term costs a search of its own, so a longer summand stays one sum.
_MAX_TERMS = 12


@activity("summing")
def summation(f: Expr, j: Symbol, low: Expr, high: Expr) -> Expr:
    """The sum over the integers from `low` to `high`, of an `f` that is smooth there. It must converge absolutely.

    A limit may be infinite, or an integer in terms of other symbols. Then `low <= high + 1` must hold, and for a
    binomial law each limit must lie in its support.

    >>> from sympy import S, Symbol, factorial, oo
    >>> j = Symbol("j")
    >>> summation(j/2**j, j, S(0), oo), summation(2**j/factorial(j), j, S(3), oo)
    (2, -5 + exp(2))
    """
    count = high - low + 1
    if count.is_Integer and count <= WRITTEN_OUT:
        return written_out(f, j, low, int(count))
    if is_infinite(low) and not is_infinite(high):
        return summation(substitute(f, j, -j), j, -high, -low)
    constant, f = separate(f, j, Mul)
    whole = ExactSum(f, (j, low, high))
    try:
        closed, left = _in_terms(f, j, low, high)
    except Unsupported:  # a sign that cannot be had, or an expansion that is too large: the sum is still exact
        closed, left = S.Zero, f
    if left == 0:
        found = constant * closed
        return shortest(found) if not symbols_of(found) else min(found, factored(found), key=size)
    scale, left = separate(_plainly(left, f), j, Mul)
    forms = [whole, closed + scale * ExactSum(left, (j, low, high))]
    if count.is_Integer and count <= ADDED_UP and len(Add.make_args(added := written_out(f, j, low, int(count)))) < 4:
        return constant * added
    return constant * min(forms, key=size)


def _plainly(terms: Expr, f: Expr) -> Expr:
    """Some terms of `f`, with their denominators factored and their factorials restored."""
    restored = {gamma(node.args[0] + 1): node for node in f.atoms(factorial)}
    return transformed(terms, with_factored_base).xreplace(restored)


def _in_terms(f: Expr, j: Symbol, low: Expr, high: Expr) -> tuple[Expr, Expr]:
    """The sum of the terms that have one in closed form, and the other terms."""
    plain = in_gammas(transformed(f, with_factored_base), j)
    if (found := _closed_form(plain, j, low, high)) is not None:
        return found, S.Zero
    terms = summands(plain, j)
    if len(terms) > _MAX_TERMS:
        return S.Zero, f
    sums = {term: _closed_form(term, j, low, high) for term in terms}
    return Add(*(s for s in sums.values() if s is not None)), Add(*(term for term, s in sums.items() if s is None))


def _closed_form(f: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    """For constant * ratio**j * rest. A sum that diverges has none."""
    constant, f = separate(f, j, Mul)
    if is_infinite(low):
        found = over_all_integers(f, j)
        return None if found is None else constant * found
    ratio, rest = S.One, S.One
    for factor in Mul.make_args(f):
        base, exponent = factor.as_base_exp()
        line = None if depends(base, j) else dense(exponent, j)
        if line is not None and len(line) == 2 and (line[1].is_integer or sign(base) > 0):
            constant, ratio = constant * base ** line[0], ratio * base ** line[1]
        else:
            rest *= factor
    method = counting_sum if any(isinstance(base, gamma) for base in exponents_of(rest)) else _without_gammas
    found = method(rest, ratio, j, low, high)
    return None if found is None else constant * found


def _without_gammas(f: Expr, ratio: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    """The sum of ratio**j * f, for a polynomial times waves, a rational function or a power."""
    term = exponential_term(f, j)
    if term is not None and term.power == 0 and term.growth == 1:
        return geometric_sum(term.poly, term.waves, ratio, j, low, high)
    return (rational_sum if is_rational(f, j) else power_sum)(f, ratio, j, low, high)
