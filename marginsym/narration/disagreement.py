"""Where a rule and the Bayes rule disagree, if eta is a formula in several features."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sympy import And, Not, S
from sympy.logic.boolalg import Boolean

from marginsym.cells import Cell
from marginsym.errors import OutOfTime, Unsupported
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs import scope
from marginsym.exact.signs.sign import is_infinite
from marginsym.narration.shapes import Shape, plain_shape
from marginsym.probability.cut import Cut
from marginsym.probability.space.joint import domains
from marginsym.probability.space.posed import PosedSpace
from marginsym.steps import Step, maths, step
from marginsym.steps.phrases import spliced, times


def where_they_disagree(posed: PosedSpace, bayes: Boolean, rule: Boolean, cut: Cut | None) -> Iterator[Step]:
    """The set for each of the two ways to disagree, and with a `cut` the margin there, free of its bars."""
    is_first = True
    for best in (1, 0):
        sides = [bayes, _negated(rule)] if best else [_negated(bayes), rule]
        parts = [part for side in sides for part in And.make_args(side) if part is not S.true]
        shape = _shape(posed, parts) if S.false not in parts else Shape(None, (), S.Zero)
        text = "$g^* = ⊕$ and $g = ⊖$" if best else "$g^* = ⊖$ and $g = ⊕$"
        if shape is not None and shape.size is S.Zero:
            yield step(f"The set on which {text} has probability $0$.")
            continue
        where = "where ${where}$" if parts else "everywhere"
        text = f"{'Within the support, we' if is_first else 'Likewise, we'} have {text} {where}"
        name, is_first = shape and shape.name, False
        yield spliced(text + ", that is, on {name}" * bool(name) + ".", where=build.connected(And, parts), name=name)
        if cut is not None:
            scaled = times(cut.slope, maths("η"))
            signed = maths("{eta} − {cost}" if best else "{cost} − {eta}", eta=scaled, cost=cut.at_zero)
            margin = tidy((2 * best - 1) * cut.signed_margin(posed.eta))
            yield step("There $M = {signed} = {margin}$.", signed=signed, margin=margin)


def _negated(condition: Boolean) -> Boolean:
    return Not(condition).to_nnf(simplify=False) if condition.args else Not(condition)


def _shape(posed: PosedSpace, parts: list[Boolean]) -> Shape | None:
    """Within one bounded region of the plane. With parameters it may need new cases of them."""
    if len(posed.features) != 2 or len(posed.sources) != 1 or not posed.has_density:
        return None
    support, *others = domains(posed.sources[0].blocks)
    if others or isinstance(scope.current.get(), Cell):
        return None
    if not support.conditions and any(is_infinite(end) for span in support.ranges.values() for end in span):
        return None
    try:
        return plain_shape(replace(support, ranges={x: support.ranges[x] for x in posed.features}), parts)
    except OutOfTime:
        raise
    except Unsupported:  # the inequalities still say what the set is
        return None
