"""What is given, and why it is a model."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from sympy import S

from marginsym import laws
from marginsym.errors import Unsupported
from marginsym.exact import build
from marginsym.exact.calculus import depends
from marginsym.exact.sign import ascending
from marginsym.exact.tidy import tidy
from marginsym.geometry.wording import random
from marginsym.line.layout import Layout
from marginsym.line.narration.phrases import by_cases
from marginsym.line.problems import Classes, Regression
from marginsym.line.slopes import Slope
from marginsym.steps import Block, step


def steps(layout: Layout, slopes: Callable[[], list[Slope]]) -> Iterator[Block]:
    posed = layout.posed
    if isinstance(posed, Classes):
        yield from _classes(layout, posed)
    else:
        yield from _regression(layout, posed, slopes)


def _regression(layout: Layout, posed: Regression, slopes: Callable[[], list[Slope]]) -> Iterator[Block]:
    x = layout.x
    yield laws.describe(posed.law, f"The feature ${random(x)}$")
    yield step("The probability of the label $⊕$ at ${x}$ is", "η({x}) = {eta}.", x=x, eta=posed.eta)
    if not depends(posed.eta, x):
        return
    try:
        margins = [slope.segment.sign * margin for slope in slopes() for margin in slope.extremes]
        least, *_, most = 2 * ascending(margins)
    except Unsupported:
        yield step("On the support it stays within $[0, 1]$, as a probability must.")
        return
    low, high = (tidy((margin + layout.costs.false_positive) / layout.costs.total) for margin in (least, most))
    if low == high:
        yield step("On the support it is the constant ${value}$.", value=low)
    elif (low, high) == (S.Zero, S.One):
        yield step("On the support its values run from $0$ to $1$, so it is a valid probability.")
    else:
        yield step(
            "On the support its values lie in ${span}$, so it is a valid probability.", span=build.interval(low, high)
        )


def _classes(layout: Layout, posed: Classes) -> Iterator[Block]:
    x = layout.x
    for label, law in zip("⊖⊕", posed.laws, strict=True):
        yield laws.describe(law, f"In class ${label}$, the feature ${random(x)}$")
    noun = "density" if any(law.spreads for law in posed.laws) else "mass function"
    eta = by_cases(layout.stretches, lambda stretch: stretch.site.eta)
    yield step(
        f"Write $f_⊖$ and $f_⊕$ for the {noun} in each class. With the prior $p = P(Y = ⊕) = {{prior}}$, the feature "
        f"has the {noun} $q = (1 − p)f_⊖ + p f_⊕$, and Bayes' theorem gives",
        "η({x}) = p f_⊕({x})/q({x})." if eta is None else "η({x}) = p f_⊕({x})/q({x}) = {eta}.",
        x=x,
        prior=posed.prior,
        eta=eta,
    )
