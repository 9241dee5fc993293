"""The steps to the leading term of P(0 < M <= t)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from sympy import Abs, Expr, Heaviside, Mod, S, Symbol, ceiling, floor, frac, sign

from marginsym.exact.calculus import derivative, substitute
from marginsym.exact.calculus import size as length
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import Term, compare_terms, leading, small_mass
from marginsym.exact.signs.sign import is_infinite
from marginsym.narration.line.margins import margin
from marginsym.narration.line.phrases import CONTACT, DISTANCE, density_noun, holds_at, whole_eta
from marginsym.narration.line.phrases import place as where_it_lies
from marginsym.narration.wording import probability
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.segment import LENGTH, Counting, Repeated
from marginsym.probability.line.small import VanishingEnd, outward_ratio
from marginsym.probability.margin_law import has_a_value
from marginsym.probability.statistic import SmallMargins
from marginsym.steps import Approximately, Block, Letter, Maths, Role, Table, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import between, chain, times

# In operations. A longer value would make the table wider than the page, so it is given as a decimal.
_LONGEST_ENTRY = 14
# In operations. A longer point goes by a letter.
_LONGEST_POINT = 1
_LEADING_TERM = '{left} ~ {mass} " as " {t} ↓ 0.'


class _Place(NamedTuple):
    """One side of a point, or both if they are alike, with the leading terms there."""

    ends: list[VanishingEnd]
    margin: Term
    density: Term
    mass: Term

    @property
    def point(self) -> Expr:
        return self.ends[-1].point

    @property
    def is_power(self) -> bool:
        return not self.margin.drift and not self.density.drift and self.ends[0].segment.is_continuous

    @property
    def is_regular(self) -> bool:
        """Whether the boundary theorem's formula holds here."""
        inner = len(self.ends) == 2 and not is_infinite(self.point)
        plain = all(end.segment.measure is LENGTH for end in self.ends)
        return inner and plain and self.is_power and self.density.order is S.Zero

    def reach(self, t: Symbol) -> Expr:
        """The distance from a finite point at which the leading power of M is t."""
        return tidy((t / self.margin.coefficient) ** (1 / self.margin.order))

    def approach(self, x: Symbol) -> Maths:
        segment = self.ends[0].segment
        if isinstance(segment.measure, Counting) and segment.measure.step > 1:
            return where_it_lies(segment)
        if len(self.ends) == 2 and is_infinite(self.point):
            return maths("{x} → ±∞", x=x)
        arrow = "→" if self.ends[1:] or is_infinite(self.point) else "↓" if self.ends[0].side > 0 else "↑"
        return maths(f"{{x}} {arrow} {{point}}", x=x, point=self.point)

    def probability(self, t: Symbol, sharp: bool) -> object:
        """The leading term or, for a step function that may have none, only its order."""
        if sharp or self.ends[0].segment.is_continuous:
            return self.mass.at(t)
        # Sums are like integrals if neighbouring values are within a bounded factor.
        tail = self.ends[0].formulas()
        if all(outward_ratio(f, tail) is not S.Zero for f in (tail.margin, tail.density)):
            return maths('"of the order of " {term}', term=self.mass.at(t) / self.mass.coefficient)
        if is_infinite(self.mass.order):
            return maths('o({t}^n) " for every " n', t=t)
        return maths("{t}^(o(1))" if self.mass.order is S.Zero else "{t}^({order} + o(1))", t=t, order=self.mass.order)

    def local(self, x: Symbol, u: Symbol) -> list[Expr]:
        """M and the density, in the distance u or, in a tail, in x."""
        if not is_infinite(self.point):
            return [term.at(u) for term in (self.margin, self.density)]
        size = x if self.point is S.Infinity and len(self.ends) == 1 else Abs(x)
        terms = [term.at(1 / u).xreplace({u: size}) for term in (self.margin, self.density)]
        # A formula such as 2**-x is its own leading term, and is better left as it is.
        exact = [tidy(self.ends[0].margin), self.ends[0].segment.density]
        return [min(pair, key=length) for pair in zip(terms, exact, strict=True)] if size == x else terms


def _margin_and_density(end: VanishingEnd) -> tuple[Expr, Expr]:
    near = end.formulas()
    return near.margin, near.density if end.segment.is_continuous else end.segment.density


def _places(ends: list[VanishingEnd], x: Symbol) -> Iterator[_Place]:
    tails = [end for end in ends if is_infinite(end.point)]
    inner = groupby((end for end in ends if not is_infinite(end.point)), key=lambda end: end.point)
    for group in [*(list(group) for _, group in inner), tails]:
        local = [[leading(f, x, end.point, end.side) for f in _margin_and_density(end)] for end in group]
        alike = len(group) == 2 and group[0].side != group[1].side and local[0] == local[1]
        for own, terms in [(group, local[0])] if alike else zip(([end] for end in group), local, strict=True):
            yield _Place(own, terms[0], terms[1], small_mass([end.formulas() for end in own])[0])


def small_margins(layout: Layout, ends: list[VanishingEnd], found: SmallMargins, t: Symbol) -> Iterator[Block]:
    yield from margin(layout)
    places = list(_places(ends, layout.x))
    if len(places) == 1 and _is_exact(layout, places[0]):
        yield from _as_a_power(layout, places[0], t)
    elif len(places) == 1 and places[0].is_regular:
        yield from _around_one_point(layout, places[0], found.terms[0], t)
    elif all(place.is_regular for place in places):
        yield from _around_several_points(layout, places, found.terms[0], t)
    elif len(places) == 1:
        yield from _at_one_place(layout, places[0], found.sharp, t)
    else:
        yield from _at_several_places(layout, places, found, t)
    if len(found.terms) > 1:
        yield step("Keeping more terms in each of these expansions gives the next terms in the same way.")


def _left_side(layout: Layout, t: Symbol) -> Maths:
    """Without ties the two conventions agree, and the shorter one is written."""
    return probability(t, all(segment.sign for segment in layout.segments))


def _has_a_slope(layout: Layout, point: Expr, order: Expr) -> bool:
    """Whether the coefficient of a contact is plainly the size of the derivative of eta."""
    eta = whole_eta(layout)
    if order != 1 or eta is None or eta.has(Abs, sign, Heaviside, floor, ceiling, frac, Mod):
        return False
    return has_a_value(derivative(eta, layout.x), layout.x, point)


def _is_exact(layout: Layout, place: _Place) -> bool:
    """Whether the margin and the density are their own leading terms next to a point, with no ties or atoms."""
    if not (place.is_power and holds_at(layout, place.ends[0].segment, place.point)):
        return False
    if not all(segment.sign and segment.measure is LENGTH for segment in layout.segments):
        return False
    return all(
        tidy(substitute(f, layout.x, end.point + end.side * DISTANCE) - term.at(DISTANCE)) is S.Zero
        for end in place.ends
        for f, term in zip(_margin_and_density(end), (place.margin, place.density), strict=True)
    )


def _as_a_power(layout: Layout, place: _Place, t: Symbol) -> Iterator[Block]:
    x, point, reach, side = layout.x, place.point, place.reach(t), place.ends[0].side
    low, high = (point - reach, point + reach) if place.ends[1:] else (point, point + side * reach)[::side]

    def event(x: object) -> Maths:
        if place.ends[1:] and point is S.Zero:
            return maths("|{x}| ≤ {reach}", x=x, reach=reach)
        return between(x, low, high, "≤≤")

    if place.density.order is S.Zero:
        density = tidy(place.density.coefficient)
        working = None if density is S.One else joined("·", [density, tidy(len(place.ends) * reach)])
    else:
        density = place.density.at(Abs(x - point, evaluate=False) if place.ends[1:] else side * (x - point))
        working = maths("∫_{low}^{high} {q} d{x}", low=low, high=high, q=density, x=x)
    yield step(
        "For small ${t} > 0$, we have $M ≤ {t}$ exactly when ${event}$. The density there is ${density}$, so",
        "{value}.",
        t=t, event=event(x), density=density,
        value=chain(_left_side(layout, t), maths("P({event})", event=event(random(x))), working, place.mass.at(t)),
    ).that(Role.CONCLUDES)  # fmt: skip


def _over_the_slope(total: Expr, rise: Maths, t: Symbol) -> Maths:
    """The length of the interval around a simple crossing."""
    top, bottom = tidy(2 * t / total).as_numer_denom()
    return maths("({top})/({bottom})", top=top, bottom=times(bottom, rise))


def _around_one_point(layout: Layout, place: _Place, first: Term, t: Symbol) -> Iterator[Block]:
    x, point, total = layout.x, place.point, layout.cut.slope
    is_named = length(point) > _LONGEST_POINT
    s = CONTACT if is_named else point
    distance = Abs(x - s, evaluate=False)
    steepness, density = tidy(place.margin.coefficient), tidy(place.density.coefficient)
    has_a_slope, slope = _has_a_slope(layout, point, place.margin.order), tidy(steepness / total)
    is_long = max(length(slope), length(density)) > _LONGEST_ENTRY and first.coefficient.is_number

    def given(name: Maths, value: Expr) -> Maths:
        if is_long and value.is_number and not value.is_Rational:
            return maths("{name}{digits}", name=name, digits=Approximately(value))
        return joined(" = ", [name, value])

    height, rise = maths("q({s})", s=s), maths("|η′({s})|", s=s)
    local: object = steepness * distance**place.margin.order
    width: object = tidy(2 * place.reach(t))
    if has_a_slope:
        by_the_slope = times(total, maths("{rise}·{distance}", rise=rise, distance=distance))
        local = by_the_slope if is_long else joined(" = ", [by_the_slope, local])
        width = _over_the_slope(total, rise, t) if is_long else width
    working = maths("{width}·{q}", width=width, q=height)
    value = chain(working, first.at(t))
    if is_long and not first.coefficient.is_Rational:
        digits, power = Approximately(first.coefficient), replace(first, coefficient=S.One).at(t)
        value = maths("{working}{digits}{power}", working=working, digits=digits, power=power)
    there = ", where $η$ crosses ${level}$ with ${slope}$" * has_a_slope
    yield step(
        f"Small positive margins arise only near ${{point}}${there}. Close to that point, $M ~ {{local}}$. So "
        "$M ≤ {t}$ on an interval of length about ${width}$, on which the density is close to ${density}$. Length "
        "times density gives, as ${t} ↓ 0$,",
        "{left} ~ {value}.",
        point=joined(" = ", [CONTACT if is_named else x, point]), level=layout.cut.threshold, slope=given(rise, slope),
        local=local, t=t, width=width, density=given(height, density), left=_left_side(layout, t), value=value,
    ).that(Role.CONCLUDES)  # fmt: skip


def _around_several_points(layout: Layout, places: list[_Place], first: Term, t: Symbol) -> Iterator[Block]:
    x, s, total = layout.x, CONTACT, layout.cut.slope
    distance, rise = Abs(x - s, evaluate=False), maths("|η′({s})|", s=s)
    header: list[object]
    if all(_has_a_slope(layout, place.point, place.margin.order) for place in places):
        near = "Close to each, $M ~ {local}$. So $M ≤ {t}$ on an interval of length about ${width}$"
        header, rows = [s, rise], [[p.point, tidy(p.margin.coefficient / total)] for p in places]
    else:
        near = "Around each, the leading term of $M$ gives the length of the interval with $M ≤ {t}$"
        header = [s, "$M$", "length"]
        rows = [[p.point, tidy(p.margin.coefficient) * distance**p.margin.order, tidy(2 * p.reach(t))] for p in places]
    yield step(
        f"Small positive margins arise only near the points ${{s}}$ below. {near}, on which the density is close to "
        "$q({s})$. Each point contributes length times density:",
        s=s, t=t, local=times(total, maths("{rise}·{distance}", rise=rise, distance=distance)),
        width=_over_the_slope(total, rise, t),
    )  # fmt: skip
    header.append(maths("q({s})", s=s))
    densities = [tidy(place.density.coefficient) for place in places]
    if any(length(q) > _LONGEST_ENTRY and q.is_number for q in densities):
        yield Table(header, [[*row, Approximately(q)] for row, q in zip(rows, densities, strict=True)])
    else:
        whole = zip(rows, densities, places, strict=True)
        yield Table([*header, "contribution"], [[*row, q, place.mass.at(t)] for row, q, place in whole])
    mixed = any(compare_terms(place.mass, first) for place in places)
    yield step("Only the lowest power of ${t}$ counts in the limit." if mixed else "These terms add up.", t=t)


def _at_one_place(layout: Layout, place: _Place, sharp: bool, t: Symbol) -> Iterator[Block]:
    x, u, remote = layout.x, DISTANCE, is_infinite(place.point)
    size, density = place.local(x, u)
    values = {"where": place.approach(x), "size": size, "density": density, "t": t, "u": u, "mass": place.mass.at(t)}
    values |= {"q": _density_name([place]), "left": _left_side(layout, t)}
    opening = (
        f"Small positive margins arise only in the tail{'s' * (len(place.ends) - 1)}, as ${{where}}$. There"
        if remote
        else "Small positive margins arise only as ${where}$. At a distance ${u}$ from that point,"
    )
    continuous = place.ends[0].segment.is_continuous
    noun = "density, summed over all periods," if _repeats([place]) else "density" if continuous else "mass function"
    local = f"{opening} the margin and the {noun} satisfy"
    yield step(local, "M ~ {size},  {q} ~ {density}.", **values)
    if not continuous:
        lead, values["mass"] = (
            "Summing ${q}$ from the first point with $M ≤ {t}$ onwards gives",
            place.probability(t, sharp),
        )
        if sharp:
            yield step(lead, _LEADING_TERM, **values).that(Role.CONCLUDES)
        else:
            yield step(lead + " a step function, which is ${mass}$.", **values)
    elif place.is_power:
        power = 1 / place.margin.order
        reach = tidy((t / place.margin.coefficient) ** (-power if remote else power))
        limits = "∫_{reach}^∞" if remote else "∫_0^{reach}"
        integrand = place.density.at(1 / u if remote else u)
        sides = "2" * (len(place.ends) == 2)
        yield step(
            f"So $M ≤ {{t}}$ {'beyond' if remote else 'up to'} a distance of about ${{reach}}$"
            f"{' on either side' if sides else ''}, and as ${{t}} ↓ 0$",
            f"{{left}} ~ {sides}{limits} {'{integrand} ' * (integrand is not S.One)}d{{u}} = {{mass}}.",
            reach=reach,
            integrand=integrand,
            **values,
        ).that(Role.CONCLUDES)
    else:
        way = "from there on" if remote else "up to there"
        lead = f"Solving $M = {{t}}$ and integrating ${{q}}$ {way} gives"
        yield step(lead, _LEADING_TERM, **values).that(Role.CONCLUDES)


def _repeats(places: list[_Place]) -> bool:
    return any(isinstance(place.ends[0].segment.measure, Repeated) for place in places)


def _density_name(places: list[_Place]) -> object:
    return Letter("q", "density summed over the periods") if _repeats(places) else maths("q")


def _at_several_places(layout: Layout, places: list[_Place], found: SmallMargins, t: Symbol) -> Iterator[Block]:
    x, u, q = layout.x, DISTANCE, _density_name(places)
    distance = ", with ${u}$ the distance to the point" if any(not is_infinite(place.point) for place in places) else ""
    summed = " (summed over all periods)" if _repeats(places) else ""
    yield step(
        f"The margin tends to $0$ at the following places only. At each we take the leading terms of $M$ and of the "
        f"{density_noun(layout)} ${{q}}${summed}{distance}, and from them find the probability that $0 < M ≤ {{t}}$ "
        "there:",
        t=t,
        u=u,
        q=q,
    )
    leaders = [place for place in places if not compare_terms(place.mass, found.terms[0])]
    rows = [[p.approach(x), *p.local(x, u), p.probability(t, found.sharp and p in leaders)] for p in places]
    yield Table(["place", "$M$", q, "probability"], rows)
    remote = [is_infinite(place.point) for place in places]
    if not found.sharp:
        yield step("Their sum is a step function, with the order of the largest term.")
    elif len(leaders) == len(places):
        yield step("These terms are of the same order, so we add them.")
    elif all(is_infinite(place.point) for place in leaders) and not all(remote):
        yield step(
            "The tail dominates: a small margin is likelier far out, where $η$ only approaches ${level}$, than at any "
            "finite place. So the orders of the contacts do not give the leading term.",
            level=layout.cut.threshold,
        )
    else:
        where = [place.approach(x) for place in leaders]
        yield step(
            f"The term{'s' * (len(where) > 1)} for {{where}} dominate{'s' * (len(where) == 1)} the rest.", where=where
        )
