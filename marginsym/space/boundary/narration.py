"""The steps of the boundary theorem: each hypothesis with its reason, and then the constant."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from sympy import Add, And, Expr, Integral, Mul, S, Symbol, Tuple, factor_terms, log, oo

from marginsym.exact.algebra import factored
from marginsym.exact.calculus import size
from marginsym.exact.ring import expand
from marginsym.exact.sign import sign
from marginsym.exact.tidy import tidy
from marginsym.geometry.contact import Contact
from marginsym.geometry.wording import added, chain
from marginsym.space.bisection import Point, at
from marginsym.space.boundary.charts import Chart, fresh
from marginsym.space.boundary.factoring import gradient
from marginsym.space.boundary.germs import Edge, Germ
from marginsym.space.boundary.part import Part, Rate
from marginsym.space.boundary.sources import Share, Source, Stratum, coefficient, collected, comparison, on_piece
from marginsym.space.boundary.weighing import side_of
from marginsym.space.data import Field
from marginsym.steps import Block, Maths, joined, maths, step

_MOST_INTEGRALS = 4


def _excess(field: Field) -> Maths:
    return maths("η − {level}", level=field.costs.threshold)


def _equation(field: Field, core: Expr) -> object:
    return comparison(core, "==", field.features)


def _place(point: Point) -> Maths:
    if len(point) == 1:
        return maths("{x} = {value}", x=next(iter(point)), value=next(iter(point.values())))
    return maths("{x} = {value}", x=Tuple(*point), value=Tuple(*point.values()))


def _size(rate: Rate, t: Symbol) -> Expr:
    return t**rate.exponent * log(1 / t) ** rate.logs


def _factoring(field: Field, part: Part) -> Iterator[Block]:
    own = [e for e in part.patch.constraints if not all(e in patch.constraints for patch in field.patches)]
    whole = part.margin.near({}) / field.costs.total
    yield step(
        "Where ${where}$, we have" if own else "We write",
        "{excess} = {whole}.",
        where=And(*(comparison(edge, ">", field.features) for edge in own)),
        excess=_excess(field),
        whole=_short(min(whole, factored(whole), key=size) if part.margin.links else whole),
    )
    region = "that region and its edge" if own else "the support"
    zeros = joined('" or "', [_equation(field, core) for core in part.pieces])
    if not part.pieces:
        yield step(f"On {region} this has no zeros.")
    elif len(part.margin.powers) + len(part.margin.links) > len(part.pieces):
        yield step(f"On {region} it vanishes only where ${{zeros}}$, as its other factors do not.", zeros=zeros)
    elif len(part.pieces) > 1 or part.margin.links or not own:
        yield step(f"On {region} it vanishes only where ${{zeros}}$.", zeros=zeros)


def _short(expr: Expr) -> Expr:
    """With a common denominator outside its sum."""
    return factor_terms(expr) if expr.is_Add else expr


def gap(field: Field, parts: Sequence[Part]) -> Iterator[Block]:
    for part in parts:
        yield from _factoring(field, part)
    if not parts:
        yield step("The margin is $0$ throughout, so there are no positive margins.")
    elif all(part.is_bounded for part in parts):
        yield step("A continuous function without zeros on a compact set stays away from $0$, so there is a gap.")
    else:
        yield step("The margin also stays away from $0$ outside a large box, so there is a gap.")


def small_margins(
    field: Field, light: Mapping[Part, bool], shares: Sequence[Share], lesser: Sequence[Source], t: Symbol
) -> Iterator[Block]:
    for part in light:
        yield from _factoring(field, part)
    yield _away(light)
    for index, share in enumerate(shares):
        name = maths("C" if len(shares) == 1 else "C_{j}", j=index + 1)
        source = share.source
        if isinstance(source, Germ):
            yield from _germ(field, source, name, t)
        else:
            yield from (_smooth if len(source.cores) == 1 else _crossing)(field, source, name, t)
        yield from _constant(field, share, name)
    told: list[Block] = []
    for source in lesser:
        if (remark := _lesser(field, source, shares[0].source.rate, t)) not in told:
            told.append(remark)
    yield from told
    if len(shares) > 1 and all(share.weights for share in shares):
        constants = [share.constant for share in shares]
        yield step("These add up to", "{sum}.", sum=chain(maths("C"), added(constants), collected(constants)))


def _away(light: Mapping[Part, bool]) -> Block:
    if all(part.is_bounded for part in light):
        where = "it" if len(light) == 1 else "each of these regions"
        return step(
            f"The support is compact, and the margin is continuous on {where}. So outside any neighbourhood of the "
            "threshold set $S$ it has a positive lower bound. Thus no small margins lie away from $S$."
        )
    if any(light.values()):
        return step(
            "The support is unbounded. But far out the density falls faster than any power of the distance, while the "
            "margin can flatten only like some power. So the tails do not change the leading term, and within any "
            "ball no small margins lie away from the threshold set $S$."
        )
    return step(
        "The support is unbounded, but outside a large box the margin has a positive lower bound. The box is compact, "
        "so no small margins lie away from the threshold set $S$."
    )


def _smooth(field: Field, stratum: Stratum, name: Maths, t: Symbol) -> Iterator[Block]:
    part, [core] = stratum.part, stratum.cores
    ways = [way for way in (-1, 1) if not side_of(part, {core: S(way)}).is_outside(part.box)]
    order, power = part.margin.order(core), part.density.order(core)
    singular = [_place(point) for point in part.degenerate_points((core,))]
    save = ", save at ${singular}$" * bool(singular)
    side = f"$g {'<>'[ways[0] > 0]} 0$"
    distance = (
        "At a signed distance $u$ from it" if len(ways) == 2 else f"At a distance $u$ from it on the side {side},"
    )
    yield step(
        "Let $g = {g}$. "
        f"Its gradient ${{slope}}$ does not vanish where $g = 0${save}, so this piece of $S$ is smooth.",
        g=core,
        slope=Tuple(*map(tidy, gradient(core, field.features))),
        singular=singular,
    )
    yield step(
        f"{distance} along the normal, we have ${{near}}$, so ${{excess}} ~ {{term}}$ with",
        "a = {a}.",
        near=maths("g ~ ‖∇g‖·u" if len(ways) == 2 else "|g| ~ ‖∇g‖·u"),
        excess=_excess(field),
        term=maths("a·u" if order == 1 else "a·u^{k}", k=order),
        a=_short(coefficient(part, core, ways[-1], field.costs)),
    )
    if others := [other for other in part.pieces if other != core and part.meets((core, other))]:
        yield step(
            "This vanishes where the piece meets ${others}$, but so slowly that the integral below converges.",
            others=joined('" or "', [_equation(field, other) for other in others]),
        )
    elif not singular and any(other != core and part.meets((core, other)) for other in part.margin.orders):
        yield step("Where this is infinite, the strip below only narrows.")
    elif not singular:
        yield step(
            f"This is continuous and nowhere $0$ on the piece $g = 0${'' if len(ways) == 2 else ', for ' + side}."
        )
    density = tidy(on_piece(part.density.near({core: S(ways[-1])}), core))
    width = maths("t/({c}|a|)" if order == 1 else "(t/({c}|a|))^{e}", c=field.costs.total, e=1 / order)
    sides = "On each side" if len(ways) == 2 else f"On the side {side}"
    values = {"t": t, "width": width, "q": density, "b": power, "C": name, "c": field.costs.total}
    values |= {"size": _size(stratum.rate, t), "e": -stratum.rate.exponent, "n": len(ways) / (power + 1)}
    if power == 0:
        text, weight = "the density is continuous, with $q = {q}$ on $S$", "q"
    else:
        text, weight = "the density is about $q·|g|^{b}$, with $q = {q}$", "q·‖∇g‖^{b}" if power != 1 else "q·‖∇g‖"
    count = "" if values["n"] == 1 else "{n}"
    if any(part.meets((core, other)) for edge in part.edges for other in edge.orders if other != core):
        yield step("The piece meets the edge of the region in a set of no area, so only its part inside counts.")
    yield step(
        f"{sides}, the points with $M ≤ {{t}}$ fill a strip of width about ${{width}}$, in which {text}. "
        "By the boundary theorem, their mass is about ${C}·{size}$, with the surface integral",
        f"{{C}} = {count}∫_(g=0) {weight}·({{c}}|a|)^{{e}} dσ.",
        **values,
    )


def _crossing(field: Field, stratum: Stratum, name: Maths, t: Symbol) -> Iterator[Block]:
    part, cores = stratum.part, stratum.cores
    names = [fresh(f"g_{index + 1}", field.features) for index in range(len(cores))]
    values = dict(zip(cores, names, strict=True))
    place = "at ${place}$" if stratum.chart else "where they meet"
    leading = part.margin.near(values) / field.costs.total
    yield step(
        f"The pieces ${{pieces}}$ cross {place}, so there $S$ is not smooth, and the boundary theorem does not apply. "
        "But their gradients are independent, so we may take ${coordinates}$ as coordinates. In them",
        "{excess} ~ {leading}.",
        pieces=joined('" and "', [_equation(field, core) for core in cores]),
        place=_place(stratum.chart.images) if stratum.chart else None,
        coordinates=[maths("{name} = {core}", name=name, core=core) for core, name in values.items()],
        excess=_excess(field),
        leading=at(leading, stratum.chart.images) if stratum.chart else leading,
    )
    exponent, logs = stratum.rate
    level = Symbol("s")
    margin, density = (
        Mul(*(values[core] ** whole.order(core) for core in cores)) for whole in (part.margin, part.density)
    )
    yield step(
        "For positive coordinates up to any fixed size, as $s ↓ 0$,",
        "∫_({margin} ≤ s) {density}{steps} ~ {mass}.",
        margin=margin,
        density=maths("" if density == 1 else "{q} ", q=density),
        steps=joined(" ", [maths("d{g}", g=g) for g in names]),
        mass=stratum.scale * _size(Rate(exponent, logs), level),
    )
    yield step(
        "Here $s$ is ${t}$ over the size of the other factors of the margin. We multiply by the density and the "
        "Jacobian, and add over the {orthants} around the crossing that lie in the support. "
        "That gives a mass of about ${C}·{size}$.".replace("{orthants}", "quadrants" if logs == 1 else "orthants"),
        t=t,
        C=name,
        size=_size(stratum.rate, t),
    )


def _local(field: Field, germ: Germ) -> dict[Symbol, Symbol]:
    """The names of the local coordinates, where those are not the features themselves."""
    if all(image == x for x, image in germ.frame.items()):
        return {x: x for x in germ.point}
    letters = "uvw" if len(germ.point) <= 3 else [f"u_{index + 1}" for index in range(len(germ.point))]
    return {x: fresh(letter, field.features) for x, letter in zip(germ.point, letters, strict=False)}


def _lowest_terms(field: Field, germ: Germ) -> Iterator[Block]:
    local = _local(field, germ)
    if any(x != name for x, name in local.items()):
        frame = [maths("{x} = {image}", x=x, image=at(image, local)) for x, image in germ.frame.items()]
        yield step("We use the coordinates given by ${frame}$, which keep volumes.", frame=frame)
    cone = [comparison(at(edge, local), ">", list(local.values())) for edge in germ.cone]
    yield step(
        "Give ${x}$ the weights ${weights}$. The terms of lowest weight have the weight ${degree}$, and are",
        "{excess} ~ {lowest}.",
        x=Tuple(*local.values()),
        weights=Tuple(*germ.weights),
        degree=germ.degree(germ.part.margin),
        excess=_excess(field),
        lowest=_short(at(germ.side().margin, local) / field.costs.total),
    )
    if cone:
        yield step("To the same order, the region is ${cone}$.", cone=And(*cone))


def _germ(field: Field, germ: Germ, name: Maths, t: Symbol) -> Iterator[Block]:
    reason = "$S$ meets an edge" if germ.cone else "$S$ is not a smooth hypersurface"
    yield step(f"At ${{place}}$, {reason}, so we look at the margin there more closely.", place=_place(germ.point))
    yield from _lowest_terms(field, germ)
    if isinstance(germ, Edge):
        why = "Off the axes the gradient of these terms does not vanish with them, so they are nondegenerate"
    elif germ.branches:
        why = "Their other zeros are smooth or cross normally, so these terms are nondegenerate"
    else:
        why = f"These terms have no other zeros{' there' * bool(germ.cone)}"
    yield step(
        f"{why}, and the higher ones do not matter. Scaling each coordinate by $r$ to the power of its weight "
        "multiplies the margin by ${margin}$ and masses by ${mass}$, so the point brings the exponent ${exponent}$.",
        margin=Symbol("r") ** germ.degree(germ.part.margin),
        mass=Symbol("r") ** germ.volume,
        exponent=germ.exponent,
    )
    side, local = germ.side(), _local(field, germ)
    values = {"C": name, "size": _size(germ.rate, t), "other": germ.branch_rate.exponent}
    if isinstance(germ, Edge) and germ.neighbour is not None:
        yield step(
            "The weights ${weights}$ bring the same exponent, since the diagonal meets the Newton polygon in the "
            "vertex ${vertex}$. Between the two, that term rules over a number of scales that grows like a logarithm, "
            "so the mass is about ${C}·{size}$.",
            weights=Tuple(*germ.neighbour),
            vertex=Mul(*local.values()) ** max(germ.monomial),
            **values,
        )
    elif germ.contest == 0:
        yield step(
            "The branches of $S$ through it bring the same exponent. Each range of scales from $r$ to $2r$ then holds "
            "the same mass, and their number grows like a logarithm. So the mass is about ${C}·{size}$, where ${C}$ "
            "adds up the strips along the branches.",
            **values,
        )
    else:
        rival = "That is below the exponent ${other}$ of the branches through it. " * (
            values["other"] != oo and not isinstance(germ, Edge)
        )
        yield step(
            f"{rival}So the mass is about ${{C}}·{{size}}$, where{' within that region' * bool(germ.cone)}",
            "{C} = ∫_(|{margin}| ≤ 1) {density} {steps}.",
            margin=_short(at(side.margin, local)),
            density=tidy(at(side.density, local)),
            steps=joined(" ", [maths("d{x}", x=local.get(x, x)) for x in field.features]),
            **values,
        )


def _constant(field: Field, share: Share, name: Maths) -> Iterator[Block]:
    if share.weights is None:
        yield step("The constant ${C}$ is positive and finite, but we have no formula for it.", C=name)
        return
    local = _local(field, share.source) if isinstance(share.source, Germ) else {}
    terms = [
        (scale * weight.sides, at(Integral(tidy(f), *limits) if limits else tidy(f), local))
        for scale, weight in share.weights
        for f, limits in weight.swept.cylinders
    ]
    merged = {term: Add(*(scale for scale, other in terms if other == term)) for _, term in terms}
    shown = [
        maths("{term}" if scale == 1 else "{scale}·{term}", scale=scale, term=term) for term, scale in merged.items()
    ]
    has_integrals = any(isinstance(term, Integral) for term in merged)
    middle = joined(" + ", shown) if len(shown) <= _MOST_INTEGRALS and not isinstance(share.source, Germ) else None
    charts = list({str(c.images): c for _, weight in share.weights for c in weight.charts if c.images}.values())
    if isinstance(share.source, Germ):
        opening = "Integrating over the scale first gives" if has_integrals else "This comes to"
        if share.source.contest < 0 and not has_integrals:
            opening = "With each term as a new variable, Dirichlet's integral gives"
        middle = joined(" + ", shown) if has_integrals and len(shown) <= _MOST_INTEGRALS else None
    elif has_integrals and len(charts) <= _MOST_INTEGRALS:
        opening = "Along ${charts}$, this is"
    else:
        opening = "This comes to"
    value = chain(name, middle, share.constant)
    yield step(opening, "{value}.", value=value, charts=joined('" and "', [_chart(chart) for chart in charts]))


def _chart(chart: Chart) -> Maths:
    return _place({x: min(image, expand(image), key=size) for x, image in chart.images.items()})


def _lesser(field: Field, source: Source, best: Rate, t: Symbol) -> Block:
    ties = not source.rate.beats(best)
    if isinstance(source, Germ):
        if ties or source.rate.exponent == oo:
            return step(
                "At ${place}$ the lowest terms are nondegenerate, and no mass of this order gathers.",
                place=_place(source.point),
            )
        subject, place = "Near ${place}$", _place(source.point)
    else:
        subject = "Elsewhere near ${place}$" if len(source.cores) == 1 else "Where ${place}$"
        place = joined('" and "', [_equation(field, core) for core in source.cores])
        if ties:
            return step("No stretch of ${place}$ runs through the support.", place=place)
    return step(f"{subject}, the mass is at most $O({{size}})$.", place=place, size=_size(source.rate, t))


def thin_contact(field: Field, germ: Germ) -> Iterator[Block]:
    yield step("The threshold set is thin at ${place}$.", place=_place(germ.point))
    yield from _lowest_terms(field, germ)
    yield step("So the order of contact depends on the direction.")


def contacts(field: Field, parts: Sequence[Part], found: Sequence[tuple[Expr | Germ, Contact]]) -> Iterator[Block]:
    for part in parts:
        yield from _factoring(field, part)
    verdicts = {
        "crossing": "The signs on the two sides differ, so ${piece}$ is a crossing",
        "tangency": "The signs on the two sides agree, so ${piece}$ is a tangency",
        "endpoint": "Only one side lies in the support, so ${piece}$ is an endpoint contact",
    }
    for core, contact in found:
        if isinstance(core, Germ) and contact.left is None:
            yield step(
                "At ${place}$, $S$ only touches the edge of the support. The lowest terms there give an endpoint "
                "contact of order ${order}$.",
                place=contact.location,
                order=contact.order,
            )
            continue
        if isinstance(core, Germ) and len(set(core.weights)) > 1:
            yield step("The threshold set has an isolated point at ${place}$.", place=_place(core.point))
            yield from _lowest_terms(field, core)
            yield step(
                "They have no other zeros, so the order lies between ${least}$ and ${order}$, by the direction. "
                f"We take the largest, so it is a {contact.kind} of order ${{order}}$.",
                least=core.orders[0],
                order=contact.order,
            )
            continue
        if isinstance(core, Germ):
            yield step(
                "At ${place}$ the lowest terms have degree ${order}$ and no other zeros, so the contact has that order "
                f"in every direction. It is a {contact.kind}.",
                place=contact.location,
                order=contact.order,
            )
            continue
        rows = [
            maths(
                f'{{excess}} ~ {{term}} " where " g {relation} 0',
                excess=_excess(field),
                term=_term(side.coefficient, side.order),
            )
            for side, relation in ((contact.left, "<"), (contact.right, ">"))
            if side is not None
        ]
        yield step(
            "Let $g = {g}$. At a distance $u$ from a smooth point of $g = 0$ we have $|g| ~ ‖∇g‖·u$, and so",
            "{rows}.",
            g=core,
            rows=joined(",  ", rows),
        )
        yield step(f"{verdicts[contact.kind]} of order ${{order}}$.", order=contact.order, piece=_equation(field, core))
    if not found:
        yield step("So there are no contacts.")


def _term(scale: Expr, order: Expr) -> object:
    return scale if not sign(order) else maths("{a}·{power}", a=_short(scale), power=Symbol("u") ** order)
