"""The density of a statistic, by putting it in the place of one feature and integrating the others out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sympy import Abs, Dummy, Expr, Integral, S, Symbol, oo

from marginsym.cells import intervals
from marginsym.errors import OutOfTime, Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.calculus import depends, derivative, size, substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.probability.distribution import Mean
from marginsym.probability.space.algebra.formulas import solved_for
from marginsym.probability.space.joint import BlockLaw, domains, features_of
from marginsym.probability.space.patches import analytic
from marginsym.probability.space.regions.domains import Domain, conditions_of
from marginsym.probability.space.regions.integrals import integral
from marginsym.steps import Cases, Maths, Step, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import between, chain

# With more ranges, or more integrals on one, the working is longer than the rest of the derivation.
_MOST_RANGES, _MOST_INTEGRALS = 3, 2


class ChangeOfVariable(NamedTuple):
    """On one patch, a `feature` is `root` in the level of a statistic and the `others`. The density is `height`."""

    feature: Symbol
    root: Expr
    others: Domain
    height: Expr
    stretch: Expr

    def density(self) -> Mean:
        stretched = self.height * Abs(factored(self.stretch), evaluate=False)
        return integral([], lambda: stretched, self.others)


def changes_of_variable(
    inner: Expr, blocks: Sequence[BlockLaw], used: frozenset[Symbol], level: Symbol
) -> list[ChangeOfVariable] | None:
    """One for each patch, if on each the statistic can be solved for a feature."""
    changed = []
    for whole in domains(blocks):
        for domain, (formula,) in analytic([inner], whole):
            options = [(y, root) for y in domain.ranges if (root := _root(formula, y, level, used)) is not None]
            if not options or len(domain.ranges) < 2:
                return None
            y, root = min(options, key=lambda option: size(option[1]))
            held = conditions_of(Domain({y: domain.ranges[y]}, domain.conditions))
            ranges = {x: span for x, span in domain.ranges.items() if x != y}
            others = Domain(ranges, tuple(_moved(condition, y, root) for condition in held))
            height = substitute(domain.density, y, root)
            changed.append(ChangeOfVariable(y, root, others, height, derivative(root, level)))
    return changed


def _moved(node: Expr, y: Symbol, root: Expr) -> Expr:
    if node.is_Relational:
        return node.func(*(substitute(side, y, root) for side in node.args), evaluate=False)
    return node.func(*(_moved(part, y, root) for part in node.args)) if depends(node, y) else node


def _root(formula: Expr, y: Symbol, level: Symbol, used: frozenset[Symbol]) -> Expr | None:
    """Only in a rational function is the coefficient of y sure to vanish on a null set alone."""
    return solved_for(formula, y, level) if depends(formula, y) and formula.is_rational_function(*used) else None


def worked_density(inner: Expr, blocks: Sequence[BlockLaw], z: Symbol, name: Maths, label: object) -> list[Step]:
    """In the class with this `label`, if any. Empty unless there are two features and few integrals."""
    features, level = frozenset(x for block in blocks for x in features_of(block)), Dummy("z")
    try:
        changes = changes_of_variable(inner, blocks, features, level) if len(features) == 2 else None
        if not changes or len({(own.feature, own.root) for own in changes}) != 1:
            return []
        found_parts = intervals(level, -oo, oo, lambda _: Mean.added([own.density() for own in changes]))
        change, parts = changes[0], [part for part in found_parts if part[2].value is not S.Zero]
    except OutOfTime:
        raise
    except Unsupported:  # the law itself was found in another way
        return []
    if len(parts) > _MOST_RANGES or any(not 0 < len(found.summands) <= _MOST_INTEGRALS for _, _, found in parts):
        return []
    rows: list[tuple[Maths, Maths]] = []
    for low, high, found in parts:
        integrals = [Integral(tidy(f), *limits).xreplace({level: z}) for f, limits, *_ in found.summands]
        sides = joined(" + ", integrals), tidy(found.value).xreplace({level: z})
        if rows and rows[-1] == (chain(*sides), between(z, -high, low)) and low is S.Zero:
            rows[-1] = chain(*sides), between(maths("|{z}|", z=z), low, high)
        else:
            rows.append((chain(*sides), between(z, low, high)))
    [other] = change.others.ranges
    stretch = tidy(Abs(change.stretch, evaluate=not change.stretch.free_symbols)).xreplace({level: z})
    factor = ", times $|∂{y}/∂{z}| = {stretch}$," * (stretch is not S.One)
    opening = "In class ${k}$, the" if label is not None else "The" if inner == z else "So the"
    values = {"x": other, "y": change.feature, "z": z}
    solved = step("For given ${z}$ and ${x}$ we have ${y} = {root}$.", root=change.root.xreplace({level: z}), **values)
    told = step(
        f"{opening} joint density{f' at that point{factor}' * (inner != z)} integrates over ${{x}}$ to the density of "
        "${Z}$, which on its support is",
        "{name} = {rows}.",
        stretch=stretch, Z=random(z), k=label, name=name, **values,
        rows=Cases(rows) if len(rows) > 1 else maths("{value}  for {where}", value=rows[0][0], where=rows[0][1]),
    )  # fmt: skip
    return [told] if inner == z else [solved, told]
