"""The law of the margin M: its components, and the cases of P(M <= t) that they add up to."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cmp_to_key
from typing import Any

from sympy import Add, Basic, Dummy, Expr, Function, S, Symbol, ceiling, floor
from sympy.logic.boolalg import Boolean

from marginsym.errors import Unsupported
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.algebra.rewrite import is_open, nodes
from marginsym.exact.arithmetic import added
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.calculus import depends, has_parameters, substitute
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals.plane.integral import PlaneIntegral
from marginsym.exact.signs.scope import Contradiction
from marginsym.exact.signs.sign import ascending, by_value, compare, is_infinite, sign
from marginsym.exact.solving.pieces import Undefined, value_at
from marginsym.probability.level_forms import tidy_between

# The t of P(M <= t), until an answer is put into the caller's own symbol.
LEVEL = Dummy("t", positive=True)
_NOT_NUMBERS = (S.Infinity, S.NegativeInfinity, S.NaN, S.ComplexInfinity)


class MarginCDF(Function):
    """`MarginCDF(t, ties, *parameters)`: the name of P(M <= t) in the statement of a supremum. `ties` is 1 or 0."""

    counts_ties = property(lambda self: self.args[1] == 1)

    def _sympystr(self, printer: Any) -> str:
        t, _, *given = map(printer._print, self.args)
        index = f"[{', '.join(given)}]" if given else ""
        return f"P{index}({'' if self.counts_ties else '0 < '}M <= {t})"

    def _latex(self, printer: Any) -> str:
        t, _, *given = map(printer._print, self.args)
        return rf"P_{{{', '.join(given)}}}({'' if self.counts_ties else '0 < '}M \le {t})"


@dataclass(frozen=True)
class StepIndex:
    """In a formula, `step` is the integer `index` whose `margin` is the largest at or below the level."""

    step: Expr
    index: Symbol
    margin: Expr
    first: Expr
    last: Expr


@dataclass(frozen=True)
class MonotoneBranch:
    """An interval on which the margin rises strictly, as `x` moves from `near` to `far` in the direction `way`.

    It is LEVEL at `crossing`. `moment` is the margin times the density. For a run of atoms, `x` takes the integers from
    `near` to `far`, and `up_to` is the mass of those as far as `x`.
    """

    x: Symbol
    near: Expr
    far: Expr
    way: int
    margin: Expr
    density: Expr
    moment: Expr
    crossing: Expr
    up_to: Expr | None = None
    # An antiderivative of `moment`, if one is known that integration would not find.
    moment_integral: Expr | None = None
    # For a density without a formula: an elementary one that has no more mass from any point near `far` up to `far`.
    thinner: Callable[[], Expr] | None = field(default=None, compare=False)


@dataclass(frozen=True)
class MarginComponent:
    """A part of the probability, whose margins run from `least` to `most`.

    Strictly between those two, `below` is the mass with M <= LEVEL. `at_least` is the mass with M = least.
    """

    least: Expr
    most: Expr
    mass: Expr
    below: Expr = S.Zero
    at_least: Expr = S.Zero
    stairs: StepIndex | None = None
    # It must account for the whole component, so leave it out of one that is rescaled or shifted.
    branch: MonotoneBranch | None = None
    # That of the density, if it gave `below`.
    antiderivative: Callable[[], Expr] | None = field(default=None, compare=False)

    @classmethod
    def atom(cls, margin: Expr, mass: Expr) -> MarginComponent:
        return cls(margin, margin, mass, at_least=mass)


@dataclass(frozen=True)
class LevelCase:
    """The formula in LEVEL from `start` up to the next case. At `start` itself it may be undefined."""

    start: Expr
    formula: Expr
    at_start: Callable[[], Expr] = field(compare=False)
    stairs: tuple[StepIndex, ...] = ()
    # The formulas of the components that began earlier. They hold on both sides of `start`, and so at it.
    carried: tuple[Expr, ...] = field(default=(), compare=False)

    @classmethod
    def constant(cls, start: Expr, value: Expr) -> LevelCase:
        return cls(start, value, lambda: value)

    def holds_at_start(self) -> bool:
        safe = {term.as_coeff_Mul()[1] for formula in self.carried for term in Add.make_args(formula)}
        terms = (term for term in Add.make_args(self.formula) if term.as_coeff_Mul()[1] not in safe)
        return all(has_a_value(term, LEVEL, self.start) for term in terms)


def has_a_value(formula: Expr, x: Symbol, point: Expr) -> bool:
    """Whether a formula can be evaluated at the very end of its range, and needs no case of its own there."""
    if (is_polynomial(formula, [x]) and not is_infinite(point)) or not depends(formula, x):
        return True
    elementary = all(not node.args or is_open(node) for node in nodes(formula))
    if elementary and not has_parameters(formula, x, point) and enclose(formula, {x: enclose(point)}).is_finite():
        return True
    try:
        # The limits of a sum or an integral are formulas too.
        limits = [end for node in nodes(formula) for _, *ends in getattr(node, "limits", ()) for end in ends]
        # What is rounded comes first, since an infinite value has no integer part.
        rounded = [node.args[0] for node in nodes(formula) if isinstance(node, (floor, ceiling))]
        values = (value_at(part, x, point) for part in (*rounded, formula, *limits) if depends(part, x))
        return not any(node in _NOT_NUMBERS for value in values for node in nodes(value))
    except Undefined:
        return False


@dataclass(frozen=True)
class MarginLaw:
    """P(M <= t) for t >= 0. The first case starts at 0, and the last is constant."""

    cases: tuple[LevelCase, ...]
    # Each case before equal neighbours were merged, with the mass of the components that have ended, and the others.
    makeup: tuple[tuple[LevelCase, Expr, tuple[MarginComponent, ...]], ...] = field(default=(), compare=False)
    # Given where P(M <= t) is one double integral: its integral from 0 to LEVEL, which is E[max(LEVEL - M, 0)].
    shortfall: Callable[[], Expr] | None = field(default=None, compare=False)

    @classmethod
    def of(cls, components: Sequence[MarginComponent]) -> MarginLaw:
        """Sweep the levels upwards. Each at which a component begins or ends starts a case."""
        levels = ascending(
            [S.Zero, *(level for component in components for level in (component.least, component.most))]
        )
        starting, ending = _by_level(components, levels)
        # SymPy sorts the terms of every sum, which is slow unless they come in order.
        every = {term for component in components for term in Add.make_args(component.below)}
        ranks = {term: rank for rank, term in enumerate(sorted(every, key=cmp_to_key(Basic.compare)))}
        found: list[LevelCase] = []
        makeup = []
        done: Expr = S.Zero
        running: dict[int, MarginComponent] = {}
        for index, level in enumerate(levels):
            running |= {number: components[number] for number in starting[index]}
            done = added(done, *(running.pop(number).mass for number in ending[index]))
            if running:
                terms = (term for component in running.values() for term in Add.make_args(component.below))
                rising = added(*sorted(terms, key=ranks.__getitem__))
                case = _case(level, levels[index + 1], done, rising, dict(running), starting[index])
            else:
                case = LevelCase.constant(level, S.One if index == len(levels) - 1 else tidy(done))
            makeup.append((case, done, tuple(running.values())))
            if not found or case.formula != found[-1].formula:
                found.append(case)
        return cls(tuple(found), tuple(makeup))

    @classmethod
    def right_at(cls, components: Sequence[MarginComponent], level: Expr) -> MarginLaw:
        """A constant law that equals P(M <= t) at t = `level`, and must be read nowhere else.

        It needs no order among the margins, which parameters may change.
        """
        parts = []
        for component in components:
            if compare(component.most, level) <= 0:
                parts.append(component.mass)
            elif (order := compare(component.least, level)) <= 0:
                parts.append(_evaluated(component.below, level) if order else component.at_least)
        return cls((LevelCase.constant(S.Zero, tidy(Add(*parts))),))

    def require_analytic_cases(self) -> None:
        """One double integral for all levels may have kinks, jumps and plateaus anywhere."""
        if any(depends(part, LEVEL) for case in self.cases for part in case.formula.atoms(PlaneIntegral)):
            raise Unsupported("P(M <= t) is known only as a double integral at each level; try margin_cdf()")
        if any(not case.stairs and _has_moving_steps(case.formula) for case in self.cases):
            raise unordered_steps()

    def less(self, mass: Expr) -> MarginLaw:
        """The law without some of its mass at 0."""

        def lowered(case: LevelCase) -> LevelCase:
            return replace(case, formula=tidy(case.formula - mass), at_start=lambda: tidy(case.at_start() - mass))

        return self if mass is S.Zero else MarginLaw(tuple(map(lowered, self.cases)))

    def at(self, level: Expr) -> Expr:
        """The value at a number."""
        if sign(level) < 0:
            return S.Zero
        case = self.cases[bisect_right(self.cases, by_value(level), key=lambda case: by_value(case.start)) - 1]
        if compare(case.start, level) == 0:
            return case.at_start()
        return tidy(_evaluated(case.formula, level))

    def rows(self, t: Expr) -> list[tuple[Expr, Boolean]]:
        """The (formula, condition) rows of a Piecewise in `t`, each right at its breakpoints too."""
        rows: list[tuple[Expr, Boolean]] = []
        before: Expr = S.Zero
        for case in self.cases:
            if case.formula == before:
                continue
            if case.holds_at_start():
                rows.append((before, build.relation(t, "<", case.start)))
            elif not depends(before, LEVEL) and compare(before, case.at_start()) == 0:
                rows.append((before, build.relation(t, "<=", case.start)))
            else:
                rows += [
                    (before, build.relation(t, "<", case.start)),
                    (case.at_start(), build.relation(t, "<=", case.start)),
                ]
            before = case.formula
        return [(substitute(formula, LEVEL, t), condition) for formula, condition in [*rows, (before, S.true)]]


def _by_level(
    components: Sequence[MarginComponent], levels: list[Expr]
) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
    """For the index of each level, the numbers of the components that start there, and of those that end there."""
    places = {level: index for index, level in enumerate(levels)}

    def place(level: Expr) -> int:
        return places[level] if level in places else bisect_left(levels, by_value(level), key=by_value)

    starting, ending = defaultdict(list), defaultdict(list)
    for number, component in enumerate(components):
        first, last = place(component.least), place(component.most)
        if first > last:
            raise Contradiction("cannot put the margins in order; narrow the parameters with assume=")
        starting[first].append(number)
        ending[last].append(number)
    return starting, ending


def _case(
    start: Expr, stop: Expr, done: Expr, rising: Expr, running: dict[int, MarginComponent], new: list[int]
) -> LevelCase:
    """From the mass that is `done`, and the `running` components by number, whose formulas add up to `rising`.

    The `new` ones among them begin at `start`.
    """

    def at_start() -> Expr:
        parts = (
            component.at_least if n in new else _evaluated(component.below, start) for n, component in running.items()
        )
        return tidy(Add(done, *parts))

    stairs = tuple(component.stairs for component in running.values() if component.stairs is not None)
    carried = tuple(component.below for number, component in running.items() if number not in new)
    # The argument of a floor must stay as it is, for `StepIndex` and for SymPy to see that it is an integer at a step.
    total = added(rising, done)
    formula = tidy(total) if stairs else tidy_between(total, LEVEL, start, stop)
    return LevelCase(start, formula, at_start, stairs, carried)


def _evaluated(formula: Expr, level: Expr) -> Expr:
    """An integer part is worked out, unless it holds a parameter."""
    stepped = any(isinstance(node, (floor, ceiling)) and not has_parameters(node, LEVEL) for node in nodes(formula))
    return value_at(formula, LEVEL, level) if stepped else substitute(formula, LEVEL, level)


def _has_moving_steps(formula: Expr) -> bool:
    """Whether it jumps at levels that depend on the parameters."""
    return any(depends(node, LEVEL) and has_parameters(node, LEVEL) for node in formula.atoms(floor, ceiling))


def unordered_steps() -> Unsupported:
    return Unsupported("the steps of P(M <= t) depend on the parameters in number or order; give them values")
