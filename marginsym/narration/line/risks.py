"""The steps to a risk."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from sympy import Add, Basic, Expr, Integral, Mul, S, Sum, Symbol, exp, powsimp, sqrt

from marginsym.exact.algebra.factoring import coefficients, factored
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, separate, size, substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite
from marginsym.exact.solving.pieces import Undefined, value_at
from marginsym.narration.calculation import Addend, are_legible, evaluation, height_times_length, preparation
from marginsym.narration.line import integrals
from marginsym.narration.line.classes import masses
from marginsym.narration.line.margins import margin
from marginsym.narration.line.phrases import MOST_ROWS, is_stepwise, place, weight
from marginsym.probability.distribution import Summand
from marginsym.probability.line import sets
from marginsym.probability.line.joint import Classes, Regression
from marginsym.probability.line.layout import Junction, Layout
from marginsym.probability.line.means import LossTerm, label_between, with_atoms_joined
from marginsym.probability.line.segment import LENGTH, POINT, Counting, Segment
from marginsym.probability.statistic import ETA, Loss, Paid
from marginsym.steps import Approximately, Block, Maths, Step, Table, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import chain, times, weighted

# More terms than this are not written out, and no symmetry is looked for in a longer integrand.
_MOST_TERMS, _LONGEST_MIRRORED = 8, 60
_LONGEST_CANCELLED = 20
# Past so many integrals, or so many operations in eta, the line with eta put in is too long to read.
_MOST_PUT_IN, _LONGEST_PUT_IN = 2, 8

LabelledSegments = list[tuple[Segment, int]]


def expectation(
    layout: Layout, name: Maths, loss: Loss, terms: list[LossTerm], total: Expr, is_bayes: bool
) -> Iterator[Block]:
    terms = [term for term in with_atoms_joined(terms) if term.value is not S.Zero or len(set(term.segment.hull())) > 1]
    if not terms:
        yield step(f"{_why_nothing_is_lost(loss)}, so ${{value}}$.", value=chain(name, total))
        return
    if _is_told_by_errors(layout, loss):
        yield _two_errors(loss)
        yield from _weights_of_the_errors(layout, loss)
    if loss.kind is Paid.REGRET and isinstance(layout.posed, Regression) and not is_stepwise(layout):
        yield from margin(layout)
    if isinstance(layout.posed, Classes) and not is_stepwise(layout):
        yield from _in_both_densities(layout, layout.posed, loss)
    by_classes, lead = isinstance(layout.posed, Classes), _lead(layout, loss, terms, is_bayes)
    runs = _runs_of_atoms(terms) if by_classes else [[term] for term in terms]
    needs_eta = not all(_is_linear(term.paid) for term in terms)
    if len(runs) > _MOST_TERMS:
        yield _ending(lead, chain(name, total), layout)
    elif is_stepwise(layout) and by_classes and needs_eta and _are_atoms(terms):
        yield from _point_by_point(layout, name, terms, total)
    elif is_stepwise(layout) and loss.kind is not Paid.DISAGREEMENT and (needs_eta or not by_classes):
        prices = [tidy(term.integrand / term.segment.density) for term in terms]
        parts = [
            (term.segment, tidy(term.segment.mass() if p is S.Zero else term.value / p), p)
            for term, p in zip(terms, prices, strict=True)
        ]
        products = [maths("{a}·{b}", a=mass, b=p) for _, mass, p in parts]
        if (by_classes or len(terms) > 2) and all(term.segment.measure is LENGTH for term in terms):
            elsewhere = ", and $0$ elsewhere" * (len(terms) < len(layout.stretches))
            yield step(f"The loss is constant on each of the following parts of the support{elsewhere}.")
            rows = [[place(segment), mass, segment.eta, p] for segment, mass, p in parts]
            yield Table(["part", "probability", "$η$", "loss"], rows)
        lead = replace(lead, text="Weighting the loss on each part of the support by that part's probability gives")
        if prices == [total]:
            lead, products = replace(lead, text="The loss is the same on the whole support, so"), []
        yield _ending(lead, chain(name, joined(" + ", products) if products else None, total), layout)
    else:
        yield from _worked_out(layout, lead, name, loss, runs, total)


def _in_both_densities(layout: Layout, posed: Classes, loss: Loss) -> Iterator[Block]:
    """For a multiple of √(η(1 − η)), in which the density of the feature cancels."""
    paid = loss(1, 1)
    if depends(paid, ETA) and paid == loss(0, 0) and not depends(factored(paid**2 / (ETA * (1 - ETA))), ETA):
        yield step(
            "By Bayes' theorem, $√(η({x})(1 − η({x})))·q({x}) = {product}$.",
            x=layout.x,
            product=times(
                sqrt(posed.prior * (1 - posed.prior)), maths("√({a}{b})", a=weight(layout, 0), b=weight(layout, 1))
            ),
        )


def _are_atoms(terms: list[LossTerm]) -> bool:
    return all(term.segment.measure is POINT for term in terms)


def _point_by_point(layout: Layout, name: Maths, terms: list[LossTerm], total: Expr) -> Iterator[Block]:
    """For class laws and a loss that is no sum of their masses, so that it needs eta at each point."""
    yield step("A point's share of that mean is its probability times the loss there.")
    rows = [
        [t.segment.low, t.segment.density, t.segment.eta, tidy(t.value / t.segment.density), t.value] for t in terms
    ]
    yield Table([layout.x, maths("q({x})", x=layout.x), maths("η({x})", x=layout.x), "loss", "share"], rows)
    yield step("The shares add up to", "{value}.", value=chain(name, total))


def _ending(lead: Step, value: Maths, layout: Layout) -> Step:
    return replace(lead, display="{value}.", values={**lead.values, "value": value, "X": random(layout.x)})


def _why_nothing_is_lost(loss: Loss) -> str:
    if loss.kind is Paid.DISAGREEMENT:
        return "The rules agree almost everywhere"
    if loss.kind is Paid.REGRET:
        return "Up to a set of probability $0$, the rules differ only where $M = 0$"
    return "The loss is $0$ almost everywhere"


def _lead(layout: Layout, loss: Loss, terms: list[LossTerm], is_bayes: bool) -> Step:
    if loss.kind is Paid.DISAGREEMENT:
        return step("The region $D$ has the probability")
    if loss.kind is Paid.REGRET:
        kinds = {term.segment.is_continuous for term in terms}
        verb = "Integrating" if kinds == {True} else "Summing" if kinds == {False} else "Integrating and summing"
        amount = "the margin" if loss(1, 0) == layout.cut.signed_margin(ETA) else "twice the margin"
        return step(f"{verb} {amount} over $D$ gives")
    if _is_told_by_errors(layout, loss):
        return step("Adding up the two weighted errors gives")
    return step(
        "Averaging over ${X}$ gives" if is_bayes else "Averaging over ${X}$ for the labels that $g$ predicts gives"
    )


def _two_errors(loss: Loss) -> Step:
    costs = "" if loss(0, 0) == ETA and loss(1, 1) == 1 - ETA else " and by its cost"
    return step(
        "A rule errs in class $⊕$ where it predicts $⊖$, and in class $⊖$ where it predicts $⊕$. Its risk $R$ is the "
        f"sum of these two probabilities, each weighted by the prior of its class{costs}."
    ).defining("R")


def _weights_of_the_errors(layout: Layout, loss: Loss) -> Iterator[Block]:
    """A number for a cost would otherwise be lost in its product with the prior."""
    assert isinstance(layout.posed, Classes)
    costs = [substitute(loss(1 - label, 1 - label), ETA, S(label)) for label in (0, 1)]
    pairs = [*zip(costs, (1 - layout.posed.prior, layout.posed.prior), strict=True)]
    if costs != [1, 1] and all(cost.is_Rational and prior.is_Rational for cost, prior in pairs):
        zero, one = (p if c is S.One else maths("{c}·{p} = {both}", c=c, p=p, both=c * p) for c, p in pairs)
        yield step("The weights are ${zero}$ in class $⊖$ and ${one}$ in class $⊕$.", zero=zero, one=one)


def _is_told_by_errors(layout: Layout, loss: Loss) -> bool:
    """Whether the classes are given, and the right label costs nothing."""
    if loss.kind is not Paid.COST or not isinstance(layout.posed, Classes):
        return False
    return all(substitute(loss(label, label), ETA, S(label)) is S.Zero for label in (0, 1))


def _runs_of_atoms(terms: list[LossTerm]) -> list[list[LossTerm]]:
    """The terms one by one, but together those at consecutive integers that pay the same."""
    runs: list[list[LossTerm]] = []
    for term in terms:
        last = runs[-1][-1] if runs else None
        follows = last is not None and last.segment.measure is term.segment.measure is POINT
        if (
            last
            and follows
            and _is_linear(term.paid)
            and last.paid == term.paid
            and _is_next(last.segment, term.segment)
        ):
            runs[-1].append(term)
        else:
            runs.append([term])
    return runs


def _is_next(atom: Segment, other: Segment) -> bool:
    return bool(atom.low.is_Integer) and atom.low + 1 == other.low


def _is_linear(paid: Expr | None) -> bool:
    return paid is not None and not depends(paid.diff(ETA), ETA)


def _worked_out(
    layout: Layout, lead: Step, name: Maths, loss: Loss, runs: list[list[LossTerm]], total: Expr
) -> Iterator[Block]:
    """The integrals and sums, then their antiderivatives and their values where those help, and then the total."""
    posed, terms = layout.posed, [term for run in runs for term in run]
    in_classes = any(_is_in_class_densities(layout, term) for term in terms)
    if isinstance(posed, Classes) and in_classes and not _is_told_by_errors(layout, loss):
        yield _weights(layout, posed)
    kept = [(run, S.One) for run in runs]
    is_mirrored = len(terms) > 2 and all(a.paid == b.paid for a, b in zip(terms, reversed(terms), strict=True))
    ends = terms[0].segment.low, terms[-1].segment.high
    is_partial = loss.kind is Paid.COST and ends != (layout.stretches[0].low, layout.stretches[-1].high)
    if is_partial and isinstance(posed, Regression) and all(term.segment.is_continuous for term in terms):
        yield step("We leave out the parts of the support on which the loss is $0$.")
    elif (is_mirrored or not in_classes) and (centre := _centre(terms)) is not None:
        kept = [(run, S(2 if 2 * index >= len(runs) else 1)) for index, run in enumerate(runs)][len(runs) // 2 :]
        if loss.kind is not Paid.DISAGREEMENT:
            text = lead.text.removesuffix(" gives") + ", and using the symmetry about ${centre}$, gives"
            lead = replace(lead, text=text, values={"centre": centre})
    written = [_written(layout, run, copies) for run, copies in kept]
    if (
        in_classes
        and _are_atoms(terms)
        and len(terms) <= MOST_ROWS
        and not all(are_legible(own.addend.terms) for own in written)
    ):
        yield from masses(layout)
    if is_named := any(own.names_the_density for own in written):
        yield from integrals.named_density(layout)
    else:
        yield from integrals.unwritten_density(layout)
    working = joined(" + ", [own.formula for own in written])
    if (as_it_comes := _with_eta_put_in(layout, loss, kept)) is not None:
        later = (_multiplied_out(layout, run[0], own) for (run, _), own in zip(kept, written, strict=True))
        working = joined(" = ", [as_it_comes, joined(" + ", later)])
    elif isinstance(posed, Regression) and _is_a_long_polynomial(loss(1, 1)):
        working = joined(" + ", (_multiplied_out(layout, r[0], own) for (r, _), own in zip(kept, written, strict=True)))
    if total.has(Integral, Sum) and all(term.value.has(Integral, Sum) for term in terms):
        value = maths("{name} = {working} {size}", name=name, working=working, size=Approximately(total))
    else:
        yield from preparation([own.addend.summand for own in written])
        areas = _rectangles(layout, kept) if in_classes else _cancelled(layout, kept) if is_named else None
        value = chain(name, working, areas, *evaluation([own.addend for own in written], total), total)
    yield _ending(lead, value, layout)


def _with_eta_put_in(layout: Layout, loss: Loss, kept: list[tuple[list[LossTerm], Expr]]) -> Maths | None:
    """The integrals of the loss times the density, factor by factor, if multiplying those would hide them."""
    if not isinstance(layout.posed, Regression) or len(kept) > _MOST_PUT_IN:
        return None
    parts, are_hidden = [], False
    for (term, *_), copies in kept:
        segment, density = term.segment, integrals.density(layout, term.segment)
        if segment.measure not in (LENGTH, Counting()) or size(segment.eta) > _LONGEST_PUT_IN:
            return None
        # A term that joins the two sides of the threshold has no one formula for its loss.
        paid = [term.paid] if term.paid is not None else [loss(bayes, label) for bayes in (0, 1) for label in (0, 1)]
        if _is_a_long_polynomial(paid[0]) and not segment.eta.has(Add) and density is S.One:
            # Putting a single term in multiplies the loss out already.
            return None
        shown, *others = (
            _power_by_power(own, segment.eta) or _in_eta_and_its_complement(own, segment.eta) for own in paid
        )
        price = tidy(substitute(paid[0], ETA, segment.eta))
        if not depends(price, layout.x) or any(own is None or own != shown for own in others):
            return None
        are_hidden |= shown is not None or (isinstance(density, Expr) and _is_hidden(density, price, copies, layout.x))
        shown = shown or maths("{price}", price=price)
        integrand = shown if density is S.One else maths("{loss}·{q}", loss=shown, q=density)
        parts.append(integrals.whole(layout, segment, integrand, copies))
    return joined(" + ", parts) if are_hidden else None


def _is_hidden(density: Expr, price: Expr, copies: Expr, x: Symbol) -> bool:
    """Whether the usual form of an integral would split the density, or merge it with another factor."""
    scale, shape = separate(density, x, Mul)
    if shape is S.One:
        return S.One not in (scale, copies)
    return scale is not S.One or not {*Mul.make_args(shape)} <= {*Mul.make_args(_merged(price * shape))}


def _is_a_long_polynomial(paid: Expr) -> bool:
    """Of a degree above 2 in eta. Its tidy form in the feature is a factorisation, which no reader would make."""
    return len(coefficients(paid, ETA) or ()) > 3


def _power_by_power(paid: Expr, eta: Expr) -> Maths | None:
    """A long polynomial with a formula put in for eta, and nothing multiplied out."""
    if not _is_a_long_polynomial(paid):
        return None
    if not eta.has(Add):
        return maths("{terms}", terms=expand(substitute(paid, ETA, eta)))
    constant, *rest = coefficients(paid, ETA) or [paid]
    powers = (
        (own, maths("({eta})" + "^({n})" * (n > 1), eta=eta, n=n)) for n, own in enumerate(rest, 1) if own is not S.Zero
    )
    return maths("[{terms}]", terms=weighted(powers, constant))


def _in_eta_and_its_complement(paid: Expr, eta: Expr) -> Maths | None:
    """A multiple of η(1 − η), or of its root, with a formula put in for each of the two."""
    product = maths("{one}·{other}", one=eta, other=tidy(1 - eta))
    if not depends(constant := factored(paid / (ETA * (1 - ETA))), ETA):
        return product if constant is S.One else maths("{c}·{product}", c=constant, product=product)
    if not depends(factored(paid**2 / (ETA * (1 - ETA))), ETA):
        root = times(tidy(2 * substitute(paid, ETA, S.Half)), maths("√({product})", product=product))
        return maths("{root}", root=root)
    return None


def _multiplied_out(layout: Layout, term: LossTerm, written: _Written) -> object:
    """The integral term by term, where its antiderivative is found in that way."""
    scale, x = written.addend.scale, layout.x
    terms = Add(*map(_merged, Add.make_args(expand(tidy(written.addend.summand.formula / scale)))))
    shapes = (separate(own, x, Mul)[1] for own in Add.make_args(terms))
    is_plain = all(base.is_Rational or base in (x, S.Exp1) for base, _ in (own.as_base_exp() for own in shapes))
    longest = _LONGEST_MIRRORED if term.paid is None or _is_a_long_polynomial(term.paid) else _LONGEST_CANCELLED
    if written.names_the_density or not is_plain or size(terms) > longest:
        return written.formula
    return integrals.whole(layout, term.segment, maths("{f}", f=terms), scale)


def _cancelled(layout: Layout, kept: list[tuple[list[LossTerm], Expr]]) -> Maths | None:
    """The integrals with the density of two classes put in, if that cancels against the denominator of eta."""
    terms = [(run[0], copies) for run, copies in kept]
    if not isinstance(layout.posed, Classes) or any(term.segment.measure is not LENGTH for term, _ in terms):
        return None
    if any(size(term.integrand) > _LONGEST_MIRRORED for term, _ in terms):
        return None
    plain = [min(term.integrand, _merged(factored(term.integrand)), key=size) for term, _ in terms]
    if sum(map(size, plain)) > _LONGEST_CANCELLED:
        return None
    pairs = zip(terms, plain, strict=True)
    return joined(" + ", (integrals.whole(layout, term.segment, f, copies) for (term, copies), f in pairs))


def _rectangles(layout: Layout, kept: list[tuple[list[LossTerm], Expr]]) -> Maths | None:
    """Weight times height times length, if each integral is that of a constant density."""
    products = []
    for (term, *_), copies in kept:
        segment = term.segment
        if segment.measure is not LENGTH or depends(term.integrand, layout.x):
            return None
        scale = _integrand(layout, term)[0]
        products.append(height_times_length([copies * scale, tidy(term.integrand / scale)], segment.low, segment.high))
    return joined(" + ", products)


def _weights(layout: Layout, posed: Classes) -> Block:
    return step(
        "By Bayes' theorem, $η({x})q({x}) = {one}$ and $(1 − η({x}))q({x}) = {other}$.",
        x=layout.x,
        one=times(posed.prior, weight(layout, 1)),
        other=times(1 - posed.prior, weight(layout, 0)),
    )


class _Written(NamedTuple):
    formula: object
    addend: Addend
    names_the_density: bool


def _written(layout: Layout, run: list[LossTerm], copies: Expr) -> _Written:
    first, last = run[0].segment, run[-1].segment
    scale, integrand, is_named = _integrand(layout, run[0])
    if len(run) > 1:
        points = replace(first, measure=Counting())
        formula = integrals.over(layout, points, integrand, first.low, last.low, scale)
        total = Summand(tidy(Add(*(term.value for term in run))), is_sum=True)
        return _Written(formula, Addend(total, scale, tuple(tidy(term.value / scale) for term in run)), is_named)
    formula = integrals.whole(layout, first, integrand, copies * scale)
    return _Written(formula, Addend(run[0].summand().times(copies), copies * scale), is_named)


def _is_in_class_densities(layout: Layout, term: LossTerm) -> bool:
    is_plain = term.segment.measure in (LENGTH, POINT, Counting())
    return isinstance(layout.posed, Classes) and is_plain and _is_linear(term.paid) and depends(term.paid, ETA)


def _integrand(layout: Layout, term: LossTerm) -> tuple[Expr, Expr | Maths, bool]:
    """A constant, the loss times the density over that, and whether this uses the name of the density."""
    segment, posed, paid = term.segment, layout.posed, term.paid
    if paid is None or segment.measure not in (LENGTH, POINT, Counting()):
        whole = tidy(term.integrand)
        scale, shape = separate(whole, layout.x, Mul) if segment.measure is LENGTH else (S.One, whole)
        return scale, shape, False
    if isinstance(posed, Classes) and _is_in_class_densities(layout, term):
        return *_in_class_densities(layout, posed, paid), False
    price, density = tidy(substitute(paid, ETA, segment.eta)), integrals.density(layout, segment)
    named = isinstance(density, Maths)
    if segment.measure is POINT and not named:
        return S.One, density if price is S.One else maths("{mass}·{price}", mass=density, price=price), False
    scale, shape = (S.One, density) if isinstance(density, Maths) else separate(density, layout.x, Mul)
    if not depends(price, layout.x):
        return scale * price, shape, named
    if price.is_Mul and price.could_extract_minus_sign():
        scale, price = -scale, -price
    return scale, maths("{a}{q}", a=price, q=shape) if named else maths("{f}", f=_merged(price * shape)), named


def _in_class_densities(layout: Layout, posed: Classes, paid: Expr) -> tuple[Expr, Maths]:
    """The density times a loss that is linear in eta, as a constant times f₁, say, or times f₁ − 2f₀."""
    priors = 1 - posed.prior, posed.prior
    a, b = (tidy(substitute(paid, ETA, S(label)) * prior) for label, prior in enumerate(priors))
    if S.Zero in (a, b):
        return a + b, weight(layout, int(a is S.Zero))
    gain = int(a.could_extract_minus_sign())
    scale, other = (b, a) if gain else (a, b)
    if tidy(scale + other) is not S.Zero and tidy(scale - other) is not S.Zero:
        return S.One, joined(" + ", [times(scale, weight(layout, gain)), times(other, weight(layout, 1 - gain))])
    minus = "−" if other.could_extract_minus_sign() else "+"
    return scale, maths(f"{{first}} {minus} {{second}}", first=weight(layout, gain), second=weight(layout, 1 - gain))


def _merged(formula: Expr) -> Expr:
    """With the exponentials of each product as one."""
    return powsimp(formula, combine="exp") if formula.has(exp) else formula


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


def rule_region(x: Symbol, rule: Basic, parts: LabelledSegments) -> Block:
    """The parts need not be cut where the Bayes rule changes."""
    points = [junction for junction, label in _labelled_points(x, rule, parts, {}) if label]
    chosen = sets.as_set(x, [segment for segment, label in parts if label], points)
    if chosen is S.EmptySet:
        return step("The rule $g$ predicts $⊖$ on the whole support.")
    return step("Within the support, the rule $g$ predicts $⊕$ on ${chosen}$.", chosen=chosen)


def disagreement(layout: Layout, rule: Basic, parts: LabelledSegments) -> Block:
    junctions = {junction.point: junction for junction in layout.junctions if junction.measure is LENGTH}
    points = _labelled_points(layout.x, rule, parts, junctions)
    same, different = ([own for own, label in parts if (label == own.bayes) == agrees] for agrees in (True, False))
    ends = [j for j, label in points if j.sign is not None and label != (j.sign >= 0)]
    if sets.has_atoms_within_a_density(layout):
        found = sets.among_atoms(layout.x, different, same, ends)
    else:
        found = sets.as_set(layout.x, different, ends)
    if found is S.EmptySet:
        return step("The rules $g$ and $g^*$ agree on the whole support.")
    return step("The rules $g$ and $g^*$ disagree on", "D = {{g ≠ g^*}} = {found}.", found=found)


def _labelled_points(
    x: Symbol, rule: Basic, parts: LabelledSegments, known: dict[Expr, Junction]
) -> Iterator[tuple[Junction, int]]:
    """The ends of the parts and the `known` junctions, each with the rule's label there."""
    junctions = dict(known)
    for segment, _ in parts:
        for point in (segment.low, segment.high) if segment.measure is LENGTH else ():
            if not point.is_infinite:
                junctions.setdefault(point, Junction(point, segment, segment, segment.sign))
    for point, junction in junctions.items():
        try:
            yield junction, label_between(value_at(rule, x, point), x, point, point)
        except Undefined:
            continue
