"""The steps of the boundary theorem: each hypothesis with its reason, and then the constant."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from sympy import Add, Expr, Integral, Mul, S, Symbol, Tuple, log, oo

from marginsym.decision.boundary.charts import Chart
from marginsym.decision.boundary.germs import Germ, PolygonEdge
from marginsym.decision.boundary.loci import Contribution, Locus, RegularLocus, coefficient, collected, on_piece
from marginsym.decision.boundary.part import Rate, SignedPatch
from marginsym.decision.boundary.surface import cofactors
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import size
from marginsym.exact.forms.tidy import tidy
from marginsym.narration.boundary.phrases import (
    LETTERS,
    equation_of,
    excess_of,
    factoring,
    local_names,
    lowest_terms,
    over_one_denominator,
    place_of,
)
from marginsym.narration.wording import margin_definition
from marginsym.probability.space.algebra.formulas import at, comparison, gradient
from marginsym.probability.space.data import Field
from marginsym.steps import Block, Letter, Maths, Step, Table, joined, maths, step
from marginsym.steps.phrases import added, chain, differential

# With more, the display shows only their total.
_MOST_INTEGRALS = 4
# With more places that bring the leading order, only the first is worked through.
_MOST_TOLD = 3

_SCALE, _CONSTANT = Letter("r", "scale"), Letter("C", "leading coefficient")


def _size(rate: Rate, t: Symbol) -> Expr:
    return t**rate.exponent * log(1 / t) ** rate.logs


def _margin(field: Field) -> Block:
    return step(
        "The margin ${margin}$ vanishes only on the threshold set $S$, where $η = {level}$.",
        margin=margin_definition(field.cut),
        level=field.cut.threshold,
    )


def gap(field: Field, parts: Sequence[SignedPatch]) -> Iterator[Block]:
    yield _margin(field)
    for part in parts:
        yield from factoring(field, part)
    if not parts:
        yield step("The margin is $0$ throughout, so there are no positive margins.")
    elif all(part.is_bounded for part in parts):
        yield step("A continuous function without zeros on a compact set stays away from $0$, so there is a gap.")
    else:
        yield step("The margin also stays away from $0$ outside a large box, so there is a gap.")


def small_margins(
    field: Field, light: Mapping[SignedPatch, bool], shares: Sequence[Contribution], lesser: Sequence[Locus], t: Symbol
) -> Iterator[Block]:
    yield _margin(field)
    for part in light:
        yield from factoring(field, part)
    yield _away(light)
    are_alike = len(shares) > _MOST_TOLD and all(
        share.weights and not isinstance(share.locus, Germ) for share in shares
    )
    for index, share in enumerate(shares[:1] if are_alike else shares):
        name = maths("{C}", C=_CONSTANT if len(shares) == 1 else Letter(f"C_{index + 1}", _CONSTANT.meaning))
        locus = share.locus
        if isinstance(locus, Germ):
            steps = _germ(field, locus, name, t)
        else:
            steps = (_smooth if len(locus.cores) == 1 else _crossing)(field, locus, name, t)
        # Each share gives the letters new meanings, so a step that an earlier one had too is no repeat.
        for block in (*steps, *surface_integral(field, share, name)):
            yield replace(block, values={**block.values, "share": index}) if isinstance(block, Step) else block
    if are_alike:
        yield step("The table gives the constant of each such place, found in the same way.")
        yield Table(["place", "constant"], [[_place(field, share.locus), share.constant] for share in shares])
    told: list[Block] = []
    for locus in lesser:
        if (remark := _lesser(field, locus, shares[0].locus.rate, t)) not in told:
            told.append(remark)
    yield from told
    if len(shares) > 1 and all(share.weights for share in shares):
        constants = [share.constant for share in shares]
        yield step("These add up to", "{sum}.", sum=chain(_CONSTANT, added(constants), collected(constants)))


def _place(field: Field, locus: Locus) -> Maths:
    """A crossing, or a piece of the threshold set with the side of it that the patch has."""
    assert isinstance(locus, RegularLocus)
    if locus.cores[1:]:
        return (
            place_of(locus.chart.images)
            if locus.chart
            else joined('" and "', [equation_of(field, c) for c in locus.cores])
        )
    [core], ways = locus.cores, _sides(locus)
    side = comparison(ways[0] * core, ">", field.features)
    return maths("{piece}" if ways[1:] else '{piece}  "from" {side}', piece=equation_of(field, core), side=side)


def _sides(locus: RegularLocus) -> list[int]:
    """The signs that the function of a smooth piece takes on its patch."""
    part, [core] = locus.part, locus.cores
    return [way for way in (-1, 1) if not cofactors(part, {core: S(way)}).is_outside(part.box)]


def _away(light: Mapping[SignedPatch, bool]) -> Block:
    if all(part.is_bounded for part in light):
        where = "it" if len(light) == 1 else "each of these regions"
        return step(
            f"The support is compact, and the margin is continuous on {where}. So outside any neighbourhood of the "
            "threshold set $S$ it has a positive lower bound. Thus no small margins lie away from $S$."
        )
    if any(light.values()):
        return step(
            "The support is unbounded. But far out the density falls faster than any power of the rate at which the "
            "margin can flatten. So the tails do not change the leading term, and within any "
            "ball no small margins lie away from the threshold set $S$."
        )
    return step(
        "The support is unbounded, but outside a large box the margin has a positive lower bound. The box is compact, "
        "so no small margins lie away from the threshold set $S$."
    )


def _smooth(field: Field, locus: RegularLocus, name: Maths, t: Symbol) -> Iterator[Block]:
    part, [core], names = locus.part, locus.cores, LETTERS
    say = partial(step, **names)
    ways = _sides(locus)
    order, power, both = part.margin.order(core), part.density.order(core), len(ways) == 2
    singular = [place_of(point) for point in part.degenerate_points((core,))]
    save = ", save at ${singular}$" * bool(singular)
    side = f"${{rho}} {'<>'[ways[0] > 0]} 0$"
    distance = "At a signed distance ${u}$ from it" if both else f"At a distance ${{u}}$ from it on the side {side},"
    yield say(
        "Let ${rho} = {core}$. "
        f"Its gradient ${{slope}}$ does not vanish where ${{rho}} = 0${save}, so this piece of $S$ is smooth.",
        core=core,
        slope=Tuple(*map(tidy, gradient(core, field.features))),
        singular=singular,
    )
    yield say(
        f"{distance} along the normal, we have ${{near}}$, so ${{excess}} ~ {{term}}$ with",
        "{a} = {value}.",
        near=maths("{rho} ~ ‖∇{rho}‖·{u}" if both else "|{rho}| ~ ‖∇{rho}‖·{u}", **names),
        excess=excess_of(field),
        term=maths("{a}·{u}" if order == 1 else "{a}·{u}^{k}", k=order, **names),
        value=over_one_denominator(coefficient(part, core, ways[-1], field.cut)),
    )
    if others := [other for other in part.pieces if other != core and part.meets((core, other))]:
        yield step(
            "This vanishes where the piece meets ${others}$, but so slowly that the integral below converges.",
            others=joined('" or "', [equation_of(field, other) for other in others]),
        )
    elif not singular and any(other != core and part.meets((core, other)) for other in part.margin.orders):
        yield step("Where this is infinite, the strip below only narrows.")
    elif not singular:
        yield say(f"This is continuous and nowhere $0$ on the piece ${{rho}} = 0${'' if both else ', for ' + side}.")
    density = tidy(on_piece(part.density.near({core: S(ways[-1])}), core))
    steepness = "|{a}|" if field.cut.slope is S.One else "({c}|{a}|)"
    ratio = maths("{t}/" + steepness, t=t, c=field.cut.slope, **names)
    width = ratio if order == 1 else maths("({ratio})^{e}", ratio=ratio, e=1 / order)
    sides = "On each side" if both else f"On the side {side}"
    values = {"t": t, "width": width, "q": density, "b": power, "C": name, "c": field.cut.slope}
    values |= {"size": _size(locus.rate, t), "e": -locus.rate.exponent, "n": len(ways) / (power + 1)}
    if power == 0:
        text, weight = "the density is continuous, with $q = {q}$ on $S$", "q"
    else:
        text, weight = "the density is about $q·|{rho}|^{b}$, with $q = {q}$", "q·‖∇{rho}‖" + "^{b}" * (power != 1)
    count = "" if values["n"] == 1 else "{n}"
    if any(part.meets((core, other)) for edge in part.edges for other in edge.orders if other != core):
        yield step("The piece meets the edge of the region in a set of no area, so only its part inside counts.")
    yield say(
        f"{sides}, the points with $M ≤ {{t}}$ fill a strip of width about ${{width}}$, in which {text}. "
        "By the boundary theorem, their mass is about ${C}·{size}$, with the surface integral",
        f"{{C}} = {count}∫_({{rho}}=0) {weight}·{steepness}^{{e}} dσ.",
        **values,
    )


def _crossing(field: Field, locus: RegularLocus, name: Maths, t: Symbol) -> Iterator[Block]:
    part, cores = locus.part, locus.cores
    names = [Letter(f"rho_{index + 1}") for index in range(len(cores))]
    values = dict(zip(cores, names, strict=True))
    place = "at ${place}$" if locus.chart else "where they meet"
    leading = part.margin.near(values) / field.cut.slope
    yield step(
        f"The pieces ${{pieces}}$ cross {place}, so there $S$ is not smooth, and the boundary theorem does not apply. "
        "But their gradients are independent, so we may take ${coordinates}$ as coordinates. In them",
        "{excess} ~ {leading}.",
        pieces=joined('" and "', [equation_of(field, core) for core in cores]),
        place=place_of(locus.chart.images) if locus.chart else None,
        coordinates=[maths("{name} = {core}", name=name, core=core) for core, name in values.items()],
        excess=excess_of(field),
        leading=at(leading, locus.chart.images) if locus.chart else leading,
    )
    exponent, logs = locus.rate
    level = Letter("s", "scaled level")
    margin, density = (
        Mul(*(values[core] ** whole.order(core) for core in cores)) for whole in (part.margin, part.density)
    )
    yield step(
        "For positive coordinates up to any fixed size, as ${s} ↓ 0$,",
        "∫_({margin} ≤ {s}) {density}{steps} ~ {mass}.",
        s=level,
        margin=margin,
        density=maths("" if density == 1 else "{q} ", q=density),
        steps=joined(" ", [differential(g) for g in names]),
        mass=locus.scale * _size(Rate(exponent, logs), level),
    )
    yield step(
        "Here ${s}$ is ${t}$ over the size of the other factors of the margin. We multiply by the density and the "
        "Jacobian, and add over the {orthants} around the crossing that lie in the support. "
        "That gives a mass of about ${C}·{size}$.".replace("{orthants}", "quadrants" if logs == 1 else "orthants"),
        s=level,
        t=t,
        C=name,
        size=_size(locus.rate, t),
    )


def _germ(field: Field, germ: Germ, name: Maths, t: Symbol) -> Iterator[Block]:
    reason = "$S$ meets an edge" if germ.cone else "$S$ is not a smooth hypersurface"
    yield step(f"At ${{place}}$, {reason}, so we look at the margin there more closely.", place=place_of(germ.point))
    yield from lowest_terms(field, germ)
    if isinstance(germ, PolygonEdge):
        why = "Off the axes the gradient of these terms does not vanish with them, so they are nondegenerate"
    elif germ.branches:
        why = "Their other zeros are smooth or cross normally, so these terms are nondegenerate"
    else:
        why = f"These terms have no other zeros{' there' * bool(germ.cone)}"
    yield step(
        f"{why}, and the higher ones do not matter. Scaling each coordinate by ${{r}}$ to the power of its weight "
        "multiplies the margin by ${margin}$ and masses by ${mass}$, so the point brings the exponent ${exponent}$.",
        margin=_SCALE ** germ.degree(germ.part.margin),
        mass=_SCALE**germ.volume,
        exponent=germ.exponent,
        r=_SCALE,
    )
    side, local = germ.side(), local_names(germ)
    values = {"C": name, "r": _SCALE, "size": _size(germ.rate, t), "other": germ.branch_rate.exponent}
    if isinstance(germ, PolygonEdge) and germ.neighbour is not None:
        yield step(
            "The weights ${weights}$ bring the same exponent, since the diagonal meets the Newton polygon in the "
            "vertex ${vertex}$. Between the two, that term rules over a number of scales that grows like a logarithm, "
            "so the mass is about ${C}·{size}$.",
            weights=Tuple(*germ.neighbour),
            vertex=Mul(*local.values()) ** max(germ.monomial),
            **values,
        )
    elif germ.against_branches == 0:
        yield step(
            "The branches of $S$ through it bring the same exponent. Each range of scales from ${r}$ to $2{r}$ then "
            "holds the same mass, and their number grows like a logarithm. So the mass is about ${C}·{size}$, where "
            "${C}$ adds up the strips along the branches.",
            **values,
        )
    else:
        rival = "That is below the exponent ${other}$ of the branches through it. " * (
            values["other"] != oo and not isinstance(germ, PolygonEdge)
        )
        yield step(
            f"{rival}So the mass is about ${{C}}·{{size}}$, where{' within that region' * bool(germ.cone)}",
            "{C} = ∫_(|{margin}| ≤ 1) {density} {steps}.",
            margin=over_one_denominator(at(side.margin, local)),
            density=tidy(at(side.density, local)),
            steps=joined(" ", [differential(local.get(x, x)) for x in field.features]),
            **values,
        )


def surface_integral(field: Field, share: Contribution, name: Maths) -> Iterator[Block]:
    if share.weights is None:
        yield step("The constant ${C}$ is positive and finite, but we have no formula for it.", C=name)
        return
    local = local_names(share.locus) if isinstance(share.locus, Germ) else {}
    terms = [
        (scale * weight.sides, at(Integral(tidy(f), *limits) if limits else tidy(f), local))
        for scale, weight in share.weights
        for f, limits, *_ in weight.integration.summands
    ]
    merged = {term: Add(*(scale for scale, other in terms if other == term)) for _, term in terms}
    shown = [
        maths("{term}" if scale == 1 else "{scale}·{term}", scale=scale, term=term) for term, scale in merged.items()
    ]
    has_integrals = any(isinstance(term, Integral) for term in merged)
    middle = joined(" + ", shown) if len(shown) <= _MOST_INTEGRALS and not isinstance(share.locus, Germ) else None
    charts = list({str(c.images): c for _, weight in share.weights for c in weight.charts if c.images}.values())
    if isinstance(share.locus, Germ):
        opening = "Integrating over the scale first gives" if has_integrals else "This comes to"
        if share.locus.against_branches < 0 and not has_integrals:
            opening = "With each term as a new variable, Dirichlet's integral gives"
        middle = joined(" + ", shown) if has_integrals and len(shown) <= _MOST_INTEGRALS else None
    elif has_integrals and len(charts) <= _MOST_INTEGRALS:
        opening = "Along ${charts}$, this is"
    else:
        opening = "This comes to"
    value = chain(name, None if share.constant.has(Integral) else middle, share.constant)
    yield step(opening, "{value}.", value=value, charts=joined('" and "', [_chart(chart) for chart in charts]))


def _chart(chart: Chart) -> Maths:
    return place_of({x: min(image, expand(image), key=size) for x, image in chart.images.items()})


def _lesser(field: Field, locus: Locus, best: Rate, t: Symbol) -> Block:
    ties = not locus.rate.beats(best)
    if isinstance(locus, Germ):
        if ties or locus.rate.exponent == oo:
            return step(
                "At ${place}$ the lowest terms are nondegenerate, and no mass of this order gathers.",
                place=place_of(locus.point),
            )
        subject, place = "Near ${place}$", place_of(locus.point)
    else:
        subject = "Elsewhere near ${place}$" if len(locus.cores) == 1 else "Where ${place}$"
        place = joined('" and "', [equation_of(field, core) for core in locus.cores])
        if ties:
            return step("No stretch of ${place}$ runs through the support.", place=place)
    return step(f"{subject}, the mass is at most $O({{size}})$.", place=place, size=_size(locus.rate, t))
