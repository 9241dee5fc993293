"""The density of a statistic of two features, by putting it in the place of one and integrating the other out."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Abs, Dummy, Expr, Integral, S, Symbol, oo

from marginsym.cells import intervals
from marginsym.errors import OutOfTime, Unsupported
from marginsym.exact.forms.tidy import tidy
from marginsym.probability.space.joint import BlockLaw, features_of
from marginsym.probability.space.pushforward import changes_of_variable
from marginsym.steps import Cases, Step, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import between, chain

# With more ranges, the working is longer than the rest of the derivation.
_MOST_RANGES = 3


def worked_density(inner: Expr, blocks: Sequence[BlockLaw], z: Symbol) -> Step | None:
    """None unless each range of the statistic takes one integral."""
    features, level = frozenset(x for block in blocks for x in features_of(block)), Dummy("z")
    try:
        changes = changes_of_variable(inner, blocks, features, level) if len(features) == 2 else None
        if changes is None or len(changes) != 1:
            return None
        [change] = changes
        parts = [part for part in intervals(level, -oo, oo, lambda _: change.density()) if part[2].value is not S.Zero]
    except OutOfTime:
        raise
    except Unsupported:  # the law itself was found in another way
        return None
    if len(parts) > _MOST_RANGES or any(len(found.summands) != 1 for _, _, found in parts):
        return None
    rows = []
    for low, high, found in parts:
        [(f, limits, *_)] = found.summands
        sides = (side.xreplace({level: z}) for side in (Integral(tidy(f), *limits), tidy(found.value)))
        rows.append((chain(*sides), between(z, low, high)))
    [other] = change.others.ranges
    stretch = tidy(Abs(change.stretch, evaluate=not change.stretch.free_symbols)).xreplace({level: z})
    factor = ", times $|∂{y}/∂{z}| = {stretch}$," * (stretch is not S.One)
    opening = f"For given ${{z}}$ and ${{x}}$ we have ${{y}} = {{root}}$. So the joint density at that point{factor}"
    return step(
        f"{'The joint density' if inner == z else opening} integrates over ${{x}}$ to the density of ${{Z}}$, which "
        "on its support is",
        "q({z}) = {rows}.",
        x=other, y=change.feature, root=change.root.xreplace({level: z}), stretch=stretch, z=z, Z=random(z),
        rows=Cases(rows) if len(rows) > 1 else maths("{value}  for {where}", value=rows[0][0], where=rows[0][1]),
    )  # fmt: skip
