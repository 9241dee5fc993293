"""The hypotheses and the formula of the boundary theorem, for one real feature."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from sympy import Add, Expr, S

from marginsym.decision.line_contacts import ContactExpansion, contact_expansions
from marginsym.errors import Unsupported
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import Term, limit
from marginsym.exact.series.scale import Monomial
from marginsym.exact.signs.sign import by_value, compare, is_infinite, sign
from marginsym.geometry.line import LineGeometry
from marginsym.geometry.rounded import RoundedGeometry
from marginsym.narration.boundary.phrases import LETTERS
from marginsym.probability.line.joint import Regression
from marginsym.probability.line.layout import Junction, Layout
from marginsym.probability.line.segment import LENGTH, POINT, Segment
from marginsym.probability.line.small import vanishing_ends
from marginsym.steps import Block, Maths, Worked, joined, maths, step
from marginsym.steps.letters import LEVEL_LETTER
from marginsym.steps.phrases import chain, times
from marginsym.theorems.boundary.evidence import EMPTY, attempted, of_integer_orders, without_a_density
from marginsym.theorems.record import Evidence, proved, refuted


def hypotheses(geometry: LineGeometry) -> list[Evidence]:
    """Those on the surroundings of S are left out unless S is a finite set without mass."""
    layout = geometry.layout
    if isinstance(geometry, RoundedGeometry):
        return [refuted("(i) The support is not compact: it is unbounded.")]
    found = [attempted("i", lambda: _compact(layout))]
    if not any(stretch.is_continuous for stretch in layout.stretches):
        return [*found, without_a_density("the law consists of atoms")]
    found += [attempted("ii", lambda: _continuous(layout)), attempted("iii", lambda: _isolated(geometry))]
    if found[-1].holds is S.true and not _contacts_repeat(layout):
        found.append(attempted("iv", lambda: _interior(layout)))
        found.append(attempted("v", lambda: _positive_density(layout)))
        found.append(attempted("vi", lambda: _integer_orders(geometry)))
    return found


def _contacts_repeat(layout: Layout) -> bool:
    return any(expansion.junction.measure is not LENGTH for expansion in contact_expansions(layout))


def _place(layout: Layout, point: Expr) -> Maths:
    return maths("{x} = {point}", x=layout.x, point=point)


def _sides(junction: Junction) -> list[tuple[Segment, int]]:
    return [(segment, side) for segment, side in ((junction.left, -1), (junction.right, 1)) if segment is not None]


def _compact(layout: Layout) -> Evidence:
    ends = [end for stretch in layout.stretches for end in stretch.hull()]
    if far := [end for end in dict.fromkeys(ends) if is_infinite(end)]:
        return refuted("(i) The support is not compact: it reaches to {ends}.", ends=far)
    low, high = min(ends, key=by_value), max(ends, key=by_value)
    return proved("(i) The support is closed, and lies in $[{low}, {high}]$, so it is compact.", low=low, high=high)


def _continuous(layout: Layout) -> Evidence:
    """Eta is analytic within each segment, so only their ends and the atoms matter."""
    if any(segment.is_damped for segment in layout.segments):
        raise Unsupported("cannot follow a damped wave through all its periods")
    atoms = [segment for segment in layout.segments if segment.measure is POINT]
    for junction in layout.junctions:
        point = junction.point
        values = [layout.eta_beside(*side) for side in _sides(junction)]
        values += [atom.eta for atom in atoms if not compare(atom.low, point)]
        # Class densities are only fixed up to null sets, but a formula for eta means what it says at each point.
        if isinstance(layout.posed, Regression) and (own := layout.eta_at(point)) is not None:
            values.append(own)
        for first, second in combinations(values, 2):
            if compare(first, second):
                return refuted(
                    "(ii) The function $η$ is not continuous: at ${place}$ it jumps between ${first}$ and ${second}$.",
                    place=_place(layout, point),
                    first=tidy(first),
                    second=tidy(second),
                )
    if any(segment.is_lattice for segment in layout.segments):
        raise Unsupported("cannot compare eta on a lattice with eta beside it")
    return proved("(ii) The function $η$ is continuous on the support: it is piecewise analytic, and has no jump.")


def _isolated(geometry: LineGeometry) -> Evidence:
    layout = geometry.layout
    for tie in layout.ties():
        if tie.is_continuous:
            return refuted(
                "(iii) The threshold set $S$ is no hypersurface: it holds the interval $({low}, {high})$.",
                low=tie.low,
                high=tie.high,
            )
        point = tie.low if tie.measure is POINT else tie.measure.member(tie.low, tie.high)  # type: ignore[attr-defined]
        return refuted("(v) There is no density near $S$: it holds the atom ${place}$.", place=_place(layout, point))
    if not contact_expansions(layout):
        return EMPTY
    found = geometry.threshold_set().result
    return proved("(iii) The threshold set $S = {found}$ is not empty, and its points are isolated.", found=found)


def _interior(layout: Layout) -> Evidence:
    for expansion in contact_expansions(layout):
        if len(_sides(expansion.junction)) < 2:
            place = _place(layout, expansion.junction.point)
            return refuted("(iv) The point ${place}$ of $S$ lies on the edge of the support.", place=place)
    return proved("(iv) The support holds an interval around each point of $S$.")


def _densities(layout: Layout, junction: Junction) -> list[Expr]:
    """The limits from the sides that lie in the support."""
    return [tidy(limit(segment.density, layout.x, segment.end(side), side)) for segment, side in _sides(junction)]


def _positive_density(layout: Layout) -> Evidence:
    values = []
    for expansion in contact_expansions(layout):
        point, densities = expansion.junction.point, _densities(layout, expansion.junction)
        first, last, place = densities[0], densities[-1], _place(layout, point)
        if any(map(is_infinite, densities)):
            return refuted("(v) The density is unbounded at the point ${place}$ of $S$.", place=place)
        if compare(first, last):
            text = "(v) The density jumps from ${first}$ to ${last}$ at the point ${place}$ of $S$."
            return refuted(text, first=first, last=last, place=place)
        if not sign(first):
            return refuted("(v) The density is $0$ at the point ${place}$ of $S$.", place=place)
        values.append(maths("q({s}) = {q}", s=point, q=first))
    return proved("(v) The density is continuous and positive near $S$, with {values}.", values=values)


def _integer_orders(geometry: LineGeometry) -> Evidence:
    layout, orders, terms = geometry.layout, [], []
    for expansion in contact_expansions(layout):
        point = expansion.junction.point
        place, sides = _place(layout, point), [term for term in (expansion.left, expansion.right) if term is not None]
        left, right = sides[0], sides[-1]
        if any(term.drift or not sign(term.order) for term in sides):
            return refuted(
                "(vi) The contact at ${place}$ has no order: no positive power of the distance fits it.", place=place
            )
        if compare(left.order, right.order):
            text = "(vi) At ${place}$, the order is ${left}$ on the left and ${right}$ on the right."
            return refuted(text, place=place, left=left.order, right=right.order)
        if compare(_size(left), _size(right)):
            text = "(vi) At ${place}$, the coefficient has the size ${left}$ on the left and ${right}$ on the right."
            return refuted(text, place=place, left=_size(left), right=_size(right))
        order = right.order
        if len(sides) == 2:
            turn = sign(left.coefficient) * sign(right.coefficient)
        elif order.is_integer:  # on an edge, one side is all that there is to compare
            turn = -1 if sign(order % 2) else 1
        else:
            turn = 1
        orders.append((place, order, turn))
        coefficient = tidy(right.coefficient * (turn if expansion.right is None else 1))
        near = LETTERS["u"] if point == 0 else maths("{s} + {u}", s=point, u=LETTERS["u"])
        term = coefficient * LETTERS["u"] ** order
        terms.append(maths("η({near}) − {level} ~ {term}", near=near, level=layout.cut.threshold, term=term))
    text = "(vi) Each contact has an integer order: as ${u} → 0$, we have {terms}."
    return of_integer_orders(orders, proved(text, u=LETTERS["u"], terms=terms))


def _size(term: Term) -> Expr:
    return tidy(sign(term.coefficient) * term.coefficient)


def formula(geometry: LineGeometry) -> Worked[Term] | None:
    """The right side of the theorem, if each point of S has an order, a coefficient up to its sign, and a density."""
    layout = geometry.layout
    if isinstance(geometry, RoundedGeometry) or layout.ties():
        return None
    if _contacts_repeat(layout):
        raise Unsupported("cannot add up infinitely many contacts")
    expansions = contact_expansions(layout)
    known = [values for expansion in expansions if (values := _local_values(layout, expansion))]
    if not known or len(known) < len(expansions):
        return None
    k = max((order for order, _, _ in known), key=by_value)
    top = [(tidy(layout.cut.slope * size), q) for order, size, q in known if not compare(order, k)]
    term = Term(tidy(2 * Add(*(q * size ** (-1 / k) for size, q in top))), Monomial((-1 / k,)))
    shares = [q if size == 1 else times(q, maths("{size}^({e})", size=size, e=-1 / k)) for size, q in top]
    whole = maths("2{power}·{sum}", power=LEVEL_LETTER ** (1 / k), sum=joined(" + ", shares))
    opening = "The order is ${k}$" if len(top) == len(known) else "Only the largest order, ${k}$, counts"
    told = step(opening + ", so the formula gives", "{value}.", k=k, value=chain(whole, term.at(LEVEL_LETTER)))
    return Worked(term, lambda: [told])


def _local_values(layout: Layout, expansion: ContactExpansion) -> tuple[Expr, Expr, Expr] | None:
    """The order, |a| and q, if they are finite and the same on both sides."""
    sides = [term for term in (expansion.left, expansion.right) if term is not None]
    densities = _densities(layout, expansion.junction)
    if any(term.drift or not sign(term.order) for term in sides) or any(map(is_infinite, densities)):
        return None
    left, right = ((sides[end].order, _size(sides[end]), densities[end]) for end in (0, -1))
    return None if any(map(compare, left, right)) else right


def remote_margins(geometry: LineGeometry) -> Iterator[Block]:
    """The tails that hold small margins."""
    if far := [*dict.fromkeys(end.point for end in vanishing_ends(geometry.layout) if is_infinite(end.point))]:
        yield step(
            "The tails hold small margins, far from $S$: as {far}, the margin tends to $0$.",
            far=[maths("{x} → {end}", x=geometry.layout.x, end=end) for end in far],
        )
