"""Make a comparison for all values of the parameters: samples may refute it, and only cells may prove it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

from sympy import And, Expr, Rational, S, Symbol, ceiling, floor
from sympy.logic.boolalg import Boolean

from marginsym.cells import Cell, explore, merge, root_cell
from marginsym.errors import Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.solving.partial import value_of
from marginsym.grading.compare.values import Values, with_values
from marginsym.grading.verdict import CORRECT, UNDECIDED, Counterexample, Finding

# It is given numbers for all parameters, or runs in a cell with that cell's substitution.
Comparison = Callable[[Values], Finding]

# A random point near the cell's own often breaks a condition, and is dropped.
_MAX_TRIES = 60
# A few samples before any proof catch most wrong answers cheaply. More are tried where the proof has failed.
_FIRST_SAMPLES, _LATER_SAMPLES = 2, 8
# The assumptions of a symbol that a random value may break.
_CHECKED_FACTS = {"positive", "negative", "zero", "integer", "odd", "even", "prime"}


@dataclass(frozen=True)
class AllowedValues:
    """The values of the symbols that their own assumptions and the condition allow."""

    symbols: Sequence[Symbol]
    condition: Boolean

    def cells(self) -> list[Cell]:
        """They cover the domain, and more where a condition is too hard to use."""
        parts = [part for part in And.make_args(self.condition) if not part.has(floor, ceiling)]
        try:
            return root_cell(self.symbols, And(*parts))
        except Unsupported:
            return root_cell(self.symbols, And(*(part for part in parts if len(symbols_of(part)) == 1)))

    def samples(self, cell: Cell) -> Iterator[Values]:
        """Points of the domain: one in the cell, and others further and further from it."""
        if cell.point is None:
            return
        random = Random(0)
        for attempt in range(_MAX_TRIES):
            point = {x: _moved(x, value, attempt, random) if attempt else value for x, value in cell.point.items()}
            fixed = {x: value_of(with_values(value, point)) for x, value in cell.substitution.items()}
            if all(value is not None for value in fixed.values()) and self._admits(point | fixed):
                yield point | fixed

    def _admits(self, point: Values) -> bool:
        """Whether the point is proved to lie in the domain."""
        fits = all(getattr(point[x], f"is_{fact}") in (holds, None) for x in point for fact, holds in _facts(x))
        try:
            return fits and value_of(with_values(self.condition, point)) is S.true
        except Unsupported:
            return False


def _facts(x: Symbol) -> Iterator[tuple[str, bool]]:
    """What the symbol assumes of itself, among the checked facts."""
    return ((fact, x.assumptions0[fact]) for fact in x.assumptions0.keys() & _CHECKED_FACTS)


def _moved(x: Symbol, value: Expr, attempt: int, random: Random) -> Expr:
    """A random value near another. An integer keeps its parity."""
    if x.is_integer:
        return value + (-2 if x.is_nonpositive else 2) * random.randint(0, 2 ** random.randint(0, 1 + attempt // 2))
    step = Rational(random.randint(1, 6), 7 * 10 ** random.randint(0, attempt // 10))
    # A formula with a root or a logarithm often has values on the positive side only.
    value = abs(value) if attempt == 1 else value
    return value * (1 + random.choice((-1, 1)) * step) if value else step


def throughout(domain: AllowedValues, comparison: Comparison, is_identity: Callable[[Values], bool]) -> Finding:
    """The worst that the comparison finds on the domain. `is_identity` is a quick proof for a whole cell."""

    def tried(values: Values) -> Finding:
        try:
            return comparison(values)
        except Unsupported:
            return UNDECIDED

    if not domain.symbols:
        return tried({})
    roots = domain.cells()
    search = _Sampler(domain, comparison)
    # A missing value may be a removable singularity, which an identity excuses.
    if refuted := search.refutation(roots, _FIRST_SAMPLES, needs_value=True):
        return refuted

    try:
        quick = explore(roots, lambda cell: is_identity(cell.substitution))
        outcomes = [(cell, CORRECT) for cell, proved in quick if proved is True]
        rest = explore([cell for cell, proved in quick if proved is not True], lambda cell: tried(cell.substitution))
        outcomes += [(cell, found if isinstance(found, Finding) else UNDECIDED) for cell, found in rest]
    except Unsupported:
        outcomes = [(cell, UNDECIDED) for cell in roots]
    doubtful = [cell for cell, found in outcomes if found.status != "correct"]
    if not doubtful:
        return CORRECT if outcomes else UNDECIDED
    unproved = [cell for cell, found in outcomes if found.status not in ("correct", "partial")]
    if refuted := search.refutation(unproved, _LATER_SAMPLES):
        return refuted
    if not unproved and search.partial is None:
        search.refutation(doubtful, _FIRST_SAMPLES)
    return UNDECIDED if unproved or search.partial is None else replace(search.partial, reach=_reach(outcomes))


class _Sampler:
    """Compares at samples, and keeps the first that shows an answer to be only partly right."""

    def __init__(self, domain: AllowedValues, comparison: Comparison) -> None:
        self.domain, self.comparison = domain, comparison
        self.partial: Finding | None = None

    def refutation(self, cells: Iterable[Cell], count: int, needs_value: bool = False) -> Finding | None:
        """A finding of "incorrect" at one of `count` samples of each cell, with that sample in its witness.

        With `needs_value`, a point at which the answer has no value does not count.
        """
        for cell in sorted(cells, key=lambda cell: len(cell.substitution)):
            for point in islice(self.domain.samples(cell), count):
                try:
                    found = self.comparison(point)
                except Unsupported:
                    continue
                witness = found.witness or Counterexample({}, False, True)
                found = replace(found, witness=witness._replace(point={**witness.point, **point}))
                if found.status == "incorrect" and not (needs_value and witness.given is None):
                    return found
                if found.status == "partial":
                    self.partial = self.partial or found
        return None


def _reach(outcomes: Sequence[tuple[Cell, Finding]]) -> Expr | None:
    """One interval from those of the cells. Where all is right, the comparison has given its whole range."""
    reaches = [(cell, found.reach) for cell, found in outcomes if found.reach is not None]
    if not reaches:
        return None
    end = merge([(cell, reach.end) for cell, reach in reaches])
    return build.interval(S.Zero, end, high_open=any(reach.right_open for _, reach in reaches))
