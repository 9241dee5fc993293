"""The iterated integrals of a derivation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from sympy import Add, Expr, Integral, Mul, S, Symbol, erf, erfc, exp, oo

from marginsym.exact.algebra.factoring import coefficients, linear
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, involves, separate, size, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import antiderivative
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import is_infinite, known_sign, sign
from marginsym.exact.solving.pieces import is_entire
from marginsym.probability.attempts import open_integrals
from marginsym.probability.distribution import Mean, Summand
from marginsym.probability.space.algebra.exponentials import split_exponential
from marginsym.probability.space.algebra.formulas import at
from marginsym.probability.statistic import ETA, Loss
from marginsym.steps import Maths, Step, joined, maths, step
from marginsym.steps.phrases import added, chain, times

# More iterated integrals than this would fill the page.
_MOST_INTEGRALS = 6
# In operations. A reader skips a longer line of working.
_LONGEST_SIDE = 60


def worked_out(name: Maths, integration: Mean, names: Mapping[Symbol, Expr] | None = None) -> Maths:
    """The name, the iterated integrals if they are few, and their value."""
    return chain(name, *iterated(integration, names), at(integration.value, names or {}))


def with_eta_put_in(loss: Loss, eta: Expr) -> list[Step]:
    """A multiple of η(1 − η) in the features, which a reader would not know again under the integral."""
    paid, *others = {loss(side, label) for side in (0, 1) for label in (0, 1)}
    if others or not paid.is_polynomial(ETA) or not eta.is_Add or not eta.is_polynomial():
        return []
    scale, found = 4 * substitute(paid, ETA, S.Half), tidy(substitute(paid, ETA, eta))
    if not scale.is_Rational or not scale or expand(paid - scale * ETA * (1 - ETA)) != 0 or size(found) > _LONGEST_SIDE:
        return []
    factors = maths("η(1 − η)"), maths("({eta})(1 − ({eta}))", eta=eta)
    sides = joined(" = ", [*(times(scale, own) for own in factors), found])
    return [step("In terms of the features,", "{sides}.", sides=sides)]


def with_constants_inside(value: Expr) -> Expr:
    """A multiple of an integral of error functions as one integral, where the printer can cancel the 2 of each Φ."""

    def moved(term: Expr) -> Expr:
        own = [factor for factor in Mul.make_args(term) if isinstance(factor, Integral) and factor.has(erf, erfc)]
        if len(own) != 1:
            return term
        return Integral(term / own[0] * own[0].function, *own[0].limits)

    return Add(*map(moved, Add.make_args(value)))


def iterated(
    integration: Mean, names: Mapping[Symbol, Expr] | None = None, density: Maths | None = None
) -> list[object]:
    """The sides that lead to its value: the integrals if they are few, and then what each inner one leaves.

    If every integrand is one `density`, it may go by that name.
    """
    summands = [Summand(tidy(f), limits) for f, limits, *_ in integration.summands[: _MOST_INTEGRALS + 1]]
    still_open = open_integrals(integration.value)
    if len(summands) > _MOST_INTEGRALS or not any(len(limits) > still_open for _, limits, *_ in summands):
        return []
    if density is not None:
        return [joined(" + ", (_of_a_name(density, limits) for _, limits, *_ in summands))]
    sides: list[object] = []
    while True:
        sides.append(added(Integral(f, *limits).xreplace(names or {}) if limits else f for f, limits, *_ in summands))
        if all(len(limits) <= 1 for _, limits, *_ in summands):
            if still_open or names:
                return sides
            return [*sides, *_between_limits(summands), *_each_value(summands, integration.value)]
        inner = [found for own in summands if (found := _inner(own) if len(own.limits) > 1 else own) is not None]
        if len(inner) < len(summands) or sum(size(own.formula) for own in inner) > _LONGEST_SIDE:
            return sides
        summands = inner


def _of_a_name(integrand: Maths, limits: Sequence[tuple[Symbol, Expr, Expr]]) -> Maths:
    for x, low, high in limits:
        integrand = maths("∫_{low}^{high} {f} ⅆ{x}", low=low, high=high, f=integrand, x=x)
    return integrand


def _primitive(summand: Summand) -> Expr | None:
    """An antiderivative in the innermost variable, if the others are mere constants in finding it."""
    f, ((x, low, high), *outer), *_ = summand
    if (terms := coefficients(f, x)) is not None:
        return Add(*(term * x ** (power + 1) / (power + 1) for power, term in enumerate(terms)))
    rest, exponent = split_exponential(f)
    (constant, own), (shift, slope) = separate(rest, x, Mul), separate(exponent, x, Add)
    if involves(own := own * exp(slope), (y for y, _, _ in outer)) or not (is_entire(own) or not outer):
        return None
    found = antiderivative(own, x, *((-oo, oo) if outer else (low, high)))
    return None if found is None or found.has(erf, erfc) else constant * exp(shift) * found


def _shown_primitive(summand: Summand) -> Expr | None:
    """That of a power of a linear form is the next power."""
    x = summand.limits[0][0]
    constant, own = separate(summand.formula, x, Mul)
    base, power = own.as_base_exp()
    if base.is_Add and power.is_Integer and power > 1 and (line := linear(base, x)) and known_sign(line[1]):
        return tidy(constant / ((power + 1) * line[1])) * base ** (power + 1)
    return None if (found := _primitive(summand)) is None else tidy(found)


def _inner(summand: Summand) -> Summand | None:
    """With the innermost integral worked out."""
    (x, *ends), *outer = summand.limits
    if (found := _primitive(summand)) is None:
        return None
    constant, own = separate(found, x, Mul)
    if any(map(is_infinite, ends)) and involves(own, (y for y, _, _ in outer)):
        return None
    low, high = (limit(own, x, end, -sign(end)) if is_infinite(end) else substitute(own, x, end) for end in ends)
    return Summand(tidy(constant * (high - low)), tuple(outer))


def _each_value(summands: Sequence[Summand], total: Expr) -> list[object]:
    """The values of several integrals of polynomials, before they are added up."""
    values = []
    for own in summands:
        x, *ends = own.limits[0] if own.limits else (None,)
        is_plain = ends and symbols_of(own.formula) <= {x} and own.formula.is_polynomial(x)
        if not (is_plain and all(end.is_Rational for end in ends)) or (found := _inner(own)) is None:
            return []
        values.append(found.formula)
    return [added(values)] if values[1:] and total.is_Rational and Add(*values) == total else []


def _between_limits(summands: Sequence[Summand]) -> list[object]:
    """The antiderivatives of single integrals, between their limits, if they are all short."""
    if any(not limits or not depends(f, limits[0][0]) for f, limits, *_ in summands):
        return []
    found = [own for own in map(_shown_primitive, summands) if own is not None]
    if len(found) < len(summands) or sum(map(size, found)) > _LONGEST_SIDE:
        return []
    spans = (limits[0] for _, limits, *_ in summands)
    terms = (maths("[{F}]_{low}^{high}", F=own, low=a, high=b) for own, (_, a, b) in zip(found, spans, strict=True))
    return [joined(" + ", terms)]
