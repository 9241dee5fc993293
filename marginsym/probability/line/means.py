"""The mean of a loss, as integrals and sums over the segments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Add, Basic, Dummy, Expr, Mul, S, Set, Symbol

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.algebra.rewrite import nodes, split_products
from marginsym.exact.algebra.ring import expand
from marginsym.exact.arithmetic import added
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.calculus import depends, size, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.functions import ARCS
from marginsym.exact.integrals import WorkedIntegral, with_mirror_images_joined, worked_integral
from marginsym.exact.integrals.angles import with_plain_angles
from marginsym.exact.signs.identity import evident_sign
from marginsym.exact.signs.sign import compare, floor_of, inside, is_infinite, known_sign
from marginsym.exact.solving.periods import period_of, repeats, settled
from marginsym.exact.solving.pieces import Undefined, is_entire, pieces, value_at
from marginsym.limits import MAX_PIECES
from marginsym.probability.distribution import Summand
from marginsym.probability.indicators import checked_rule, label_of
from marginsym.probability.line.damped import unroll_periods
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.periodic import residue_classes
from marginsym.probability.line.segment import LENGTH, POINT, Counting, Repeated, Segment
from marginsym.probability.statistic import ETA, Loss, at_constant

# The sign of a longer factor takes too long to find for the sake of a form.
_LONGEST_ORIENTED = 6
_WEIGHTS = Dummy("w0", positive=True), Dummy("w1", positive=True)


@dataclass(frozen=True)
class LossTerm:
    """One integral or sum in the mean of a loss. The `integrand` is the loss times the density."""

    segment: Segment
    integrand: Expr
    # The loss, if it is one polynomial in ETA on the whole segment.
    paid: Expr | None = None
    # The neighbours that it is the sum of, if they have been worked out one by one.
    parts: tuple[LossTerm, ...] = ()

    @cached_property
    def worked(self) -> WorkedIntegral:
        segment = self.segment
        if self.parts:
            return WorkedIntegral(Add(*(part.value for part in self.parts)))
        if segment.measure is LENGTH:
            return worked_integral(self.integrand, segment.x, segment.low, segment.high)
        return WorkedIntegral(segment.total(self.integrand))

    @property
    def value(self) -> Expr:
        return self.worked.value

    def summand(self, converges: bool = True) -> Summand:
        segment, x = self.segment, self.segment.x
        if isinstance(measure := segment.measure, Counting):
            formula = substitute(self.integrand, x, measure.place(x))
            limits = (x, *measure.indices(segment.low, segment.high))
            return Summand(formula, (limits,), True, (formula, self.worked) if converges else None)
        if measure is not LENGTH:
            return Summand(self.value)
        record = (self.integrand, self.worked) if converges else None
        return Summand(self.integrand, ((x, segment.low, segment.high),), record=record)


def as_formula(rule: object, x: Symbol) -> Basic:
    """A rule as a condition, or as an expression whose values are labels."""
    return rule.as_relational(x) if isinstance(rule, Set) else checked_rule(rule, x)


def labelled(segments: list[Segment], rule: Basic) -> Iterator[tuple[Segment, int]]:
    """The segments, cut where the rule changes, each with the rule's label."""
    try:
        for segment in segments:
            for part, own in _unrolled(segment, rule):
                chart = (
                    [(part.low, part.high, None)] if part.measure is POINT else pieces(own, part.x, part.low, part.high)
                )
                for piece, value in part.split(chart):
                    value = value_at(own, part.x, piece.low) if value is None else value
                    yield piece, label_between(value, part.x, piece.low, piece.high)
    except Undefined as gap:
        raise InvalidInput(f"the rule must be defined on the support, but at {gap.witness()} {gap}") from None


def label_between(value: Basic, x: Symbol, low: Expr, high: Expr) -> int:
    """The label, 0 or 1, that a rule means by its value between two ends."""
    return label_of(value, lambda: f"near {x} = {low if low == high else inside(low, high)}", not depends(value, x))


def _unrolled(segment: Segment, rule: Basic) -> Iterator[tuple[Segment, Basic]]:
    """Parts of a segment on which the rule changes finitely often, each with the rule there."""
    measure, x = segment.measure, segment.x
    if isinstance(measure, Counting):
        yield from ((replace(segment, measure=part), own) for own, part in residue_classes(rule, x, measure))
    elif measure is LENGTH and any(map(is_infinite, segment.hull())) and (period := period_of(rule, x)):
        yield from _unrolled(by_periods(segment, period, damped=True), rule)
    elif isinstance(measure, Repeated) and depends(rule, x):
        yield from _periods(segment, measure, rule)
    else:
        yield segment, rule


def _periods(segment: Segment, measure: Repeated, rule: Basic) -> Iterator[tuple[Segment, Basic]]:
    """The tails on which the rule repeats with the segment, and then each shift between them."""
    x, counts = segment.x, []
    for way in (-1, 1):
        if not measure.runs_on(way):
            counts.append(S.Zero)
            continue
        near = segment.end(way)
        far, start = settled(rule, x, *((near, S.Infinity) if way > 0 else (-S.Infinity, near)), way)
        if period_of(far, x) is not None and not repeats(far, x, measure.period):
            raise Unsupported(f"the rule {brief(rule)} does not repeat with eta; try a bounded support")
        counts.append(way * (floor_of(way * (start - near) / measure.period) + 1))
        yield segment.beyond(counts[-1], way), far
    if counts[1] - counts[0] > MAX_PIECES:
        raise Unsupported(f"the rule {brief(rule)} cuts the support into more pieces than the limit of {MAX_PIECES}")
    yield from ((segment.copy(S(k), LENGTH), rule) for k in range(counts[0], counts[1] + 1))


def by_periods(segment: Segment, period: Expr, damped: bool) -> Segment:
    """An unbounded segment as the shifts of one interval."""
    first, last = (end if is_infinite(end) else S.Zero for end in (segment.low, segment.high))
    low = segment.low if not first else segment.high - period if not last else S.Zero
    return replace(segment, low=low, high=low + period, measure=Repeated(period, first, last, damped))


def loss_terms(parts: list[tuple[Segment, int]], loss: Loss, threshold: Expr) -> list[LossTerm]:
    """What is to be integrated for a loss."""
    priced = ((segment, loss(segment.bayes, label)) for segment, label in parts)
    return joined_terms(
        term
        for segment, paid in priced
        for part in _between_kinks(segment, paid, threshold)
        for term in _terms_on(part, paid)
    )


def joined_terms(terms: Iterable[LossTerm]) -> list[LossTerm]:
    """With neighbours joined that have the same integrand."""
    found: list[LossTerm] = []
    for term in terms:
        if found and _continues(found[-1], term):
            before = found.pop()
            paid = term.paid if term.paid == before.paid else None
            term = LossTerm(replace(term.segment, low=before.segment.low), term.integrand, paid)
        found.append(term)
    return list(map(_over_the_whole_tail, found))


def total_of(terms: Sequence[LossTerm]) -> Expr:
    """The sum of their values, tidied as a whole or, if symbols make that longer, one by one."""
    values = [term.value for term in terms]
    if (total := added(*values)).is_Rational:
        return total
    total = tidy(with_mirror_images_joined(total))
    if not symbols_of(total):
        return with_plain_angles(total) if len(total.atoms(*ARCS)) > 1 else total
    total = min(total, Add(*map(tidy, values)), key=size) if len(values) > 1 else total
    return Add(*map(_with_positive_factors, Add.make_args(total)))


def _with_positive_factors(term: Expr) -> Expr:
    """(p - 1)(u - 1) as (1 - p)(1 - u), where p is known to be below 1."""
    sums = [factor for factor in Mul.make_args(term) if factor.is_Add] if term.is_Mul else []
    if len(sums) != 2 or not any(size(factor) < _LONGEST_ORIENTED and known_sign(factor) == -1 for factor in sums):
        return term
    return Mul(*(-factor if factor in sums else factor for factor in term.args))


def with_atoms_joined(terms: Iterable[LossTerm]) -> list[LossTerm]:
    """For a derivation: each sum over the integers with the neighbouring terms that follow its formula."""
    found: list[LossTerm] = []
    for term in terms:
        while found and (both := _one_sum(found[-1], term)) is not None:
            found.pop()
            term = both
        found.append(term)
    return found


def _one_sum(first: LossTerm, second: LossTerm) -> LossTerm | None:
    run, other = (first, second) if first.segment.measure == Counting() else (second, first)
    if (
        run.segment.measure != Counting()
        or other.segment.measure not in (POINT, Counting())
        or first.paid != second.paid
    ):
        return None
    (low, last), (following, high) = first.segment.hull(), second.segment.hull()
    formula = run.integrand
    if other.segment.measure is POINT:
        formula = substitute(formula, run.segment.x, other.segment.low)
    if last + 1 != following or formula != other.integrand:
        return None
    return LossTerm(replace(run.segment, low=low - 1, high=high + 1), run.integrand, run.paid, (first, second))


def total_in_two_parts(layout: Layout, loss: Loss, rule: Basic) -> Expr | None:
    """A loss that is a part for the rule plus one for Bayes, summed apart if the Bayes cut holds a parameter.

    The two cuts then need not be compared. On the integers that would take a case for each way that they can round.
    """
    x, stretches, threshold = layout.x, layout.stretches, layout.cut.threshold
    moving = [s for s in stretches if symbols_of(s.eta - threshold) - {x}]
    if not moving or expand(loss(1, 1) - loss(1, 0) - loss(0, 1) + loss(0, 0)) is not S.Zero:
        return None
    extra = expand(loss(1, 0) - loss(0, 0))
    if extra is not S.Zero and not any(stretch.is_lattice for stretch in moving):
        return None
    terms = loss_terms(list(labelled(stretches, rule)), Loss(lambda _, label: loss(0, label)), threshold)
    if extra is not S.Zero:
        terms += loss_terms(
            [(segment, 0) for segment in layout.segments], Loss(lambda bayes, _: bayes * extra), threshold
        )
    return Add(*(term.value for term in terms))


def for_the_bayes_rule(layout: Layout, loss: Loss) -> list[Segment]:
    """The segments to add a loss over. If that has one formula on both sides, the threshold set is not needed."""
    if loss(0, 0) != loss(1, 1) or any(isinstance(stretch.measure, Repeated) for stretch in layout.stretches):
        return layout.segments
    return layout.stretches


def for_a_rule(layout: Layout, loss: Loss, rule: Basic) -> list[Segment]:
    """The segments to add a loss over. If that ignores the Bayes rule, they are not cut where that changes."""
    if loss(0, 0) != loss(1, 0) or loss(0, 1) != loss(1, 1) or period_of(rule, layout.x) is not None:
        return layout.segments
    if not is_polynomial(loss(0, 0), [ETA]):
        return layout.segments
    return [_over_the_whole_tail(LossTerm(own, own.eta * own.density)).segment for own in layout.stretches]


def _over_the_whole_tail(term: LossTerm) -> LossTerm:
    """A term with one formula on a whole period needs no sum over the periods."""
    segment, measure = term.segment, term.segment.measure
    if not isinstance(measure, Repeated) or (tail := without_periods(segment)) is None:
        return term
    paid = factored(term.integrand / segment.density)
    if not is_entire(paid) or not (measure.damped or repeats(paid, segment.x, measure.period)):
        return term
    return LossTerm(tail, term.integrand)


def without_periods(segment: Segment) -> Segment | None:
    """The one interval that the shifts of a whole period fill. Its formula for eta may hold in the first alone."""
    measure = segment.measure
    if not isinstance(measure, Repeated) or compare(segment.high - segment.low, measure.period):
        return None
    low, high = segment.hull()
    return replace(segment, low=low, high=high, measure=LENGTH)


def _between_kinks(segment: Segment, paid: Expr, threshold: Expr) -> list[Segment]:
    """A damped wave meets the kinks of a loss in its first periods only, so those are taken one by one."""
    if not segment.is_damped or not segment.sign or is_polynomial(paid, [ETA]):
        return [segment]
    span = (threshold, S.One) if segment.sign > 0 else (S.Zero, threshold)
    kinks = [piece.low - threshold for piece in pieces(paid, ETA, *span)[1:]]
    if not kinks:
        return [segment]
    balls = [enclose(kink) for kink in kinks]
    first, tails = unroll_periods(segment, threshold, lambda span: all(b < span.low or b > span.high for b in balls))
    return [*first, *tails]


def _terms_on(segment: Segment, paid: Expr) -> Iterator[LossTerm]:
    """For a loss that is one formula in ETA on the whole segment."""
    if paid is S.Zero:
        return
    if is_polynomial(paid, [ETA]):
        integrand = segment.weighted(paid, ETA)
        yield from () if integrand is S.Zero else [LossTerm(segment, integrand, paid)]
        return
    # A loss such as the entropy is continuous in eta, but may have kinks, or no formula at 0 and 1.
    x, eta = segment.x, segment.eta
    if not depends(eta, x):
        yield LossTerm(segment, at_constant(paid, eta) * segment.density)
        return
    if segment.weights is not None and (weighted := _in_the_weights(paid)) is not None:
        product, point = (
            weighted.xreplace(dict(zip(_WEIGHTS, segment.weights, strict=True))),
            inside(segment.low, segment.high),
        )
        yield LossTerm(segment, tidy(split_products(product, lambda factor: known_sign(substitute(factor, x, point)))))
        return
    if isinstance(segment.measure, Counting):
        # Eta need not be a probability beyond the outer atoms.
        first, last = segment.hull()
        for end in dict.fromkeys(end for end in (first, last) if not is_infinite(end)):
            yield from _terms_on(segment.atom(end), paid)
        if not segment.measure.meets(first, last):
            return
        segment = replace(segment, low=first, high=last)
    for part, formula in segment.split(pieces(paid.xreplace({ETA: eta}), x, segment.low, segment.high)):
        yield from _terms_on(part, paid) if formula is None else [LossTerm(part, formula * part.density)]


def _in_the_weights(paid: Expr) -> Expr | None:
    """The loss times the density as a product of powers of the two class weights, if it is one: 2 sqrt(w0 w1), say."""
    total = Add(*_WEIGHTS)
    if any(node.is_Function for node in nodes(paid)):
        return None
    weighted = split_products(total * substitute(paid, ETA, _WEIGHTS[1] / total), evident_sign)
    return None if any(node.is_Add for node in nodes(weighted)) else weighted


def _continues(first: LossTerm, second: LossTerm) -> bool:
    """Whether two neighbouring terms make one integral or sum."""
    a, b = first.segment, second.segment
    if a.measure != b.measure or a.measure is POINT or a.high != b.low or first.integrand != second.integrand:
        return False
    if isinstance(a.measure, Counting):
        return not a.measure.has_atom(a.high)
    # The joined interval must be free of the singular points that the pieces were cut at.
    return len(pieces(first.integrand, a.x, a.low, b.high)) == 1
