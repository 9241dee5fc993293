"""The steps to a risk."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Basic, Expr, Integral, Mul, S, Sum, erf, erfc, exp, powsimp

from marginsym.exact.calculus import depends, separate, size, substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import antiderivative
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite
from marginsym.exact.solving.pieces import Undefined, value_at
from marginsym.geometry.base import ETA, Loss
from marginsym.geometry.wording import added, chain, random, times
from marginsym.line import sets
from marginsym.line.layout import Junction, Layout
from marginsym.line.losses import Charge, label_of
from marginsym.line.narration import integrals
from marginsym.line.narration.phrases import density_name, is_stepwise
from marginsym.line.narration.setting import weight
from marginsym.line.problems import Classes
from marginsym.line.segment import LENGTH, POINT, Counting, Segment
from marginsym.steps import Approximately, Block, Maths, joined, maths, step

_MOST_TERMS, _MOST_ANTIDERIVATIVES = 8, 3
_LONGEST_ANTIDERIVATIVE, _LONGEST_MIRRORED, _LONGEST_VALUE = 20, 60, 40

Parts = list[tuple[Segment, int]]


def expectation(
    layout: Layout, name: Maths, loss: Loss, parts: Parts, owed: list[Charge], values: list[Expr], total: Expr
) -> Iterator[Block]:
    only_disagreement = loss(0, 0) is S.Zero and loss(1, 1) is S.Zero
    counts = only_disagreement and loss(0, 1) is S.One
    if not owed:
        reason = "The loss is $0$ almost everywhere"
        if only_disagreement:
            reason = (
                "The rules agree almost everywhere"
                if counts
                else "Up to a set of probability $0$, the rules differ only where $M = 0$"
            )
        yield step(f"{reason}, so ${{value}}$.", value=chain(name, total))
        return
    verb = (
        "Integrating"
        if all(c.segment.is_continuous for c in owed)
        else "Summing"
        if not any(c.segment.is_continuous for c in owed)
        else "Integrating and summing"
    )
    if only_disagreement:
        lead = "The region $D$ has the probability" if counts else f"{verb} the margin over $D$ gives"
    elif all(label == segment.bayes for segment, label in parts):
        lead = f"Averaging over ${random(layout.x)}$ gives"
    else:
        lead = "Charging each point for the label that $g$ predicts there gives"
    if len(owed) > _MOST_TERMS:
        yield step(lead, "{value}.", value=chain(name, total))
        return
    if is_stepwise(layout) and not counts and not isinstance(layout.posed, Classes):
        prices = [tidy(charge.integrand / charge.segment.site.density) for charge in owed]
        terms = [maths("{a}·{b}", a=tidy(value / p), b=p) for value, p in zip(values, prices, strict=True)]
        yield step(lead, "{value}.", value=chain(name, joined(" + ", terms), total))
        return
    if isinstance(layout.posed, Classes) and not counts and any(c.segment.measure is not POINT for c in owed):
        yield _weights(layout, layout.posed)
    centre = _centre(owed)
    half = len(owed) // 2 if centre is not None else 0
    copies = [S(2) if half and 2 * index >= len(owed) else S.One for index in range(len(owed))]
    kept = list(zip(owed, copies, values, strict=True))[half:]
    if centre is not None:
        lead = lead.removesuffix(" gives") + (", and using the symmetry about ${centre}$, gives" if not counts else "")
    written = [_written(layout, charge, _paid(charge, parts, loss), count) for charge, count, _ in kept]
    if any(named for _, named in written):
        yield from integrals.named_density(layout)
    working = joined(" + ", [term for term, _ in written])
    if total.has(Integral, Sum) and all(value.has(Integral, Sum) for value in values):
        yield step(
            lead, "{name} = {working} {size}.", name=name, working=working, size=Approximately(total), centre=centre
        )
        return
    brackets = (
        None if isinstance(layout.posed, Classes) else _antiderivatives([(charge, count) for charge, count, _ in kept])
    )
    each = None
    # The value of each term is a step of its own only if their sum is shorter.
    sizes = [size(value) + 1 for _, _, value in kept]
    if (
        len(kept) > 1
        and not total.has(Integral, Sum)
        and max(sizes) <= _LONGEST_VALUE
        and size(total) < 0.8 * sum(sizes)
    ):
        each = added(tidy(count * value) for _, count, value in kept)
    atoms = all(charge.segment.measure is POINT for charge in owed)
    yield step(
        lead,
        "{value}.",
        value=chain(
            name, None if atoms and counts else working, brackets, None if atoms and not counts else each, total
        ),
        centre=centre,
    )


def _weights(layout: Layout, posed: Classes) -> Block:
    return step(
        "Recall that $η({x}){q}({x}) = {prior}{f1}$ and $(1 − η({x})){q}({x}) = {rest}{f0}$.",
        q=density_name(layout),
        x=layout.x,
        prior=posed.prior,
        rest=1 - posed.prior,
        f0=weight(layout, 0),
        f1=weight(layout, 1),
    )


def _paid(charge: Charge, parts: Parts, loss: Loss) -> Expr | None:
    """The loss on a charge as a formula in eta, if it is the same on all the parts that the charge joins."""
    whole = charge.segment
    paid: set[Expr] = set()
    for segment, label in parts:
        if segment.measure == whole.measure and (paid or segment.low == whole.low):
            paid.add(loss(segment.bayes, label))
            if segment.high == whole.high:
                return paid.pop() if len(paid) == 1 and all(p.is_polynomial(ETA) for p in paid) else None
    return None


def _written(layout: Layout, charge: Charge, paid: Expr | None, count: Expr) -> tuple[object, bool]:
    """A charge as the loss times the density, and whether that uses the name of the density."""
    segment, posed = charge.segment, layout.posed
    if paid is None or segment.measure not in (LENGTH, POINT, Counting()):
        return integrals.whole(layout, segment, tidy(charge.integrand), count), False
    if (
        isinstance(posed, Classes)
        and segment.measure is not POINT
        and depends(paid, ETA)
        and not depends(paid.diff(ETA), ETA)
    ):
        a, b = (
            tidy(substitute(paid, ETA, S(label)) * share) for label, share in enumerate((1 - posed.prior, posed.prior))
        )
        if S.Zero in (a, b):
            return integrals.whole(layout, segment, weight(layout, int(a is S.Zero)), count * (a + b)), False
        gain = int(a.could_extract_minus_sign())
        scale, other = ((a, b), (b, a))[gain]
        minus = "−" if other.could_extract_minus_sign() else "+"
        second = times(tidy((-other if minus == "−" else other) / scale), weight(layout, 1 - gain))
        difference = maths(f"{{first}} {minus} {{second}}", first=weight(layout, gain), second=second)
        return integrals.whole(layout, segment, difference, count * scale), False
    price, density = tidy(substitute(paid, ETA, segment.site.eta)), integrals.density(layout, segment)
    named = isinstance(density, Maths)
    if price is S.One:
        return integrals.whole(layout, segment, density, count), named
    if segment.measure is POINT:
        return maths("{mass}·{price}", mass=density, price=price), False
    if not depends(price, layout.x):
        return integrals.whole(layout, segment, density, count * price), named
    scale, shape = (S.One, density) if isinstance(density, Maths) else separate(density, layout.x, Mul)
    product = maths("{a}{q}", a=price, q=shape) if named else maths("{product}", product=_merged(price * shape))
    return integrals.whole(layout, segment, product, count * scale), named


def _merged(formula: Expr) -> Expr:
    """With the exponentials of each product as one."""
    return powsimp(formula, combine="exp") if formula.has(exp) else formula


def _antiderivatives(charges: list[tuple[Charge, Expr]]) -> Maths | None:
    """Each integral as an antiderivative between its limits, if they are few, short and not trivial."""
    if len(charges) > _MOST_ANTIDERIVATIVES or any(charge.segment.measure is not LENGTH for charge, _ in charges):
        return None
    if not any(depends(charge.integrand, charge.segment.x) for charge, _ in charges):
        return None
    terms = []
    for charge, count in charges:
        x, low, high = charge.segment.x, charge.segment.low, charge.segment.high
        scale = separate(charge.segment.site.density, x, Mul)[0]
        scale = (scale if scale.is_Rational else S.One) if depends(charge.integrand, x) else charge.integrand
        found = antiderivative(separate(charge.integrand / scale, x, Mul)[1], x, low, high)
        if found is None or found.has(erf, erfc):
            return None
        found = separate(charge.integrand / scale, x, Mul)[0] * found
        found = _merged(found)
        if size(found) > _LONGEST_ANTIDERIVATIVE:
            return None
        terms.append(times(count * scale, maths("[{F}]_{low}^{high}", F=found, low=low, high=high)))
    return joined(" + ", terms)


def _centre(owed: list[Charge]) -> Expr | None:
    """A point about which the charges are mirror images of each other."""
    if len(owed) < 2 or any(c.segment.measure is not LENGTH or size(c.integrand) > _LONGEST_MIRRORED for c in owed):
        return None
    x, twice = owed[0].segment.x, tidy(owed[0].segment.high + owed[-1].segment.low)
    if not any(depends(charge.integrand, x) for charge in owed):
        return None
    for left, right in zip(owed, reversed(owed), strict=True):
        a, b = left.segment.low, right.segment.high
        if not (a == -b if is_infinite(a) or is_infinite(b) else vanishes(a + b - twice)):
            return None
    pairs = zip(owed[: len(owed) // 2], reversed(owed), strict=False)
    return twice / 2 if all(vanishes(substitute(a.integrand, x, twice - x) - b.integrand) for a, b in pairs) else None


def comparison(layout: Layout, rule: Basic, parts: Parts) -> Iterator[Block]:
    ones = [segment for segment, label in parts if label]
    differing = [segment for segment, label in parts if label != segment.bayes]
    points = list(_labelled_points(layout, rule, parts))
    chosen = sets.as_set(layout.x, ones, [junction for junction, label in points if label])
    found = sets.as_set(
        layout.x, differing, [j for j, label in points if j.sign is not None and label != (j.sign >= 0)]
    )
    rule_is = "Within the support, the rule $g$ predicts $⊕$ on ${chosen}$"
    if chosen is S.EmptySet:
        rule_is = "The rule $g$ predicts $⊖$ on the whole support"
    if found is S.EmptySet:
        yield step(f"{rule_is}, just as $g^*$ does.", chosen=chosen)
    else:
        yield step(
            f"{rule_is}, so it disagrees with $g^*$ on", "D = {{g ≠ g^*}} = {found}.", chosen=chosen, found=found
        )


def _labelled_points(layout: Layout, rule: Basic, parts: Parts) -> Iterator[tuple[Junction, int]]:
    """The ends of the parts, each with the rule's label there."""
    junctions = {junction.point: junction for junction in layout.junctions if junction.measure is LENGTH}
    for segment, _ in parts:
        for point in (segment.low, segment.high) if segment.measure is LENGTH else ():
            if not point.is_infinite:
                junctions.setdefault(point, Junction(point, segment, segment, segment.sign))
    for point, junction in junctions.items():
        try:
            yield junction, label_of(value_at(rule, layout.x, point), layout.x, point, point)
        except Undefined:
            continue
