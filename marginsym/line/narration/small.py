"""The steps to the leading term of P(0 < M <= t)."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sympy import Expr, S, Symbol

from marginsym.exact.series import Term, compare_terms, leading, small_mass
from marginsym.exact.sign import is_infinite
from marginsym.exact.tidy import tidy
from marginsym.geometry.base import SmallMargins
from marginsym.geometry.wording import chain
from marginsym.line.layout import Layout
from marginsym.line.narration.margins import margin
from marginsym.line.narration.phrases import density_name, density_noun, letter
from marginsym.line.segment import LENGTH, Repeated
from marginsym.line.small import Source
from marginsym.steps import Block, Maths, Table, maths, step


class _Place(NamedTuple):
    """One side of a point, or both if they are alike, with the leading terms there."""

    sources: list[Source]
    margin: Term
    density: Term
    mass: Term

    @property
    def point(self) -> Expr:
        return self.sources[-1].point

    @property
    def is_power(self) -> bool:
        return not self.margin.drift and not self.density.drift and self.sources[0].segment.is_continuous

    @property
    def is_regular(self) -> bool:
        """Whether the boundary theorem's formula holds here."""
        inner = len(self.sources) == 2 and not is_infinite(self.point)
        plain = all(source.segment.measure is LENGTH for source in self.sources)
        return inner and plain and self.is_power and self.density.order is S.Zero

    def approach(self, x: Symbol) -> Maths:
        if len(self.sources) == 2 and is_infinite(self.point):
            return maths("{x} → ±∞", x=x)
        arrow = "→" if self.sources[1:] or is_infinite(self.point) else "↓" if self.sources[0].side > 0 else "↑"
        return maths(f"{{x}} {arrow} {{point}}", x=x, point=self.point)

    def local(self, x: Symbol, u: Symbol) -> list[Expr]:
        """M and the density, in the distance u or, in a tail, in x."""
        if not is_infinite(self.point):
            return [term.at(u) for term in (self.margin, self.density)]
        size = x if self.point is S.Infinity and len(self.sources) == 1 else abs(Symbol(x.name, real=True))
        return [term.at(1 / u).xreplace({u: size}) for term in (self.margin, self.density)]


def _places(sources: list[Source], x: Symbol) -> Iterator[_Place]:
    tails = [source for source in sources if is_infinite(source.point)]
    inner = groupby((source for source in sources if not is_infinite(source.point)), key=lambda source: source.point)
    for group in [*(list(group) for _, group in inner), tails]:
        local = [
            [
                leading(f, x, s.point, s.side)
                for f in (s.margin, s.end.density if s.segment.is_continuous else s.segment.site.density)
            ]
            for s in group
        ]
        alike = len(group) == 2 and group[0].side != group[1].side and local[0] == local[1]
        for own, terms in [(group, local[0])] if alike else zip(([source] for source in group), local, strict=True):
            yield _Place(own, terms[0], terms[1], small_mass([source.end for source in own])[0])


def small_margins(layout: Layout, sources: list[Source], found: SmallMargins, t: Symbol) -> Iterator[Block]:
    yield from margin(layout)
    places = list(_places(sources, layout.x))
    if all(place.is_regular for place in places):
        yield from _by_the_theorem(layout, places, found.terms[0], t)
    elif len(places) == 1:
        yield from _at_one_place(layout, places[0], found.sharp, t)
    else:
        yield from _at_several_places(layout, places, found, t)
    if len(found.terms) > 1:
        yield step("Keeping more terms in each of these expansions gives the next terms in the same way.")


def _by_the_theorem(layout: Layout, places: list[_Place], first: Term, t: Symbol) -> Iterator[Block]:
    names = {name: letter(layout, choices) for name, choices in (("s", "sz"), ("a", "acb"), ("k", "kmj"))}
    names["q"] = density_name(layout)
    values = {"t": t, "x": layout.x, "level": layout.costs.threshold, "total": layout.costs.total, **names}
    formula = "2{q}({s})({t}/({total}{a}))^(1/{k})"
    rows = [
        [p.point, p.margin.order, tidy(p.margin.coefficient / layout.costs.total), tidy(p.density.coefficient)]
        for p in places
    ]
    reason = (
        "the margin is at most ${t}$ up to a distance of about $({t}/({total}{a}))^(1/{k})$ on either side. As in the "
        "boundary theorem, the probability of that interval is its length times the density ${q}({s})$"
    )
    if len(places) == 1:
        point, order, size, density = rows[0]
        numbers = "2·{density}·({t}/({total}·{size}))^(1/{order})" if order != 1 else "2·{density}·{t}/({total}·{size})"
        values |= {"point": point, "order": order, "size": size, "density": density}
        yield step(
            "Small margins arise only near ${s} = {point}$. There $|η({x}) − {level}| ~ {a}|{x} − {s}|^{k}$ with "
            f"${{a}} = {{size}}$ and ${{k}} = {{order}}$, so {reason}, to leading order:",
            "{value}.",
            value=chain(Maths(formula, values), Maths(numbers, values), first.at(t)),
            **values,
        )
        return
    yield step(
        "Small margins arise only near the points ${s}$ of the table. If $|η({x}) − {level}| ~ {a}|{x} − {s}|^{k}$ at such "
        f"a point, then {reason}, to leading order, which is ${formula}$.",
        **values,
    )
    s, a, k, q = names.values()
    yield Table(
        [f"${s}$", f"${k}$", f"${a}$", f"${q}({s})$", "probability"],
        [[*row, place.mass.at(t)] for row, place in zip(rows, places, strict=True)],
    )
    mixed = any(compare_terms(place.mass, first) for place in places)
    yield step("Only the points of largest order ${k}$ count in the limit." if mixed else "We add these terms.", k=k)


def _at_one_place(layout: Layout, place: _Place, sharp: bool, t: Symbol) -> Iterator[Block]:
    x, u, remote = layout.x, letter(layout, "uvh"), is_infinite(place.point)
    size, density = place.local(x, u)
    values = {"where": place.approach(x), "size": size, "density": density, "t": t, "u": u, "mass": place.mass.at(t)}
    values["q"] = density_name(layout)
    opening = (
        "Small positive margins arise only in the tail, as ${where}$. There"
        if remote
        else "Small positive margins arise only as ${where}$. At a distance ${u}$ from that point,"
    )
    continuous = place.sources[0].segment.is_continuous
    noun = "density, summed over all periods," if _repeats([place]) else "density" if continuous else "mass function"
    local = f"{opening.replace('tail,', 'tails,') if len(place.sources) == 2 else opening} the margin and the {noun} satisfy"
    yield step(local, "M ~ {size},  {q} ~ {density}.", **values)
    if not continuous:
        verdict = "the leading term" if sharp else "a step function of the order of"
        values["mass"] = values["mass"] if sharp else place.mass.at(t) / place.mass.coefficient
        yield step(
            f"Summing ${{q}}$ from the first point with $M ≤ {{t}}$ onwards gives {verdict} ${{mass}}$.", **values
        )
    elif place.is_power:
        power = 1 / place.margin.order
        reach = tidy((t / place.margin.coefficient) ** (-power if remote else power))
        limits = "∫_{reach}^∞" if remote else "∫_0^{reach}"
        sides = "2" * (len(place.sources) == 2)
        yield step(
            f"So $M ≤ {{t}}$ {'beyond' if remote else 'up to'} a distance of about ${{reach}}$"
            f"{' on either side' if sides else ''}, and to leading order this has the probability",
            f"{sides}{limits} {{integrand}} d{{u}} = {{mass}}.",
            reach=reach,
            integrand=place.density.at(1 / u if remote else u),
            **values,
        )
    else:
        way = "from there on" if remote else "up to there"
        yield step(f"Solving $M = {{t}}$ and integrating ${{q}}$ {way} gives the leading term ${{mass}}$.", **values)


def _repeats(places: list[_Place]) -> bool:
    return any(isinstance(place.sources[0].segment.measure, Repeated) for place in places)


def _at_several_places(layout: Layout, places: list[_Place], found: SmallMargins, t: Symbol) -> Iterator[Block]:
    x, u, q = layout.x, letter(layout, "uvh"), density_name(layout)
    distance = ", with ${u}$ the distance to the point" if any(not is_infinite(place.point) for place in places) else ""
    summed = " (summed over all periods)" if _repeats(places) else ""
    yield step(
        f"Small positive margins arise only where $M$ tends to $0$. At each such place we take the leading terms of $M$ "
        f"and of the {density_noun(layout)} ${{q}}${summed}{distance}, solve $M = {{t}}$, and find the probability of the "
        f"points with a smaller margin{'' if found.sharp else ', up to a bounded factor'}:",
        t=t,
        u=u,
        q=q,
    )
    rows = [[place.approach(x), *place.local(x, u), place.mass.at(t)] for place in places]
    yield Table(["place", "$M$", f"${q}$", "probability"], rows)
    leaders = [place for place in places if not compare_terms(place.mass, found.terms[0])]
    remote = [is_infinite(place.point) for place in places]
    if len(leaders) == len(places):
        yield step("These terms are of the same order, so we add them.")
    elif all(is_infinite(place.point) for place in leaders) and not all(remote):
        yield step(
            "The tail dominates: far from $S$, where $η$ only approaches ${level}$, there are more small margins than "
            "at the contacts, whose orders therefore do not give the exponent.",
            level=layout.costs.threshold,
        )
    else:
        where = [place.approach(x) for place in leaders]
        yield step(
            f"The term{'s' * (len(where) > 1)} from {{where}} dominate{'s' * (len(where) == 1)} the rest.", where=where
        )
