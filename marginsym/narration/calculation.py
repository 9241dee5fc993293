"""The lines between a sum of integrals or series and its value, from what the computation recorded of each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sympy import (
    Add,
    Dummy,
    Expr,
    Integral,
    Mul,
    Pow,
    S,
    Sum,
    Symbol,
    acosh,
    asin,
    asinh,
    atan,
    cos,
    cosh,
    erf,
    erfc,
    exp,
    factorial,
    gamma,
    log,
    lowergamma,
    powsimp,
    sin,
    sqrt,
    tanh,
    uppergamma,
)

from marginsym.exact.algebra.factoring import coefficients, factored, linear
from marginsym.exact.algebra.rewrite import by_definitions
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, derivative, has_parameters, separate, size, substitute, symbols_of
from marginsym.exact.forms.hyperbolic import hyperbolic_form
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import is_infinite, known_sign
from marginsym.probability.distribution import Summand
from marginsym.probability.margin_law import has_a_value
from marginsym.steps import Maths, Step, joined, maths, step
from marginsym.steps.letters import Phi
from marginsym.steps.phrases import added, times, weighted

# Past these sizes and counts a reader skips the line, and so it is left out.
LONGEST_LINE, _LONGEST_VALUE, _MOST_TERMS_OF_A_SUM = 70, 40, 8
# The values of the terms make a line of their own only if adding them up shortens them by this factor.
_WORTH_ADDING_UP = 0.8
_LARGEST_DENOMINATOR = 10**6
# A sum is not split into more geometric series than this.
_MOST_SERIES = 3


class Addend(NamedTuple):
    """A summand, and the factor of its formula that stands before its integral or sum sign."""

    summand: Summand
    scale: Expr = S.One
    # Of a sum that was added up point by point, without the scale.
    terms: tuple[Expr, ...] = ()


def evaluation(addends: Sequence[Addend], total: Expr) -> list[Maths | None]:
    """Two sides for a chain: with antiderivatives and the terms of sums, and with the value of each addend."""
    values = [addend.summand.value for addend in addends]
    known = [value for value in values if value is not None]
    if len(known) < len(values) or total.has(Integral, Sum) or total.is_infinite:
        return []
    opened = [_opened(addend) for addend in addends]
    shown = [own for own in opened if own]
    is_whole = all(own or _needs_no_antiderivative(summand) for own, (summand, *_) in zip(opened, addends, strict=True))
    line = None
    are_lengths = all(not depends(s.formula, s.limits[0][0]) for s, *_ in addends if s.limits and not s.is_sum)
    says_more = not are_lengths or any(own for own, (s, *_) in zip(opened, addends, strict=True) if s.is_sum)
    if shown and says_more and is_whole and sum(own.length for own in shown) <= LONGEST_LINE:
        line = joined(" + ", [own.formula if own else tidy(value) for own, value in zip(opened, known, strict=True)])
    return [line, _each_value(known, total) if addends[1:] else line and _at_its_ends(addends[0].summand, total)]


def preparation(summands: Sequence[Summand]) -> list[Step]:
    """The identities by which the integrands are brought to a form that a table of integrals has."""
    found = dict(pair for own in summands if len(own.limits) == 1 and not own.is_sum for pair in _double_angles(own))
    rows = [maths("{old} = {new}", old=old, new=new) for old, new in found.items()]
    told = [step("To integrate, we use the double angle: {rows}.", rows=rows)] if rows else []
    squares = dict(pair for own in summands for pair in _completed_squares(own))
    if rows := [maths("{old} = {new}", old=old, new=new) for old, new in squares.items()]:
        told.append(step("To integrate, we complete the square under the root: {rows}.", rows=rows))
    return [*told, *_geometric_series(summands)]


def _completed_squares(summand: Summand) -> Iterator[tuple[Expr, object]]:
    """For the root of a quadratic that is not centred, if the antiderivative needs an arc or a logarithm for it."""
    if summand.is_sum or len(summand.limits) != 1 or (found := summand.antiderivative) is None:
        return
    x = summand.limits[0][0]
    arcs = _with_centred_arcs(found, summand).atoms(asin, asinh, acosh)
    if not (found.has(log) or any(linear(arc.args[0], x) for arc in arcs)):
        return
    for root in sorted(tidy(summand.formula).atoms(Pow), key=str):
        terms = coefficients(root.base, x) if root.exp.is_Rational and root.exp.q == 2 else None
        if terms is None or len(terms) != 3 or 0 in terms[1:] or not all(own.is_Rational for own in terms):
            continue
        content, quadratic = expand(root.base).primitive()
        c, b, a = (own / content for own in terms)
        square = maths("({line})²", line=x + b / (2 * a))
        yield quadratic, weighted([(a, square)], c - b**2 / (4 * a))


def _with_centred_arcs(antiderivative: Expr, summand: Summand) -> Expr:
    """Up to a constant, with arcsin(2u − 1)/2 for arcsin √u, as completing the square gives it.

    An arc that stays in the value keeps its form.
    """
    x, u = summand.limits[0][0], Dummy()
    if summand.value is None or summand.value.has(asin):
        return antiderivative
    for arc in antiderivative.atoms(asin):
        is_a_term = derivative(antiderivative.xreplace({arc: u}), u).is_number
        factors = Mul.make_args(arc.args[0])
        is_a_root = all(own > 0 if own.is_Rational else own.as_base_exp()[1] is S.Half for own in factors)
        if is_a_term and is_a_root and linear(square := expand(arc.args[0] ** 2), x):
            antiderivative = antiderivative.xreplace({arc: asin(2 * square - 1, evaluate=False) / 2})
    return antiderivative


def _geometric_series(summands: Sequence[Summand]) -> Iterator[Step]:
    """The rule by which `_series` adds up such a tail, and the ratio of each."""
    tails = [(f, *limits[0]) for f, limits, is_sum, *_ in summands if is_sum and len(limits) == 1]
    parts = [_geometric_parts(f, x) for f, x, low, high in tails if high is S.Infinity and not low.is_infinite]
    if ratios := [maths("{ratio}", ratio=ratio) for own in parts for _, ratio in own]:
        verb = "splits into" if any(own[1:] for own in parts) else "holds"
        which = "geometric series with the ratios" if ratios[1:] else "a geometric series with the ratio"
        rule = "Such a series adds up to its first term, divided by $1$ minus its ratio."
        yield step(f"The sum below {verb} {which} {{ratios}}. {rule}", ratios=ratios)


def _geometric_parts(term: Expr, x: Symbol) -> list[tuple[Expr, Expr]]:
    """The term of a series as a few geometric ones, each with its ratio. Empty if it is no such sum."""
    if term.has(factorial(x)):
        return []
    if not depends(ratio := ratio_of_terms(term, x), x):
        return [(term, ratio)]
    parts = (
        [(own, ratio_of_terms(own, x)) for own in Add.make_args(expand(term))] if size(term) <= _LONGEST_VALUE else []
    )
    converge = all(ratio.is_Rational and abs(ratio) < 1 for _, ratio in parts)
    return sorted(parts, key=lambda part: -part[1]) if converge and len(parts) <= _MOST_SERIES else []


def by_double_angles(f: Expr) -> Expr:
    """cos 2x for 2 cos² x − 1."""
    ways = {sin: -1, cos: 1}
    return expand(f.xreplace({own**2: (1 + ways[own.func] * cos(2 * own.args[0])) / 2 for own in f.atoms(sin, cos)}))


def _double_angles(summand: Summand) -> Iterator[tuple[Expr, Maths]]:
    """For the square of a wave that stands beside no other wave, where a substitution would be shorter."""
    f, x = summand.formula, summand.limits[0][0]
    waves = [own for own in f.atoms(sin, cos) if depends(own, x)]
    if len(waves) == 1 and f.has(waves[0] ** 2) and f.xreplace({waves[0]: (u := Dummy())}).is_polynomial(u):
        way = "−" if isinstance(waves[0], sin) else "+"
        yield waves[0] ** 2, maths(f"(1 {way} {{wave}})/2", wave=cos(2 * waves[0].args[0]))
        if f.has(waves[0] ** 4):
            twice, fourfold = (cos(n * waves[0].args[0]) for n in (2, 4))
            yield waves[0] ** 4, maths(f"(3 {way} 4{{twice}} + {{fourfold}})/8", twice=twice, fourfold=fourfold)


def _needs_no_antiderivative(summand: Summand) -> bool:
    return summand.is_sum or not summand.limits or not depends(summand.formula, summand.limits[0][0])


def _each_value(values: list[Expr], total: Expr) -> Maths | None:
    sizes = [size(value) + 1 for value in values]
    if len(values) == 1 or max(sizes) > _LONGEST_VALUE or size(total) >= _WORTH_ADDING_UP * sum(sizes):
        return None
    if (symbols_of(total) and sum(sizes) > _LONGEST_VALUE) or not are_legible(values):
        return None
    if 0 < total.count(erf) >= sum(value.count(erf) for value in values):  # only constants are joined, unseen in Φ
        return None
    values = [*map(tidy, values)]
    return added(values if total.has(erfc) else (by_definitions(value, (erfc,)) for value in values))


def are_legible(numbers: Sequence[Expr]) -> bool:
    return all(number.q <= _LARGEST_DENOMINATOR for number in numbers if number.is_Rational)


class _Opened(NamedTuple):
    formula: object
    length: int


def _opened(addend: Addend) -> _Opened | None:
    summand, scale, terms = addend
    if 1 < len(terms) <= _MOST_TERMS_OF_A_SUM and all(term.is_Rational for term in terms):
        return _Opened(times(scale, added(terms)), _MOST_TERMS_OF_A_SUM if are_legible(terms) else LONGEST_LINE + 1)
    if len(summand.limits) != 1 or summand.value is None:
        return None
    x, low, high = summand.limits[0]
    if summand.is_sum:
        return _series(scale, summand.formula / scale, x, low, high, summand.value / scale)
    if (found := summand.antiderivative) is None:
        return None
    if not depends(height := tidy(summand.formula / scale), x):
        return _Opened(height_times_length([scale, height], low, high), size(height))
    if found.has(erf, erfc, lowergamma, uppergamma) and (whole := _by_gamma(height, x, low, high)) is not None:
        return _Opened(times(scale, whole), size(height))
    found = _by_cosh(summand.formula, x) or _with_centred_arcs(found, summand)
    shown = readable(_without(scale, found), x)
    # Exponentials are integrated term by term, and the printer would join them to a cosh.
    apart = added(shown.args) if shown.is_Add and hyperbolic_form(shown) != shown else shown
    return _Opened(times(scale, between_limits(apart, low, high)), size(shown))


def height_times_length(factors: Sequence[Expr], low: Expr, high: Expr) -> Maths:
    """The integral of a constant, which is the product of the factors."""
    ends = maths("{high} − ({low})", high=high, low=low) if low.is_Add else added([high, -low])
    length = high if low is S.Zero else maths("({ends})", ends=ends)
    return joined("·", [*(own for own in factors if own is not S.One), length])


def _by_gamma(integrand: Expr, x: Symbol, low: Expr, high: Expr) -> object:
    """Euler's integral, of a power of x times a falling exponential."""
    line = linear(expand(x * derivative(integrand, x) / integrand), x) if (low, high) == (0, S.Infinity) else None
    if line is None or not all(own.is_Rational for own in line):
        return None
    order, rate = line[0] + 1, -line[1]
    constant = tidy(substitute(integrand, x, S.One) * exp(rate) / rate**order)
    return times(constant, maths("{value}", value=gamma(order, evaluate=False)))


def _by_cosh(integrand: Expr, x: Symbol) -> Expr | None:
    """The antiderivative of what the printer writes as a multiple of tanh, where the engine's is in exponentials."""
    constant, call = separate(hyperbolic_form(tidy(integrand)), x, Mul)
    if not isinstance(call, tanh) or (line := linear(call.args[0], x)) is None:
        return None
    return constant * log(cosh(*call.args)) / line[1]


def _at_its_ends(summand: Summand, total: Expr) -> Maths | None:
    """The value as the antiderivative gives it, if the logarithms and arcs of the total are others."""
    if summand.is_sum or (found := summand.antiderivative) is None:
        return None
    x, low, high = summand.limits[0]
    found = readable(_by_cosh(summand.formula, x) or found, x)
    # With parameters, a value at an end may take a case that the answer does not have.
    if found.has(Phi) or has_parameters(found, x, low, high):
        return None
    if not all(not is_infinite(end) and has_a_value(found, x, end) for end in (low, high)):
        return None
    value = substitute(found, x, high) - substitute(found, x, low)
    is_new = any(not call.args[0].is_Rational for call in value.atoms(log, atan) - total.atoms(log, atan))
    return maths("{value}", value=value) if is_new and size(value) <= _LONGEST_VALUE else None


def _without(scale: Expr, antiderivative: Expr) -> Expr:
    """Divided by a constant, which may be one of its factors in another form."""
    quotient = antiderivative / scale
    outer = [
        factor for factor in Mul.make_args(quotient) if symbols_of(factor) and symbols_of(factor) <= symbols_of(scale)
    ]
    return quotient if len(outer) < 2 else quotient / Mul(*outer) * min(Mul(*outer), factored(Mul(*outer)), key=size)


def between_limits(antiderivative: Expr | Maths, low: Expr, high: Expr) -> Maths:
    return maths("[{F}]_{low}^{high}", F=antiderivative, low=low, high=high)


def readable(antiderivative: Expr, x: Symbol) -> Expr:
    """Up to a constant, and with each error function as the normal distribution function that it stands for."""
    if (powers := _in_powers_of_phi(antiderivative, x)) is not None:
        return powers
    constant, rest = separate(_with_plain_roots(antiderivative), x, Mul)
    terms = [constant * term for term in Add.make_args(separate(rest, x, Add)[1])]
    shifts = [_shift_to_phi(term, x) for term in terms]
    whole = Add(*terms, *shifts)
    whole = whole if any(shifts) else min(whole, constant * separate(rest, x, Add)[1], key=size)
    if whole.is_Mul and whole.is_polynomial(x) and sum(depends(factor, x) for factor in whole.args) > 1:
        # A polynomial is integrated term by term.
        return whole if size(terms_apart := expand(whole)) > 2 * size(whole) else terms_apart
    if whole.has(exp):
        return powsimp(tidy(whole) if whole.is_Mul else whole, combine="exp")
    return whole


def _with_plain_roots(formula: Expr) -> Expr:
    """√(1 − x²)/2, as a table of integrals has it, for √((1/2 − x/2)(1/2 + x/2))."""
    roots = {}
    for root in formula.atoms(Pow):
        if root.exp.is_Rational and root.exp.q == 2 and root.base.is_Mul and root.base.is_polynomial():
            content, base = expand(root.base).primitive()
            if size(base) < size(root.base):
                roots[root] = content**root.exp * base**root.exp
    return formula.xreplace(roots)


def _in_powers_of_phi(antiderivative: Expr, x: Symbol) -> Expr | None:
    """A polynomial in one error function as one in Φ, as the substitution of Φ for the variable would give."""
    calls, u = antiderivative.atoms(erf), Dummy()
    if len(calls) != 1:
        return None
    [call] = calls
    polynomial = antiderivative.xreplace({call: 2 * u - 1})
    terms = None if depends(polynomial, x) else coefficients(polynomial, u)
    if terms is None or len(terms) < 3:
        return None
    return Add(*(term * Phi(tidy(sqrt(2) * call.args[0])) ** power for power, term in enumerate(terms) if power))


def _shift_to_phi(term: Expr, x: Symbol) -> Expr:
    """What to add to c erf(u) or c erfc(u), so that it is 0 far to the left."""
    constant, call = separate(term, x, Mul)
    # Without the root of 2 that a normal density brings, the printer keeps the error function.
    if not isinstance(call, erf | erfc) or size(tidy(sqrt(2) * call.args[0])) > size(call.args[0]):
        return S.Zero
    way = known_sign(derivative(call.args[0], x)) or 1
    return way * constant if isinstance(call, erf) else -(1 + way) * constant


def ratio_of_terms(term: Expr, x: Symbol) -> Expr:
    """That of each term of a series to the one before."""
    return tidy(factored(powsimp(substitute(term, x, x + 1) / term)))


def _series(scale: Expr, term: Expr, x: Symbol, low: Expr, high: Expr, value: Expr) -> _Opened | None:
    """A short sum term by term, a geometric one by its formula, and a tail like Poisson's by its complement."""
    if high is not S.Infinity:
        found = _term_by_term(term, x, low, high)
        return None if found is None else _Opened(times(scale, found), _MOST_TERMS_OF_A_SUM)
    if low.is_infinite:
        return None
    if not term.has(factorial(x)):
        parts = [(tidy(substitute(own, x, low)), ratio) for own, ratio in _geometric_parts(term, x)]
        ways = [S.NegativeOne if parts[1:] and first.could_extract_minus_sign() else S.One for first, _ in parts]
        sums = weighted(
            (way, maths("({first})/(1 − {ratio})", first=way * first, ratio=ratio))
            for way, (first, ratio) in zip(ways, parts, strict=True)
        )
        return _Opened(times(scale, sums), sum(size(first) for first, _ in parts)) if parts else None
    if (head := _term_by_term(term, x, S.Zero, low - 1)) is None:
        return None
    whole = tidy(value + Add(*(substitute(term, x, S(k)) for k in range(low))))
    if size(whole) > 1:
        return None
    return _Opened(times(scale, maths("{whole} − {head}", whole=whole, head=head)), _MOST_TERMS_OF_A_SUM)


def _term_by_term(term: Expr, x: Symbol, low: Expr, high: Expr) -> Maths | None:
    """With a common factor such as exp(-2) before the bracket."""
    if not (low.is_Integer and high.is_Integer and 0 <= high - low < _MOST_TERMS_OF_A_SUM):
        return None
    constant = separate(term, x, Mul)[0]
    common = constant if constant.has(exp) else S.One
    terms = [substitute(term / common, x, S(k)) for k in range(low, high + 1)]
    if not all(own.is_finite or own.free_symbols for own in terms):
        return None
    return maths("{sum}", sum=tidy(common * terms[0]) if low == high else times(common, added(map(tidy, terms))))
