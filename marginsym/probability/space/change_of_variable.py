"""The density of a statistic, by putting it in the place of one feature and integrating the others out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sympy import Abs, Dummy, Expr, Integral, S, Symbol, oo

from marginsym.cells import intervals
from marginsym.errors import OutOfTime, Unsupported
from marginsym.exact.algebra.factoring import factored, linear
from marginsym.exact.calculus import depends, derivative, size, substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import is_infinite, known_sign
from marginsym.probability.distribution import Mean
from marginsym.probability.space.algebra.formulas import solved_for
from marginsym.probability.space.joint import BlockLaw, domains, features_of
from marginsym.probability.space.patches import analytic
from marginsym.probability.space.regions.domains import Domain, conditions_of, edge_of, is_ordering
from marginsym.probability.space.regions.integrals import integral
from marginsym.steps import Cases, Maths, Step, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import between, chain

# With more ranges, or more integrals on one, the working is longer than the rest of the derivation.
_MOST_RANGES, _MOST_INTEGRALS = 3, 2


class ChangeOfVariable(NamedTuple):
    """On one patch, a `feature` is `root` in the level of a statistic and the `others`. The density is `height`.

    The conditions of the `others` start with those for the finite ends of the feature's `span`.
    """

    feature: Symbol
    root: Expr
    others: Domain
    height: Expr
    stretch: Expr
    span: tuple[Expr, Expr]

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
            changed.append(ChangeOfVariable(y, root, others, height, derivative(root, level), domain.ranges[y]))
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
    values = {"x": other, "Z": random(z), "k": label, "name": name}
    values["rows"] = Cases(rows) if rows[1:] else maths("{value}  for {where}", value=rows[0][0], where=rows[0][1])
    if inner == z:
        opening = "The" if label is None else "In class ${k}$, the"
        text = f"{opening} joint density integrates over ${{x}}$ to the density of ${{Z}}$, which on its support is"
        return [step(text, "{name} = {rows}.", **values)]
    solved = step(
        "For given ${z}$ and ${x}$ we have ${y} = {root}$. To get the density of ${Z}$, we put this into the joint "
        f"density{', multiply by $|∂{y}/∂{z}| = {stretch}$,' * (stretch is not S.One)} and integrate over ${{x}}$.",
        root=change.root.xreplace({level: z}), stretch=stretch, Z=random(z), x=other, y=change.feature, z=z,
    )  # fmt: skip
    limits = [] if changes[1:] else _limits(change, level, z, label)
    opening = "So" if label is None else "So in class ${k}$,"
    return [solved, *limits, step(f"{opening} on the support of ${{Z}}$,", "{name} = {rows}.", **values)]


def _limits(change: ChangeOfVariable, level: Symbol, z: Symbol, label: object) -> list[Step]:
    """Where the integrand is not 0, which gives the limits of the integrals."""
    [(x, span)] = change.others.ranges.items()
    if not change.others.conditions:
        return []
    ranges = (change.root.xreplace({level: z}), change.span), (x, span)
    held: list[object] = [between(own, *ends, "≤≤") for own, ends in ranges if not all(map(is_infinite, ends))]
    further = change.others.conditions[sum(not is_infinite(end) for end in change.span) :]
    if not all(map(is_ordering, further)):
        return []
    held += [_moved(own, level, z) for own in further]
    text = ("The" if label is None else "In class ${k}$, the") + " joint density is $0$ unless {held}"
    if (ends := _ends(change.others, level)) is None:
        return [step(text + ".", held=held, k=label)]
    low, high = ([end.xreplace({level: z}) for end in side] for side in ends)
    sides = [*_extreme("max", low), x, *_extreme("min", high)]
    return [step(text + ", that is,", "{span}.", held=held, k=label, span=joined(" ≤ ", sides))]


def _ends(domain: Domain, level: Symbol) -> tuple[list[Expr], list[Expr]] | None:
    """The lower and the upper bounds on the one variable, if each condition is linear in it."""
    [x] = domain.ranges
    ends: tuple[list[Expr], list[Expr]] = [], []
    for condition in conditions_of(domain):
        line = linear(edge_of(condition), x)
        if line is None or depends(line[1], level) or not (way := known_sign(line[1])):
            return None
        ends[way < 0].append(tidy(-line[0] / line[1]))
    return ends


def _extreme(name: str, ends: Sequence[Expr]) -> list[object]:
    distinct: list[object] = [*dict.fromkeys(ends)]
    return [maths(name + "{{{ends}}}", ends=distinct)] if distinct[1:] else distinct
