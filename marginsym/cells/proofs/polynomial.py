"""Whether polynomial equations and inequalities have a real solution.

Strict inequalities define an open set, so the full-dimensional cells of a cylindrical decomposition decide them, with
rational sample points only. Equations are eliminated first, or found where their polynomial changes sign.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise, product
from typing import Any

from flint import ctx, fmpq, fmpq_mpoly, fmpq_poly

from marginsym import limits
from marginsym.cells.signs import NONZERO, ZERO, Signs
from marginsym.exact.algebra.factoring import LARGEST_RESULTANT, collected, resultant_effort
from marginsym.exact.balls.recognise import exactly, simplest_between

# Polynomials, each with the signs that it may take.
System = list[tuple[fmpq_mpoly, Signs]]

# A decomposition is doubly exponential in its variables. Steps are counted, not seconds, so that every machine gives
# the same answer.
_MAX_STEPS = 2500
# Measured: so many of them take as long as one step of `limits.spend`.
_STEPS_PER_OUTER_STEP = 6


class _TooHard(Exception):
    """The counted steps are used up."""


def satisfiable(system: System) -> bool | None:
    """True or False by proof, and None if that would take too long."""
    try:
        return _SystemSolver().solve(system)
    except _TooHard:
        return None


class _SystemSolver:
    """One search, with the steps that it has left, and the equations whose singular points it is looking at."""

    def __init__(self) -> None:
        self.steps = _MAX_STEPS
        self.singular: list[fmpq_mpoly] = []

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise _TooHard
        limits.spend(round(steps / _STEPS_PER_OUTER_STEP))

    def solve(self, system: System) -> bool | None:
        """Whether the system has a real solution, or None if that is not proved either way.

        Equations are factored or solved for a variable, and a weak inequality is split into a strict one and an
        equation. What is left is linear, or has strict inequalities and at most one irreducible equation. With more
        equations, their resultants can only refute it.
        """
        self.spend(10)
        if not all(_sign(poly) in signs for poly, signs in system if poly.is_constant()):
            return False
        system = [(poly, signs) for poly, signs in system if not poly.is_constant()]
        equations = [poly for poly, signs in system if signs == ZERO]
        rest = [(poly, signs) for poly, signs in system if signs != ZERO]
        if (cases := _simpler_systems(equations, rest)) is not None:
            return _any(map(self.solve, cases))
        if not equations and all(poly.total_degree() == 1 and not signs >= NONZERO for poly, signs in rest):
            return self.eliminate([(poly if 1 in signs else -poly, 0 in signs) for poly, signs in rest])
        for index, (poly, signs) in enumerate(rest):
            if 0 in signs:
                others = [*rest[:index], *rest[index + 1 :], *_as_equations(equations)]
                return _any(self.solve([*others, (poly, part)]) for part in (signs - ZERO, ZERO))
        if not equations:
            return self.decompose(rest, None)
        first = equations[0]
        if others_left := [poly for poly in equations if not (poly % first).is_zero()]:
            second = others_left[0]
            shared = set(_variables(first)) & set(_variables(second))
            implied = [first, second, *(self.resultant(first, second, index) for index in sorted(shared))]
            return False if any(self.solve([*rest, (poly, ZERO)]) is False for poly in implied) else None
        if any((poly % first).is_zero() for poly, _ in rest):
            return False
        return self.decompose(rest, first) or self.at_singular_point(rest, first)

    def eliminate(self, rows: list[tuple[fmpq_mpoly, bool]]) -> bool:
        """Fourier-Motzkin elimination, for linear polynomials that must be positive, or may be 0 if flagged."""
        while rows:
            sides = {index: ([], []) for poly, _ in rows for index in _variables(poly)}  # type: ignore[var-annotated]
            for poly, weak in rows:
                for index in _variables(poly):
                    slope = poly.derivative(index).leading_coefficient()
                    sides[index][slope < 0].append((poly / abs(slope), weak))
            index = min(sides, key=lambda i: len(sides[i][0]) * len(sides[i][1]))
            sums = [(low + high, a and b) for (low, a), (high, b) in product(*sides[index])]
            self.spend(1 + len(sums))
            if any(poly.is_constant() and _sign(poly) < (not weak) for poly, weak in sums):
                return False
            rows = [row for row in (*rows, *sums) if row[0].degrees()[index] <= 0 and not row[0].is_constant()]
        return True

    def at_singular_point(self, system: System, equation: fmpq_mpoly) -> bool | None:
        """Whether the system holds where the equation and its gradient vanish. At other zeros it changes sign."""
        if len(_variables(equation)) == 1:
            return False
        if equation in self.singular:
            return None
        self.singular.append(equation)
        found = self.solve([*system, *_as_equations([equation, *map(equation.derivative, _variables(equation))])])
        self.singular.pop()
        return found

    def resultant(self, left: fmpq_mpoly, right: fmpq_mpoly, index: int) -> fmpq_mpoly:
        """With respect to one variable. Its estimated cost is spent first, since flint cannot be interrupted."""
        effort = resultant_effort(left, right, index)
        self.spend(1 + effort // 100 if effort <= LARGEST_RESULTANT else _MAX_STEPS)
        return left.resultant(right, index)

    def decompose(self, system: System, equation: fmpq_mpoly | None) -> bool:
        """Whether the strict inequalities hold somewhere, or somewhere that `equation` changes sign.

        This is the projection phase of cylindrical algebraic decomposition. Leading coefficients, discriminants and
        resultants suffice, since only the open cells are sampled.
        """
        polys = _irreducible([poly for poly, _ in system] + ([] if equation is None else [equation]))
        levels: list[tuple[int, list[fmpq_mpoly]]] = []
        variables = {index for poly in polys for index in _variables(poly)}
        while polys:
            choice = polys if levels or equation is None else [equation]
            index = min(sorted({i for poly in choice for i in _variables(poly)}), key=lambda i: _cost(polys, i))
            self.spend(sum(map(len, polys)) // 4)
            level = [poly for poly in polys if poly.degrees()[index] > 0]
            levels.append((index, level))
            polys = _irreducible(
                [poly for poly in polys if poly.degrees()[index] <= 0]
                + [collected(poly, index)[-1] for poly in level]
                + [self.resultant(poly, poly.derivative(index), index) for poly in level if poly.degrees()[index] > 1]
                + [self.resultant(left, right, index) for left, right in combinations(level, 2)]
            )
        # A variable that the projection has lost may take any value.
        free: dict[str | int, fmpq] = dict.fromkeys(variables.difference(index for index, _ in levels), fmpq(0))
        return self.lift(levels, free, [(poly.subs(free), signs) for poly, signs in system], equation)

    def lift(
        self,
        levels: list[tuple[int, list[fmpq_mpoly]]],
        at: dict[str | int, fmpq],
        system: System,
        equation: fmpq_mpoly | None,
    ) -> bool:
        """The lifting phase: extend the point `at` by a rational in each open cell of the next level, depth first."""
        if not levels:
            return True
        index, polys = levels[-1]
        samples = _between_roots(_univariate(poly.subs(at), index) for poly in polys)
        self.spend(len(samples) + len(polys))
        if len(levels) == 1 and equation is not None:
            curve = _univariate(equation.subs(at), index)
            samples = [left for left, right in pairwise(samples) if curve(left) * curve(right) < 0]
        for value in samples:
            rest = [(poly.subs({index: value}), signs) for poly, signs in system]
            if all(_sign(poly) in signs for poly, signs in rest if poly.is_constant()):
                rest = [(poly, signs) for poly, signs in rest if not poly.is_constant()]
                if self.lift(levels[:-1], {**at, index: value}, rest, equation):
                    return True
        return False


def _simpler_systems(equations: list[fmpq_mpoly], rest: System) -> list[System] | None:
    """Systems of which one must hold, if an equation factors or is linear in a variable."""
    for poly in sorted(equations, key=lambda poly: (poly.total_degree(), len(poly))):
        others = [*rest, *_as_equations(other for other in equations if other is not poly)]
        parts = poly.factor()[1]
        if len(parts) > 1 or parts[0][1] > 1:
            return [[*others, (part, ZERO)] for part, _ in parts]
        if linear := [index for index in _variables(poly) if poly.degrees()[index] == 1]:
            index = min(linear, key=lambda i: poly.derivative(i).total_degree())
            offset, slope = collected(poly, index)
            solved = [(_at_quotient(other, index, -offset, slope), signs) for other, signs in others]
            return [[*solved, (slope, NONZERO)], [*others, *_as_equations([slope, offset])]]
    return None


def _at_quotient(poly: fmpq_mpoly, index: int, top: fmpq_mpoly, bottom: fmpq_mpoly) -> fmpq_mpoly:
    """`poly` at top/bottom, times an even power of `bottom`."""
    parts = collected(poly, index)
    even = len(parts) // 2 * 2
    return sum((part * top**power * bottom ** (even - power) for power, part in enumerate(parts)), 0 * poly)


def _between_roots(polys: Iterable[fmpq_poly]) -> list[fmpq]:
    """A rational in each of the open intervals that the real roots leave."""
    parts = {str(part): part for poly in polys for part, _ in poly.factor()[1]}.values()
    bits = 32
    while True:
        with ctx.workprec(bits):
            spans = sorted(span for part in parts for span in _root_spans(part))
        gaps = [(left[1], right[0]) for left, right in pairwise(spans)]
        if all(low < high for low, high in gaps):
            break
        bits *= 2
    if not spans:
        return [fmpq(0)]
    inner = [simplest_between((2 * low + high) / 3, (low + 2 * high) / 3) for low, high in gaps]
    return [fmpq(spans[0][0].floor() - 1), *inner, fmpq(spans[-1][1].ceil() + 1)]


def _root_spans(poly: fmpq_poly) -> Iterator[tuple[fmpq, fmpq]]:
    """An enclosing interval for each real root of an irreducible polynomial, at the current precision."""
    if poly.degree() == 1:
        yield (-poly[0] / poly[1],) * 2
        return
    roots: list[Any] = poly.numer().complex_roots()  # flint's stub leaves out the multiplicities
    for root, _ in roots:
        if root.imag.is_zero():
            yield exactly(root.real.lower()), exactly(root.real.upper())


def _irreducible(polys: Iterable[fmpq_mpoly]) -> list[fmpq_mpoly]:
    """The distinct irreducible factors, without constants."""
    return list({str(part): part for poly in polys if not poly.is_constant() for part, _ in poly.factor()[1]}.values())


def _cost(polys: list[fmpq_mpoly], index: int) -> tuple[int, int]:
    """How dear it is to project a variable away: its highest degree, and then the sum of its degrees."""
    degrees = [int(poly.degrees()[index]) for poly in polys]
    return max(degrees), sum(degrees)


def _univariate(poly: fmpq_mpoly, index: int) -> fmpq_poly:
    """A polynomial in which only one variable is left."""
    terms = {int(powers[index]): coefficient for powers, coefficient in poly.terms()}
    return fmpq_poly([terms.get(power, 0) for power in range(max(terms) + 1)])


def _variables(poly: fmpq_mpoly) -> list[int]:
    return [index for index, degree in enumerate(poly.degrees()) if degree > 0]


def _sign(constant: fmpq_mpoly) -> int:
    return 0 if constant.is_zero() else 1 if constant.leading_coefficient() > 0 else -1


def _as_equations(polys: Iterable[fmpq_mpoly]) -> System:
    return [(poly, ZERO) for poly in polys]


def _any(answers: Iterable[bool | None]) -> bool | None:
    """Disjunction in three-valued logic, where None is unknown."""
    result: bool | None = False
    for answer in answers:
        if answer:
            return True
        result = None if answer is None else result
    return result
