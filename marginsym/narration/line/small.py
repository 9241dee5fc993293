"""The steps to the leading term of P(0 < M <= t)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from sympy import Abs, Expr, Heaviside, Mod, S, Symbol, ceiling, floor, frac, sign

from marginsym.exact.calculus import derivative
from marginsym.exact.calculus import size as length
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import Term, compare_terms, leading, small_mass
from marginsym.exact.signs.sign import is_infinite
from marginsym.narration.line.margins import margin
from marginsym.narration.line.phrases import CONTACT, DISTANCE, density_noun, whole_eta
from marginsym.narration.line.phrases import place as where_it_lies
from marginsym.narration.wording import probability
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.segment import LENGTH, Counting, Repeated
from marginsym.probability.line.small import VanishingEnd, outward_ratio
from marginsym.probability.margin_law import has_a_value
from marginsym.probability.statistic import SmallMargins
from marginsym.steps import Approximately, Block, Letter, Maths, Role, Table, maths, step
from marginsym.steps.phrases import chain

# In operations. A longer value would make the table wider than the page, so it is given as a decimal.
_LONGEST_ENTRY = 14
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
    if all(place.is_regular for place in places):
        yield from _by_the_theorem(layout, places, found.terms[0], t)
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


def _by_the_theorem(layout: Layout, places: list[_Place], first: Term, t: Symbol) -> Iterator[Block]:
    names = {"s": CONTACT, "a": Letter("a", "coefficient"), "k": Letter("k", "order")}
    if len(places) == 1 and places[0].margin.order.is_Symbol:
        names["k"] = places[0].margin.order
    values = {"t": t, "x": layout.x, "level": layout.cut.threshold, "total": layout.cut.slope, **names}
    width = "({t}/{a})^(1/{k})" if layout.cut.slope is S.One else "({t}/({total}{a}))^(1/{k})"
    formula, local = f"2q({{s}}){width}", "$|η({x}) − {level}| ~ {a}|{x} − {s}|^{k}$"
    interval = f"$M ≤ {{t}}$ on an interval around ${{s}}$ of half-width about ${width}$"
    rows = [
        [p.point, p.margin.order, tidy(p.margin.coefficient / layout.cut.slope), tidy(p.density.coefficient)]
        for p in places
    ]
    if len(places) == 1:
        point, order, size, density = rows[0]
        values |= {"point": point, "order": order, "size": size, "density": density}
        reach = tidy((t / places[0].margin.coefficient) ** (1 / order))
        numbers = maths("2·{q}·{reach}", q=density, reach=reach) if density.is_Rational and density != 1 else None
        slope = " = |η′({s})|" * _has_a_slope(layout, point, order)
        value = chain(Maths(formula, values), numbers, first.at(t))
        is_long = all(own.is_number for own in rows[0]) and max(length(size), length(density)) > _LONGEST_ENTRY
        if is_long and not (size.is_Rational or density.is_Rational or first.coefficient.is_Rational):
            values |= {"size": Approximately(size), "density": Approximately(density)}
            digits, power = Approximately(first.coefficient), replace(first, coefficient=S.One).at(t)
            value = maths("{formula}{digits}{power}", formula=Maths(formula, values), digits=digits, power=power)
        equals = "" if isinstance(values["size"], Approximately) else " = "
        given = f"${{a}}{slope}{equals}{{size}}$" + ("" if order == names["k"] else " and ${k} = {order}$")
        yield step(
            f"Small positive margins arise only near ${{s}} = {{point}}$, where {local} with {given}. So {interval}, "
            f"on which the density is close to $q({{s}}){equals}{{density}}$. Length times density gives the "
            "formula of the boundary theorem: as ${t} ↓ 0$,",
            "{left} ~ {value}.",
            left=_left_side(layout, t),
            value=value,
            **values,
        ).that(Role.CONCLUDES)
        return
    yield step(
        f"Small positive margins arise only near the points ${{s}}$ below. If {local}, then {interval}, on which the "
        "density is close to $q({s})$. As in the boundary theorem, each point therefore contributes "
        f"${formula}$:",
        **values,
    )
    s, a, k = names.values()
    header = [s, k, a, maths("q({s})", s=s)]
    if any(length(row[-1]) > _LONGEST_ENTRY and row[-1].is_number for row in rows):
        yield Table(header, [[*row[:-1], Approximately(row[-1])] for row in rows])
    else:
        yield Table([*header, "contribution"], [[*row, p.mass.at(t)] for row, p in zip(rows, places, strict=True)])
    mixed = any(compare_terms(place.mass, first) for place in places)
    yield step("Only the points of largest order ${k}$ count in the limit." if mixed else "These terms add up.", k=k)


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
