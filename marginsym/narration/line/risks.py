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
from marginsym.narration.line import integrals
from marginsym.narration.line.phrases import is_stepwise
from marginsym.narration.line.setting import weight
from marginsym.probability.line import sets
from marginsym.probability.line.joint import Classes
from marginsym.probability.line.layout import Junction, Layout
from marginsym.probability.line.means import LossTerm, label_between
from marginsym.probability.line.segment import LENGTH, POINT, Counting, Segment
from marginsym.probability.statistic import ETA, Loss, Paid
from marginsym.steps import Approximately, Block, Maths, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import added, chain, times

_MOST_TERMS, _MOST_ANTIDERIVATIVES = 8, 3
_LONGEST_ANTIDERIVATIVE, _LONGEST_MIRRORED, _LONGEST_VALUE = 20, 60, 40

Parts = list[tuple[Segment, int]]


def expectation(
    layout: Layout, name: Maths, loss: Loss, parts: Parts, terms: list[LossTerm], total: Expr
) -> Iterator[Block]:
    terms = [term for term in terms if term.value is not S.Zero or len(set(term.segment.hull())) > 1]
    if not terms:
        yield step(f"{_why_nothing_is_lost(loss)}, so ${{value}}$.", value=chain(name, total))
        return
    lead, counts = _lead(layout, loss, parts, terms), loss.kind is Paid.DISAGREEMENT
    if len(terms) > _MOST_TERMS:
        yield step(lead, "{value}.", value=chain(name, total), X=random(layout.x))
    elif is_stepwise(layout) and not counts and not isinstance(layout.posed, Classes):
        prices = [tidy(term.integrand / term.segment.density) for term in terms]
        products = [maths("{a}·{b}", a=tidy(term.value / p), b=p) for term, p in zip(terms, prices, strict=True)]
        yield step(lead, "{value}.", value=chain(name, joined(" + ", products), total), X=random(layout.x))
    else:
        yield from _worked_out(layout, lead, name, loss, parts, terms, total)


def _why_nothing_is_lost(loss: Loss) -> str:
    if loss.kind is Paid.DISAGREEMENT:
        return "The rules agree almost everywhere"
    if loss.kind is Paid.REGRET:
        return "Up to a set of probability $0$, the rules differ only where $M = 0$"
    return "The loss is $0$ almost everywhere"


def _lead(layout: Layout, loss: Loss, parts: Parts, terms: list[LossTerm]) -> str:
    if loss.kind is Paid.DISAGREEMENT:
        return "The region $D$ has the probability"
    if loss.kind is Paid.REGRET:
        kinds = {term.segment.is_continuous for term in terms}
        verb = "Integrating" if kinds == {True} else "Summing" if kinds == {False} else "Integrating and summing"
        amount = "the margin" if loss(1, 0) == layout.cut.signed_margin(ETA) else "twice the margin"
        return f"{verb} {amount} over $D$ gives"
    if all(label == segment.bayes for segment, label in parts):
        return "Averaging over ${X}$ gives"
    return "Charging each point for the label that $g$ predicts there gives"


def _worked_out(
    layout: Layout, lead: str, name: Maths, loss: Loss, parts: Parts, terms: list[LossTerm], total: Expr
) -> Iterator[Block]:
    """The integrals and sums, then their antiderivatives and their values where those help, and then the total."""
    posed, counts = layout.posed, loss.kind is Paid.DISAGREEMENT
    if isinstance(posed, Classes) and not counts:
        yield _weights(layout, posed)
    kept = [(term, S.One) for term in terms]
    if (centre := _centre(terms)) is not None:
        kept = [(term, S(2 if 2 * index >= len(terms) else 1)) for index, term in enumerate(terms)][len(terms) // 2 :]
        if not counts:
            lead = lead.removesuffix(" gives") + ", and using the symmetry about ${centre}$, gives"
    written = [_written(layout, term, _paid(term, parts, loss), copies) for term, copies in kept]
    if any(named for _, named in written):
        yield from integrals.named_density(layout)
    working = joined(" + ", [formula for formula, _ in written])
    values = {"centre": centre, "X": random(layout.x)}
    if total.has(Integral, Sum) and all(term.value.has(Integral, Sum) for term in terms):
        yield step(lead, "{name} = {working} {size}.", name=name, working=working, size=Approximately(total), **values)
        return
    if all(term.segment.measure is POINT for term in terms) and (counts or not isinstance(posed, Classes)):
        sides = [_each_value(kept, total) if counts else working]
    else:
        sides = [working, None if isinstance(posed, Classes) else _antiderivatives(kept), _each_value(kept, total)]
    yield step(lead, "{value}.", value=chain(name, *sides, total), **values)


def _each_value(kept: list[tuple[LossTerm, Expr]], total: Expr) -> Maths | None:
    """The sum of the values of the terms, which is a step of its own only if the total is shorter."""
    sizes = [size(term.value) + 1 for term, _ in kept]
    if len(kept) == 1 or total.has(Integral, Sum) or max(sizes) > _LONGEST_VALUE or size(total) >= 0.8 * sum(sizes):
        return None
    if 0 < total.count(erf) >= sum(term.value.count(erf) for term, _ in kept):  # only constants are joined, unseen in Φ
        return None
    return added(tidy(copies * term.value) for term, copies in kept)


def _weights(layout: Layout, posed: Classes) -> Block:
    return step(
        "Recall that $η({x})q({x}) = {prior}{f1}$ and $(1 − η({x}))q({x}) = {rest}{f0}$.",
        x=layout.x,
        prior=posed.prior,
        rest=1 - posed.prior,
        f0=weight(layout, 0),
        f1=weight(layout, 1),
    )


def _paid(term: LossTerm, parts: Parts, loss: Loss) -> Expr | None:
    """The loss on a term as a formula in eta, if it is the same on all the parts that the term joins."""
    whole = term.segment
    paid: set[Expr] = set()
    for segment, label in parts:
        if segment.measure == whole.measure and (paid or segment.low == whole.low):
            paid.add(loss(segment.bayes, label))
            if segment.high == whole.high:
                return paid.pop() if len(paid) == 1 and all(p.is_polynomial(ETA) for p in paid) else None
    return None


def _written(layout: Layout, term: LossTerm, paid: Expr | None, count: Expr) -> tuple[object, bool]:
    """A term as the loss times the density, and whether that uses the name of the density."""
    segment, posed = term.segment, layout.posed
    if paid is None or segment.measure not in (LENGTH, POINT, Counting()):
        return integrals.whole(layout, segment, tidy(term.integrand), count), False
    is_linear = depends(paid, ETA) and not depends(paid.diff(ETA), ETA)
    if isinstance(posed, Classes) and is_linear:
        scale, formula = _in_class_densities(layout, posed, paid)
        return integrals.whole(layout, segment, formula, count * scale), False
    price, density = tidy(substitute(paid, ETA, segment.eta)), integrals.density(layout, segment)
    named = isinstance(density, Maths)
    if price is S.One:
        return integrals.whole(layout, segment, density, count), named
    if segment.measure is POINT:
        return maths("{mass}·{price}", mass=density, price=price), False
    if not depends(price, layout.x):
        return integrals.whole(layout, segment, density, count * price), named
    scale, shape = (S.One, density) if isinstance(density, Maths) else separate(density, layout.x, Mul)
    if price.is_Mul and price.could_extract_minus_sign():
        scale, price = -scale, -price
    product = maths("{a}{q}", a=price, q=shape) if named else maths("{product}", product=_merged(price * shape))
    return integrals.whole(layout, segment, product, count * scale), named


def _in_class_densities(layout: Layout, posed: Classes, paid: Expr) -> tuple[Expr, Maths]:
    """The density times a loss that is linear in eta, as a constant times f₁, say, or times f₁ − 2f₀."""
    priors = 1 - posed.prior, posed.prior
    a, b = (tidy(substitute(paid, ETA, S(label)) * prior) for label, prior in enumerate(priors))
    if S.Zero in (a, b):
        return a + b, weight(layout, int(a is S.Zero))
    gain = int(a.could_extract_minus_sign())
    scale, other = (b, a) if gain else (a, b)
    minus = "−" if other.could_extract_minus_sign() else "+"
    second = times(tidy((-other if minus == "−" else other) / scale), weight(layout, 1 - gain))
    return scale, maths(f"{{first}} {minus} {{second}}", first=weight(layout, gain), second=second)


def _merged(formula: Expr) -> Expr:
    """With the exponentials of each product as one."""
    return powsimp(formula, combine="exp") if formula.has(exp) else formula


def _antiderivatives(terms: list[tuple[LossTerm, Expr]]) -> Maths | None:
    """Each integral as an antiderivative between its limits, if they are few, short and not trivial."""
    if len(terms) > _MOST_ANTIDERIVATIVES or any(term.segment.measure is not LENGTH for term, _ in terms):
        return None
    if not any(depends(term.integrand, term.segment.x) for term, _ in terms):
        return None
    brackets = []
    for term, count in terms:
        x, low, high = term.segment.x, term.segment.low, term.segment.high
        scale = separate(term.segment.density, x, Mul)[0]
        scale = (scale if scale.is_Rational else S.One) if depends(term.integrand, x) else term.integrand
        constant, shape = separate(term.integrand / scale, x, Mul)
        found = antiderivative(shape, x, low, high)
        if found is None or found.has(erf, erfc) or size(found := _merged(constant * found)) > _LONGEST_ANTIDERIVATIVE:
            return None
        brackets.append(times(count * scale, maths("[{F}]_{low}^{high}", F=found, low=low, high=high)))
    return joined(" + ", brackets)


def _centre(terms: list[LossTerm]) -> Expr | None:
    """A point about which the terms are mirror images of each other."""
    if len(terms) < 2 or any(t.segment.measure is not LENGTH or size(t.integrand) > _LONGEST_MIRRORED for t in terms):
        return None
    x, twice = terms[0].segment.x, tidy(terms[0].segment.high + terms[-1].segment.low)
    if not any(depends(term.integrand, x) for term in terms):
        return None
    for left, right in zip(terms, reversed(terms), strict=True):
        a, b = left.segment.low, right.segment.high
        if not (a == -b if is_infinite(a) or is_infinite(b) else vanishes(a + b - twice)):
            return None
    pairs = zip(terms[: len(terms) // 2], reversed(terms), strict=False)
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
            yield junction, label_between(value_at(rule, layout.x, point), layout.x, point, point)
        except Undefined:
            continue
