"""The density of a statistic of two features, by putting it in the place of one and integrating the other out."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Abs, Dummy, Expr, Integral, S, Symbol, oo

from marginsym.cells import intervals
from marginsym.errors import OutOfTime, Unsupported
from marginsym.exact.forms.tidy import tidy
from marginsym.probability.distribution import Mean
from marginsym.probability.space.joint import BlockLaw, features_of
from marginsym.probability.space.pushforward import changes_of_variable
from marginsym.probability.space.reasons import Derived, told_law
from marginsym.steps import Cases, Step, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import between, chain

# With more ranges, or more integrals on one, the working is longer than the rest of the derivation.
_MOST_RANGES, _MOST_INTEGRALS = 3, 2


def worked_density(inner: Expr, blocks: Sequence[BlockLaw], z: Symbol) -> Step | None:
    """None unless each range of the statistic takes few integrals."""
    features, level = frozenset(x for block in blocks for x in features_of(block)), Dummy("z")
    try:
        changes = changes_of_variable(inner, blocks, features, level) if len(features) == 2 else None
        if not changes or len({(own.feature, own.root) for own in changes}) != 1:
            return None
        found_parts = intervals(level, -oo, oo, lambda _: Mean.added([own.density() for own in changes]))
        change, parts = changes[0], [part for part in found_parts if part[2].value is not S.Zero]
    except OutOfTime:
        raise
    except Unsupported:  # the law itself was found in another way
        return None
    if len(parts) > _MOST_RANGES or any(not 0 < len(found.summands) <= _MOST_INTEGRALS for _, _, found in parts):
        return None
    rows = []
    for low, high, found in parts:
        integrals = [Integral(tidy(f), *limits).xreplace({level: z}) for f, limits, *_ in found.summands]
        sides = joined(" + ", integrals), tidy(found.value).xreplace({level: z})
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
    ).defining("q")  # fmt: skip


def by_its_parts(derived: Derived, z: Symbol) -> list[Step] | None:
    """For a sum or a product of two independent parts: the law of each, and then `worked_density` in those."""
    if derived.parts is None:
        return None
    operation, parts = derived.parts
    laws = [own.law for _, own in parts]
    whole = operation(*(law.feature for law in laws))
    new = [(formula, own) for formula, own in parts if formula != own.law.feature]
    if not new or (told := worked_density(whole, laws, z)) is None:
        return None
    names = [maths("{a} = {part}", a=own.law.feature, part=formula) for formula, own in new]
    steps = [step("Write {names}, so that ${z} = {whole}$, with independent parts.", names=names, z=z, whole=whole)]
    return [*steps, *(block for _, own in new for block in told_law(own)), told]
