"""Integrals and sums, as they are written before they are worked out."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Expr, S, Symbol

from marginsym.exact.algebra.factoring import factored
from marginsym.exact.calculus import depends, size, substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.solving.periods import shifted
from marginsym.laws import describe
from marginsym.narration.line.phrases import density_noun
from marginsym.probability.line.joint import Classes, Regression
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.segment import LENGTH, Counting, Repeated, Segment
from marginsym.steps import Block, Letter, Maths, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import times

# In operations. A longer density goes by its name in an integral.
_LONGEST_DENSITY = 7


def density(layout: Layout, segment: Segment) -> Expr | Maths:
    """The density on a segment, by name if it is long."""
    if _is_named(layout, segment):
        return maths("q({x})", x=layout.x)
    return segment.density


def _is_named(layout: Layout, segment: Segment) -> bool:
    formula = segment.density
    if not depends(formula, layout.x) or segment.measure not in (LENGTH, Counting()):
        return False
    if isinstance(layout.posed, Classes):
        return True
    return size(formula) > _LONGEST_DENSITY and all(other.density == formula for other in layout.stretches)


def named_density(layout: Layout) -> Iterator[Block]:
    """What the name of the density stands for, unless the setting has said so."""
    first = layout.stretches[0]
    if not isinstance(layout.posed, Classes) and _is_named(layout, first):
        yield step(
            f"Write ${{name}} = {{formula}}$ for the {density_noun(layout)} of ${{X}}$ on its support.",
            X=random(layout.x),
            name=density(layout, first),
            formula=first.density,
        )


def unwritten_density(layout: Layout) -> Iterator[Block]:
    """The formula of a density that the setting only names by its law, as in "exponential with rate 2"."""
    posed, first = layout.posed, layout.stretches[0]
    if not isinstance(posed, Regression) or _is_named(layout, first) or not depends(first.density, layout.x):
        return
    if any(other.measure not in (LENGTH, Counting()) for other in layout.stretches):
        return
    is_written = any(isinstance(own, Expr) and depends(own, layout.x) for own in describe(posed.law).values.values())
    if not is_written and all(other.density == first.density for other in layout.stretches):
        text = f"On its support, ${{X}}$ has the {density_noun(layout)} ${{formula}}$."
        yield step(text, X=random(layout.x), formula=first.density)


def over(
    layout: Layout, segment: Segment, integrand: Expr | Maths, low: Expr, high: Expr, constant: Expr = S.One
) -> object:
    """The integral or sum over a part of a segment. For a sum, `low` and `high` are the ends of its index."""
    x, measure = segment.x, segment.measure
    if low == high:
        return times(constant, _at(integrand, x, measure.place(low) if isinstance(measure, Counting) else low))
    k = Letter("k", "index 0", integer=True)
    if isinstance(measure, Repeated) and isinstance(integrand, Expr):
        # Unless eta is damped, its formula is that of the first period, and only the density moves.
        moving = integrand if measure.damped else segment.density
        integrand = tidy(factored(integrand / moving)) * shifted(moving, x, k * measure.period)
    if isinstance(integrand, Expr) and not isinstance(measure, Counting):
        factor, integrand = integrand.as_independent(x, k, as_Add=False)
        constant *= factor
    values = {"x": x, "low": low, "high": high, "f": integrand, "k": k}
    template = "∫_{low}^{high} d{x}" if integrand is S.One else "∫_{low}^{high} {f} d{x}"
    if isinstance(measure, Counting):
        template = "∑_({x} = {low})^{high} {f}"
        if measure.step > 1:
            values |= {"x": k, "f": substitute(integrand, x, measure.place(k))}
    elif isinstance(measure, Repeated):
        template = "∑_({k} = {first})^{last} " + template
        values |= {"first": measure.first, "last": measure.last}
    return times(constant, Maths(template, values))


def _at(value: object, x: Symbol, point: Expr) -> object:
    if isinstance(value, Maths):
        return Maths(value.template, {name: _at(part, x, point) for name, part in value.values.items()})
    return tidy(substitute(value, x, point)) if isinstance(value, Expr) else value


def whole(layout: Layout, segment: Segment, integrand: Expr | Maths, constant: Expr = S.One) -> object:
    """The integral or sum over a segment."""
    ends = segment.low, segment.high
    low, high = segment.measure.indices(*ends) if isinstance(segment.measure, Counting) else ends
    return over(layout, segment, integrand, low, high, constant)
