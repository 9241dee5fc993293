"""Probabilities and means that depend on normal features only through one quadratic polynomial, in any dimension."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sympy import (
    Add,
    Basic,
    Dummy,
    Expr,
    I,
    Mul,
    Pow,
    S,
    Symbol,
    Tuple,
    apart,
    cos,
    cosh,
    fraction,
    log,
    oo,
    pi,
    sin,
    sqrt,
)

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import factored, factors, linear
from marginsym.exact.algebra.rewrite import transformed
from marginsym.exact.calculus import depends, derivative, involves, separate, substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals.quadratic_forms.form import NormalQuadratic, analytic_ranges, mean_of, squares, tilted
from marginsym.exact.integrals.quadratic_forms.law import QuadraticCDF, characteristic_function
from marginsym.exact.integrals.unevaluated import unevaluated_integral
from marginsym.exact.signs.sign import ascending, compare, sign
from marginsym.exact.solving.pieces import Piece, coalesced, pieces
from marginsym.probability.distribution import Mean
from marginsym.probability.space.algebra.exponentials import split_exponential
from marginsym.probability.space.algebra.formulas import fresh_symbol
from marginsym.probability.space.algebra.statistic import statistic_of
from marginsym.probability.space.classes import likelihoods
from marginsym.probability.space.joint import Source
from marginsym.probability.space.normal_forms import normal_quadratic
from marginsym.probability.space.posed import PosedSpace
from marginsym.steps import Block, step

# The odds of the second class, eta/(1 - eta).
ODDS = Dummy("w", positive=True)
_S = Dummy("s")


def range_ends(form: NormalQuadratic) -> list[Expr]:
    """The ends of its range, and its vertex between them. With parameters the whole line, which spares many cases."""
    if form.parameters:
        return [-oo, oo]
    squares(form)  # It refuses now what `N` would refuse later.
    return ascending(end for span in analytic_ranges(form) for end in span)


def mass_between(form: NormalQuadratic, low: Expr, high: Expr) -> Expr:
    """P(low < form < high)."""
    least, *_, most = range_ends(form)

    def below(level: Expr) -> Expr:
        if compare(level, least) <= 0:
            return S.Zero
        return S.One if compare(level, most) >= 0 else QuadraticCDF(*form, level)

    return below(high) - below(low)


def mean_of_a_step_function(
    layers: Sequence[Basic], integrand: Callable[..., Expr], source: Source, posed: PosedSpace
) -> Mean:
    """The mean under a source of `integrand`, which is given the formula or truth value of each layer."""
    statistic = statistic_of(Tuple(*layers), posed.features, z := posed.fresh()[0])
    if statistic is None or (form := normal_quadratic(statistic.inner, source.blocks)) is None:
        raise Unsupported(f"{brief(Tuple(*layers))} is no function of one quadratic form of normal features")
    least, *_, most = range_ends(form)
    parts: list[tuple[Expr, Expr, tuple[Basic, ...]]] = [(least, most, ())]
    for layer in statistic.outer.args:
        parts = [(a, b, (*known, value)) for *ends, known in parts for a, b, value in pieces(layer, z, *ends)]
    levels = coalesced([Piece(a, b, integrand(*values)) for a, b, values in parts])
    if any(depends(value, z) for _, _, value in levels):
        raise Unsupported(f"the mean is not that of a step function of {brief(statistic.inner)}")
    total = Add(*(value * mass_between(form, a, b) for a, b, value in levels))
    return Mean(tidy(total), steps=(only_the_form_matters(z, statistic.inner),))


def only_the_form_matters(z: Symbol, inner: Expr) -> Block:
    return step(
        "Only ${z} = {inner}$ matters here. As a quadratic form of normal features it is a weighted sum of noncentral "
        "chi-squared variables and a normal one, and inverting its characteristic function gives its law.",
        z=z,
        inner=inner,
    )


class _LogOdds(NamedTuple):
    """The odds are `scale`·exp(`form`). The form is taken in the first class, which has the probability `prior`."""

    form: NormalQuadratic
    scale: Expr
    prior: Expr

    def weighted(self, power: Expr) -> tuple[Expr, NormalQuadratic]:
        """The integral of w₀^(1 - power)·w₁^power over the features, and the form under that weight."""
        if sign(power) < 0 or compare(power, S.One) > 0:
            raise Unsupported(f"cannot tell whether the odds to the power {brief(power)} have a mean")
        mass, form = tilted(self.form, power)
        return tidy(self.prior * self.scale**power * mass), form


def mean_in_the_odds(f: Expr, posed: PosedSpace) -> Mean:
    """The mean of a formula in ODDS, for two normal classes: a closed form, and at most one integral.

    With the class weights w₀ and w₁, it is the integral of w₀·(1 + ODDS)·f. That must be a sum of powers of the odds,
    partial fractions and logarithms. Each of the last two is √ODDS times a Fourier integral in the log odds, as in
    w/(1 + w) = √w ∫ cos(u·log w)/cosh(πu) du over u > 0. So it needs their characteristic function under √(w₀w₁).
    """
    odds, u = _log_odds(posed), fresh_symbol("u", set(map(Symbol, posed.taken)))
    closed, waves = [], dict[Expr, Expr]()
    for scale, power, factor in _terms((1 + ODDS) * f):
        constant, slope, rate, kernel = _in_waves(factor, power, _S)
        if constant or slope:
            mass, form = odds.weighted(power)
            closed.append(scale * mass * (constant + slope * (log(odds.scale) + mean_of(form))))
        if kernel:
            waves[rate] = waves.get(rate, S.Zero) + scale * kernel
    if not waves:
        return Mean(tidy(Add(*closed)), steps=(_told(odds, ()),))
    mass, form = odds.weighted(S.Half)
    (modulus, angle), wave = characteristic_function(form, u), S.Zero
    for rate, kernel in waves.items():
        real, imaginary = _real_and_imaginary(kernel, u)
        phase = angle + u * tidy(log(rate * odds.scale))
        wave += sqrt(rate) * (real * cos(phase, evaluate=False) - imaginary * sin(phase, evaluate=False))
    integral = unevaluated_integral(modulus * wave / cosh(pi * u), u, S.Zero, oo)
    return Mean(tidy(Add(*closed)) + mass * integral, steps=(_told(odds, (u,)),))


def _log_odds(posed: PosedSpace) -> _LogOdds:
    if [source.label for source in posed.sources] == [0, 1]:
        zero, one = likelihoods(posed.sources)
        scale, exponent = split_exponential(one / zero)
        forms = [normal_quadratic(exponent, source.blocks) for source in posed.sources]
        if forms[0] and forms[1] and not involves(scale, posed.features):
            return _LogOdds(forms[0], scale, posed.sources[0].weight)
    raise Unsupported("the log odds are no quadratic form of normal features")


def _told(odds: _LogOdds, variable: tuple[Symbol, ...]) -> Block:
    how = "A Gaussian integral gives the mean of each power of the odds."
    if variable:
        how = (
            "Their characteristic function under the geometric mean of the two class densities, a normal weight, is "
            "a Gaussian integral, and Parseval's identity turns the mean into one integral of it."
        )
    return step(
        f"The log odds ${{odds}}$ are quadratic in normal features. {how}",
        odds=odds.form.polynomial + tidy(log(odds.scale)),
    )


def _terms(h: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
    """A formula as terms scale·ODDS^power·factor, with partial fractions and logarithms of linear functions."""
    h = transformed(h, _factor_by_factor)
    names = {node: Dummy() for node in h.atoms(log) if depends(node, ODDS)}
    named = h.xreplace(names)
    multiples = [(named.xreplace(dict.fromkeys(names.values(), S.Zero)), S.One)]
    for multiple, logarithm in multiples + [(derivative(named, name), node) for node, name in names.items()]:
        if involves(multiple, names.values()):
            raise Unsupported(f"{brief(h)} holds a product of logarithms")
        multiple = factored(multiple) if multiple.is_rational_function(ODDS) else multiple.factor()
        for term in Add.make_args(apart(multiple, ODDS) if multiple.is_rational_function(ODDS) else multiple):
            scale, rest = separate(term, ODDS, Mul)
            power = Add(*(part.as_base_exp()[1] for part in Mul.make_args(rest) if part.as_base_exp()[0] == ODDS))
            if scale is not S.Zero:
                yield scale, power, rest / ODDS**power * logarithm


def _factor_by_factor(node: Expr) -> Expr:
    """A logarithm or a root of a product of positive linear functions of the odds, taken of each."""
    if not (depends(node, ODDS) and (isinstance(node, log) or (node.is_Pow and not node.exp.is_Integer))):
        return node
    constant, parts = factors(node.args[0])
    bases = []
    for part, count in parts:
        first, slope = linear(part, ODDS) or (part, S.Zero)
        if depends(first, ODDS) or (slope and sign(first) * sign(slope) < 0):
            return node
        lead = first if sign(first) else slope
        constant *= lead**count
        bases.append((first / lead + slope / lead * ODDS, count))
    if isinstance(node, log):
        return log(constant) + Add(*(count * log(base) for base, count in bases))
    return constant**node.exp * Mul(*(base ** (count * node.exp) for base, count in bases))


def _in_waves(factor: Expr, power: Expr, s: Expr) -> tuple[Expr, Expr, Expr, Expr]:
    """(a, b, r, K) with w^power·factor = w^power·(a + b·log w) + ∫ Re[K·(r·w)^s]/cosh(πu) du, for s = 1/2 + iu."""
    if factor in (S.One, log(ODDS)):
        return S(int(factor is S.One)), S(int(factor is not S.One)), S.One, S.Zero
    line = linear(factor.args[0], ODDS) if isinstance(factor, log | Pow) else None
    if line is not None and sign(line[0]) * sign(line[1]) > 0:
        first, rate = line[0], line[1] / line[0]
        if isinstance(factor, log) and power == 0:
            return log(first), S.Zero, rate, 1 / s
        if isinstance(factor, log) and power == 1:
            return log(line[1]), S.One, rate, 1 / (rate * (1 - s))
        if factor.is_Pow and factor.exp.is_Integer and factor.exp < 0 and power == 0:
            # With v = 1/(1 + w), the next power is v^j + w·(v^j)′/j.
            height = first**factor.exp
            return height, S.Zero, rate, -height * Mul(*(1 + s / j for j in range(1, -factor.exp)))
    raise Unsupported(f"cannot write {brief(factor)} as a Fourier integral in the log odds")


def _real_and_imaginary(kernel: Expr, u: Symbol) -> Iterator[Expr]:
    """Of a rational function of _S with real coefficients, at 1/2 + iu."""
    real = Dummy(real=True)
    (a, b), (c, d) = (
        side.xreplace({_S: S.Half + I * real}).expand().as_real_imag() for side in fraction(factored(kernel))
    )
    return (factored(substitute(top / (c**2 + d**2), real, u)) for top in (a * c + b * d, b * c - a * d))
