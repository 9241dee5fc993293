"""A cell: the scope in which a computation runs, and its parts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from sympy import Basic, Expr, Mod, S, Symbol

from marginsym.cells.proofs.relaxation import is_proved_nonempty
from marginsym.cells.ranges import ValueRange
from marginsym.cells.region import ParameterRegion
from marginsym.cells.samples import is_connected, sample
from marginsym.cells.signs import ANY, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Fact, PossibleSigns, Signs, only
from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import coefficients, factored, linear
from marginsym.exact.balls.enclose import enclosed_sign
from marginsym.exact.calculus import depends, size, substitute, symbols_of
from marginsym.exact.signs import scope
from marginsym.exact.signs.sign import compare, steady_sign

# Splitting need not end, as when each part names a new pivot. An answer with so many conditions is of no use.
_MAX_FACTS = 80
# Up to this size, as for a - 1, a proof is cheaper than finding a sample point.
_QUICKLY_PROVED_SIZE = 6
Value = TypeVar("Value", bound=Basic)


class Split(BaseException):
    """The sign of `pivot` varies on `cell`. No `except Exception` on the way to the driver may stop this."""

    def __init__(self, cell: Cell, pivot: Expr) -> None:
        self.cell, self.pivot = cell, pivot


def sign_refusal(expr: Expr, reason: str) -> Unsupported:
    """The refusal that names a sign, and the assumption that would settle it."""
    shown = brief(expr, 400)
    return Unsupported(f"the answer needs the sign of {shown}, {reason}; settle it with assume={shown} > 0, or < 0")


@dataclass(frozen=True, eq=False, repr=False)
class Cell:
    """The parameter values at which every fact of `history` holds.

    `substitution` gives the parameters that equations fix, and `region` is the same set in the remaining ones.

    >>> from sympy import Symbol, sqrt
    >>> from marginsym.cells import root_cell
    >>> theta = Symbol("theta")
    >>> [cell] = root_cell([theta], theta > 1)
    >>> cell.sign(sqrt(theta) - theta), cell.known_sign(theta - 2)
    (-1, None)
    """

    region: ParameterRegion
    history: tuple[Fact, ...] = ()
    substitution: Mapping[Symbol, Expr] = field(default_factory=dict)
    # The cell whose computation brought in further symbols, and so opened this one.
    outer: Cell | None = None
    # If the cell is an open interval of a variable over each point of `outer`: that variable, and a point inside.
    section: tuple[Symbol, Expr] | None = None

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return self.region.symbols

    def apply(self, value: Value) -> Value:
        """`value` with the substitution made."""
        for x, replacement in self.substitution.items():
            value = substitute(value, x, replacement)
        return value

    @cached_property
    def _found(self) -> dict[Expr, PossibleSigns]:
        """The signs that are known so far, starting with those that the history states."""
        return {expr: PossibleSigns(signs) for expr, signs in self.history if len(signs) == 1}

    @cached_property
    def box(self) -> Cell:
        """The larger cell that has only the constant bounds, on which signs come cheaply."""
        return replace(self, region=self.region.box)

    def find(self, expr: Expr) -> PossibleSigns:
        """The possible signs of `expr`, which has none if it is real nowhere. This never splits the cell."""
        if (found := self._found.get(expr)) is None:
            found = self._found[expr] = self.region.find_if_real(self.apply(expr))
        return found

    def sign(self, expr: Expr) -> int:
        """The one sign of `expr` on the cell. If there may be several, this raises `Split`."""
        signs, pivot = self.find(expr)
        if len(signs) == 1:
            return min(signs)
        if not signs and self.section is None and self.region.domain_obstacle(self.apply(expr)) is None:
            # A real number without a sign: the facts contradict each other, and the cell has no parts.
            raise Split(self, self.apply(expr))
        if pivot is None:
            self.require_inhabited()
            raise Unsupported(f"{brief(expr)} is not a real number for some values of its parameters; use assume=")
        if foreign := symbols_of(pivot).difference(self.symbols):
            raise Unsupported(f"cannot tell the sign of {brief(expr)}, which depends on {min(map(str, foreign))}")
        raise Split(self, pivot)

    def signs(self, expr: Expr) -> Signs:
        """The signs that quick methods leave possible. All of them, unless `expr` is proved to be real throughout."""
        try:
            return (self._found.get(expr) or self.region.quick.find_if_real(self.apply(expr))).signs or ANY
        except Unsupported:
            return ANY

    def known_sign(self, expr: Expr) -> int | None:
        """The one sign of `expr` if quick methods prove it, and otherwise None."""
        signs = self.signs(expr)
        return min(signs) if len(signs) == 1 else None

    def steady_sign(self, expr: Expr) -> int:
        """As `sign`, for what the caller has proved to be continuous and nowhere 0, so that one point may tell."""
        known = self._found.get(expr)
        if known is None or len(known.signs) != 1:
            known = self._found[expr] = PossibleSigns(only(self._steady_sign(expr)))
        return min(known.signs)

    def _steady_sign(self, expr: Expr) -> int:
        """By the intermediate value theorem at one point if the cell is connected, and otherwise by a proof."""
        plain = self.apply(expr)
        if self.section is not None:
            with scope.within(self.outer):
                return steady_sign(substitute(plain, *self.section))
        # One number is cheaper than a proof, except for the simplest expressions.
        if size(plain) > _QUICKLY_PROVED_SIZE and (found := self._sampled_sign(plain)):
            return found
        signs = self.find(expr).signs - ZERO
        return min(signs) if len(signs) == 1 else self._sampled_sign(plain) or self.sign(expr)

    def _sampled_sign(self, expr: Expr) -> int | None:
        """The sign at one point if the cell is connected, and otherwise None."""
        symbols = symbols_of(expr)
        if not symbols <= set(self.symbols) or not self._connected(self.region.linked(symbols)) or self.point is None:
            return None
        return enclosed_sign(expr, {x: self.point[x] for x in symbols})

    def _connected(self, symbols: frozenset[Symbol]) -> bool:
        if symbols not in self._connections:
            self._connections[symbols] = is_connected(self.region, symbols)
        return self._connections[symbols]

    @cached_property
    def _connections(self) -> dict[frozenset[Symbol], bool]:
        return {}

    @cached_property
    def point(self) -> dict[Symbol, Expr] | None:
        """Values of the remaining parameters that lie in the cell, if a search finds some."""
        return sample(self.region, [x for x in self.symbols if x not in self.substitution])

    @cached_property
    def inhabited(self) -> bool:
        """Whether the cell is proved not to be empty. Few are kept without that proof."""
        return not self.region.facts or self.point is not None or is_proved_nonempty(self.region)

    def require_inhabited(self) -> None:
        """Refuse to report on a cell that may be empty."""
        if not self.inhabited:
            raise sign_refusal(list(self.region.facts)[-1], "and cannot tell which signs occur")

    def parts(self, pivot: Expr) -> list[Cell]:
        """The cell, cut up by the sign of a pivot that it has named."""
        found = [part for s in sorted(self.region.signs(pivot)) for part in self.restricted(pivot, only(s))]
        for part in found:
            part._found.update(item for item in self._found.items() if len(item[1].signs) == 1)
        return found

    def where(self, expr: Expr, allowed: Signs, *, or_unreal: bool = False) -> list[Cell]:
        """The disjoint parts on which `expr` is real and has one of the allowed signs."""
        signs, pivot = self.find(expr)
        if not signs & allowed:
            return [self] if or_unreal and not signs else []
        if signs <= allowed and (len(signs) == 1 or self.region.domain_obstacle(self.apply(expr)) is None):
            return [self]
        assert pivot is not None
        found, whole = {}, set()
        for s in sorted(self.region.signs(pivot)):
            parts = self.restricted(pivot, only(s))
            found[s] = [piece for part in parts for piece in part.where(expr, allowed, or_unreal=or_unreal)]
            if found[s] == parts:
                whole.add(s)
        # A boundary stays with its neighbour, so that a <= 1 is one cell.
        for side in (-1, 1):
            if {0, side} <= whole and found[0] and found[side]:
                found[side], found[0] = self.restricted(pivot, ZERO | only(side)), []
        return [part for parts in found.values() for part in parts]

    def with_record(self, expr: Expr, signs: Signs) -> Cell:
        """The same cell, with a fact that holds on it put on record."""
        return replace(self, history=(*self.history, (expr, signs)))

    def assuming(self, expr: Expr, signs: Signs) -> Cell:
        """The part where a real expression has these signs, without elimination or a look at whether it is empty."""
        x, *others = symbols_of(expr)
        if not others and not depends(value := x - expr, x) and 0 not in signs:
            return self.with_record(expr, signs)._changed(
                bounds={**self.region.bounds, x: self.region.range(x).cut(value, signs)}
            )
        return self.with_record(expr, signs)._changed(facts={**self.region.facts, expr: signs})

    @cached_property
    def _children(self) -> dict[Fact, list[Cell]]:
        return {}

    def restricted(self, pivot: Expr, signs: Signs) -> list[Cell]:
        """The parts where the pivot has these signs. They are kept, so that what is proved on them serves again."""
        if (pivot, signs) not in self._children:
            self._children[pivot, signs] = self._restricted(pivot, signs)
        return list(self._children[pivot, signs])

    def _restricted(self, pivot: Expr, signs: Signs) -> list[Cell]:
        """The fact becomes a parity, a bound, or for an equation the value of a symbol, where it can."""
        if len(self.history) > _MAX_FACTS:
            raise sign_refusal(pivot, f"after {_MAX_FACTS} others")
        cell, region = self.with_record(pivot, signs), self.region
        x, *others = region.in_order(symbols_of(pivot))
        if isinstance(pivot, Mod) and pivot.args == (x, 2) and region.is_whole(x):
            return cell._changed(parities={**region.parities, x: min(signs)})._bounded(x, region.range(x))
        if not others and not depends(value := x - pivot, x) and signs != NONZERO:
            return cell._bounded(x, region.range(x).cut(value, signs))
        cell = cell._changed(facts={**region.facts, pivot: signs & region.facts.get(pivot, ANY)})
        if signs == ZERO:
            own = [y for y in (x, *others) if self.outer is None or y not in self.outer.symbols]
            for y in sorted(own, key=lambda y: (bool(y.is_integer), linear(pivot, y) is None)):
                value = _solved_for(cell.region, pivot, y)
                if value is not None and (not y.is_integer or region.is_whole(value)):
                    return self.with_record(pivot, signs)._eliminated(y, value)
        return [cell]

    def _changed(self, **changes: Any) -> Cell:
        """The same cell with other fields in its region."""
        return replace(self, region=replace(self.region, **changes))

    def _bounded(self, x: Symbol, span: ValueRange) -> list[Cell]:
        """The part where `x` lies in a narrower range, which may hold one value or none."""
        span = span.for_integers(self.region.parity(x)) if x.is_integer else span
        order = compare(span.low, span.high)
        if order < 0:
            cell = self._changed(bounds={**self.region.bounds, x: span})
            facts = (fact for fact in self.region.facts.items() if depends(fact[0], x))
            return [cell] if all(cell.region.box.quick.allows(*fact) for fact in facts) else []
        if order > 0 or not (span.holds_low and span.holds_high):
            return []
        return self.with_record(x - span.low, ZERO)._eliminated(x, span.low)

    def _eliminated(self, x: Symbol, value: Expr) -> list[Cell]:
        """The parts where `x` is `value`. What was known of `x` becomes a condition on the other parameters."""
        region = self.region
        pending = [*region.range(x).facts(x), *((e, signs) for e, signs in region.facts.items() if depends(e, x))]
        if (parity := region.parity(x)) is not None:
            pending.append(((-S.One) ** (value + parity), POSITIVE))
        substitution = {y: substitute(old, x, value) for y, old in self.substitution.items()}
        cell = replace(self, region=region.without(x), substitution={**substitution, x: value})
        # The facts are asked for anew, since the record of them would answer at once.
        found = all_where([replace(cell, history=())], [(value, ANY), *pending])
        return [replace(part, history=self.history + part.history) for part in found]


def _solved_for(region: ParameterRegion, expr: Expr, x: Symbol) -> Expr | None:
    """The value of `x`, if only one can make `expr` vanish and it is plain to see."""
    found = coefficients(expr, x) or []
    if len(found) < 2 or any(c is not S.Zero for c in found[1:-1]):
        return None
    # Where the leading coefficient is 0, the constant term would have to be 0 too.
    if 0 in region.signs(found[-1]) and 0 in region.signs(found[0]):
        return None
    value, degree = factored(-found[0] / found[-1]), len(found) - 1
    if degree == 1 or (region.signs(x) <= NONNEGATIVE and region.without(x).signs(value) <= NONNEGATIVE):
        return value ** (S.One / degree)
    return None


def all_where(cells: list[Cell], facts: Iterable[Fact]) -> list[Cell]:
    """The disjoint parts of the cells on which all the facts hold."""
    for expr, signs in facts:
        cells = [part for cell in cells for part in cell.where(expr, signs)]
    return cells
