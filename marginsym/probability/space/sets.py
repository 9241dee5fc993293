"""Sets of points of several features, each given by a condition."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations, permutations

from sympy import (
    And,
    Basic,
    ConditionSet,
    Expr,
    FiniteSet,
    Interval,
    Mul,
    Not,
    Or,
    Piecewise,
    ProductSet,
    S,
    Set,
    Symbol,
    Tuple,
    Union,
    log,
)
from sympy import sign as signum
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from marginsym.cells.signs import NONNEGATIVE, ZERO
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.algebra.ring import content, expand
from marginsym.exact.balls.intervals import span_over
from marginsym.exact.calculus import involves, size, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import known_sign, sign
from marginsym.exact.solving.pieces import is_entire
from marginsym.laws.data import LineLaw
from marginsym.probability.cut import Cut
from marginsym.probability.indicators import checked_rule
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.line.support import density_pieces
from marginsym.probability.space.algebra.exponentials import split_exponential
from marginsym.probability.space.algebra.formulas import Point, comparison, is_meromorphic, linear_form
from marginsym.probability.space.algebra.statistic import statistic_of
from marginsym.probability.space.classes import EtaCase
from marginsym.probability.space.conditions import Polyhedra, without_cases
from marginsym.probability.space.joint import BlockLaw, Written, domains, features_of, mixed_domains, normal_law
from marginsym.probability.space.patches import analytic, is_surely_null
from marginsym.probability.space.posed import PosedSpace
from marginsym.probability.space.regions.closure import WEAK, closed, is_convex, without_strays
from marginsym.probability.space.regions.domains import (
    Box,
    Domain,
    conditions_of,
    edge_of,
    edges_of,
    is_ordering,
    narrowed,
    spans_of,
    whole_space,
)
from marginsym.probability.space.regions.positivity import box_of, is_empty
from marginsym.sympy_internals import raw_node


def points_where(condition: Boolean, features: Sequence[Symbol], base: Set | None = None) -> Set:
    """The constructors of SymPy would try to decide the condition."""
    base = raw_node(ProductSet, *(S.Reals for _ in features)) if base is None else base
    if condition in (S.true, S.false):
        return base if condition else S.EmptySet
    return raw_node(ConditionSet, Tuple(*features), condition, base)


def in_support(condition: Boolean, posed: PosedSpace) -> Set:
    """The points of the support at which the condition holds.

    If all sources have one box, its sides make the base set. Any other edges join the condition.
    """
    options = [[_support(block) for block in part.blocks] for part in posed.sources]
    boxes = [{x: span for box, _ in parts for x, span in box.items()} for parts in options]
    regions = [And(*(region for _, region in parts)) for parts in options]
    if all(box == boxes[0] for box in boxes):
        base = raw_node(ProductSet, *(boxes[0][x] for x in posed.features))
        return points_where(_in_one_of(condition, regions, posed.features), posed.features, base)
    whole = (And(rest, *(lifted(span, x) for x, span in box.items())) for box, rest in zip(boxes, regions, strict=True))
    return points_where(_in_one_of(condition, list(whole), posed.features), posed.features)


def shortest_in_support(condition: Boolean, posed: PosedSpace) -> Set:
    """As `in_support`, with the condition solved for its one statistic, or else without what is redundant in it."""
    found = in_support(without_cases(condition), posed)
    if not isinstance(found, ConditionSet):
        return found
    polyhedra = Polyhedra(posed.features, And.make_args(_membership(found.base_set, posed.features)))
    return points_where(polyhedra.shortest(_by_one_statistic(found.condition, posed)), posed.features, found.base_set)


def _by_one_statistic(condition: Boolean, posed: PosedSpace) -> Boolean:
    """Comparisons of one polynomial with numbers, as intervals of it."""
    if not symbols_of(condition) <= set(posed.features):
        return condition
    statistic = statistic_of(condition, posed.features, posed.fresh()[0])
    if statistic is None or linear_form(statistic.inner, posed.features) is not None:
        return condition
    z = statistic.symbol
    if any(linear_form(own.lhs - own.rhs, [z]) is None for own in statistic.outer.atoms(Relational)):
        return condition
    return lifted(LineDistribution([normal_law(z, S.Zero, S.One)]).region(statistic.outer), statistic.inner)


def where_polyhedra_meet(regions: Sequence[Boolean], posed: PosedSpace) -> Set:
    """The points that lie beside two regions with volume, for regions that are unions of polyhedra."""
    polyhedra, solids = Polyhedra(posed.features), []
    for region in regions:
        found = polyhedra.alternatives(_membership(in_support(without_cases(region), posed), posed.features))
        relations = [relation for own in found or () for relation in own]
        if found is None or not all(r.is_Relational and linear_form(r.lhs - r.rhs, posed.features) for r in relations):
            raise Unsupported("cannot tell where the decision jumps; try bayes_region()")
        thick = (own for own in found if not is_surely_null(narrowed(whole_space(posed.features), own)))
        solids.append(polyhedra.shortest(Or(*(And(*map(closed, own)) for own in thick))))
    meetings = Or(*(polyhedra.shortest(And(first, second)) for first, second in combinations(solids, 2)))
    return points_where(polyhedra.shortest(meetings), posed.features)


def _in_one_of(condition: Boolean, regions: Sequence[Boolean], features: Sequence[Symbol]) -> Boolean:
    """The condition, and that a point lies in one of some closed regions, unless that plainly follows."""
    parts = set(And.make_args(condition))
    box = narrowed(whole_space(features), (part for part in parts if involves(part, features)))

    def follows(need: Boolean) -> bool:
        return need in parts or (closed(need) == need and narrowed(box, [need]) == box)

    if len(set(regions)) > 1 and any(all(map(follows, And.make_args(region))) for region in regions):
        return condition
    if len(set(regions)) == 2 and all(is_convex(region, box.ranges) for region in regions):
        # A convex region is the closure of its interior, and so lies in any closed one that it leaves by a null set.
        for inner, outer in permutations(dict.fromkeys(regions)):
            outside = (Not(edge) for edge in And.make_args(outer))
            if all(is_surely_null(narrowed(whole_space(features), [*And.make_args(inner), own])) for own in outside):
                return And(condition, outer)
    if len(set(regions)) == 1:
        return And(
            condition, *(need for need in And.make_args(regions[0]) if not any(_is_tighter(own, need) for own in parts))
        )
    return And(condition, Or(*regions))


def _is_tighter(own: Boolean, need: Boolean) -> bool:
    """Whether both bound one formula from above, and the first bound is known to be the lower."""
    if not (
        is_ordering(own) and is_ordering(need) and own.lhs == need.lhs and "<" in own.rel_op and "<" in need.rel_op
    ):
        return False
    return known_sign(tidy(need.rhs - own.rhs)) == 1


def has_no_solution(equation: Boolean, posed: PosedSpace) -> bool:
    """True if an equation between entire functions is proved to hold nowhere in the support."""
    if not (equation.is_Equality and is_entire(gap := equation.lhs - equation.rhs)):
        return False
    try:
        for domain in mixed_domains(posed.about().sources):
            edges = edges_of(domain)
            box = box_of(list(domain.ranges), edges)
            if box is not None and not is_empty([*((edge, NONNEGATIVE) for edge in edges), (gap, ZERO)], box):
                return False
    except Unsupported:  # the condition still describes the set
        return False
    return True


def _support(block: BlockLaw) -> tuple[dict[Symbol, Set], Boolean]:
    """A set for each feature of the block, and a condition on them all."""
    if isinstance(block, LineLaw):
        spans = [build.interval(a, b) for part in block.spreads for a, b, q in density_pieces(block, part) if q != 0]
        runs = [S.Integers & build.interval(run.low, run.high) for run in block.lattices]
        parts = [*spans, *runs, *(FiniteSet(atom.point) for atom in block.atoms)]
        return {block.feature: parts[0] if len(parts) == 1 else Union(*parts)}, S.true
    if not isinstance(block, Written):
        return dict.fromkeys(features_of(block), S.Reals), S.true
    box, region = _weak_region(block)
    return {x: build.interval(*span) for x, span in box.items()}, And(region, without_strays(region, box))


def has_strays(posed: PosedSpace) -> bool:
    """Whether the weak inequalities of some written law hold at a point with no mass near it."""
    regions = (_weak_region(block) for part in posed.sources for block in part.blocks if isinstance(block, Written))
    return any(without_strays(region, box) is not S.true for box, region in regions)


def _weak_region(block: Written) -> tuple[Box, Boolean]:
    """A box, and weak inequalities that hold in it where the density is positive, up to a null set."""
    [whole] = domains([block])
    thick = _thick(And(*whole.conditions), whole)
    domain = narrowed(Domain(whole.ranges, (), whole.density), And.make_args(thick))
    parts = [(Domain({}, domain.conditions), domain.density)]
    if not domain.density.is_polynomial():
        cut = [(part, density) for part, (density,) in analytic([domain.density], domain)]
        parts = cut if any(density is S.Zero for _, density in cut) else parts
    region = Or(*(And(*map(closed, conditions_of(part))) for part, density in parts if density is not S.Zero))
    return domain.ranges, region


def _thick(condition: Boolean, domain: Domain) -> Boolean:
    """The same up to a null set of the domain, in a form that gains no points far from it when it is made weak."""
    box = Domain(domain.ranges)
    if isinstance(condition, And):
        return And(*(_thick(part, narrowed(box, condition.args)) for part in condition.args))
    if isinstance(condition, Or):
        return Or(*(_thick(c, box) for c in condition.args if not is_surely_null(narrowed(box, And.make_args(c)))))
    if not is_ordering(condition):
        return condition
    if not is_meromorphic(edge := edge_of(condition)):
        cut = list(analytic([signum(edge, evaluate=False), condition], box))
        if any(way == 0 for _, (way, _) in cut):
            return _thick(Or(*(And(*conditions_of(part)) for part, (_, holds) in cut if holds)), box)
    # Where x > 0, the closure of xy > 0 lacks the negative y-axis. So squares and factors of one sign are taken out.
    constant, parts = factors(edge)
    if sum(power for _, power in parts) < 2 or any(power < 0 or not involves(p, box.ranges) for p, power in parts):
        return condition
    signs = {p: {way for _, (way,) in analytic([signum(p, evaluate=False)], domain)} for p, power in parts if power % 2}
    steady = {part: way for part, ways in signs.items() if len(ways) == 1 for way in ways}
    rest = Mul(sign(constant), *(steady.get(part, part) for part in signs))
    edges = [*(way * part for part, way in steady.items()), *([] if rest == 1 else [rest])]
    return And(*(comparison(e, ">", box.ranges) for e in edges)) if steady or len(signs) < len(parts) else condition


def compared(left: Expr, operator: str, right: Expr) -> Boolean:
    """That the two are equal, or that the left one is at least the right, case by case and in few signs."""
    if isinstance(left, Piecewise) and not right.has(Piecewise):
        earlier = [Not(condition) for _, condition in left.args]
        return Or(*(And(*earlier[:i], own, compared(f, operator, right)) for i, (f, own) in enumerate(left.args)))
    gap = min(factored(left - right), left - right, key=size)
    if not symbols_of(gap):
        return S(sign(gap) == 0 or (operator == ">=" and sign(gap) > 0))
    return build.relation(gap.as_content_primitive()[1], operator, S.Zero)


def without_a_denominator(condition: Boolean, posed: PosedSpace) -> Boolean:
    """A comparison of a quotient as one of its numerator, if its denominator has one sign on the support.

    The points at which the quotient has no value stay out.
    """
    if not isinstance(condition, Relational) or not is_meromorphic(gap := condition.lhs - condition.rhs):
        return condition
    top, bottom = gap.as_numer_denom()
    if not (involves(bottom, posed.features) and all(is_polynomial(part, posed.features) for part in (top, bottom))):
        return condition
    spans = [span_over(bottom, spans_of(own.ranges)) for part in posed.sources for own in domains(part.blocks)]
    way = 1 if all(span.low >= 0 for span in spans) else -1 if all(span.high <= 0 for span in spans) else 0
    if not way or not involves(top := expand(way * top), posed.features):
        return condition
    has_a_value = comparison((way * bottom).as_content_primitive()[1], ">", posed.features)
    found = comparison(top.as_content_primitive()[1], condition.rel_op, posed.features)
    return found if all(span.sign() for span in spans) else And(found, has_a_value)


def by_logarithms(terms: Sequence[Expr], operator: str, features: Sequence[Symbol]) -> Boolean | None:
    """A sum of two exponentials against 0, as a condition on their exponents. Normal classes so meet in quadrics."""
    split = [split_exponential(term) for term in terms]
    if len(split) != 2 or any(involves(scale, features) for scale, _ in split):
        return None
    (gain, up), (loss, down) = sorted(split, key=lambda term: -sign(term[0]))
    if not sign(gain) > 0 > sign(loss):
        return None
    exponent = expand(tidy(up - down) if (up - down).has(log) else up - down) + tidy(log(-gain / loss))
    return comparison(exponent / content(exponent), operator, features) if involves(exponent, features) else None


def compared_likelihoods(zero: Expr, one: Expr, operator: str, cut: Cut, features: Sequence[Symbol]) -> Boolean:
    """As `compared` for eta, where the two `likelihoods` are never both 0. Each may be one formula on a region."""
    (low, first), (high, second) = map(_with_its_region, (zero, one))
    if low.has(Piecewise) or high.has(Piecewise):
        return compared(cut.at_one * one, operator, cut.at_zero * zero)
    gain, loss, box = cut.at_one * high, cut.at_zero * low, narrowed(whole_space(features), second)
    if (on_both := by_logarithms([gain, -loss], operator, features)) is None:
        on_both = compared(gain, operator, loss)
    both = narrowed(box, first)
    if first or second:
        on_both = _settled_in(both, on_both)
    if operator == ">=":
        needed = (part for part in first if closed(part) != part or narrowed(box, [part]) != box)
        return And(*second, Or(on_both, *(Not(part).to_nnf(simplify=False) for part in needed)))
    is_plain = S.false not in both.conditions and all(closed(part) == part for part in (*first, *second))
    return And(on_both, *(conditions_of(both) if is_plain else (*first, *second)))


def _settled_in(domain: Domain, condition: Boolean) -> Boolean:
    """True or false, if a comparison of polynomials plainly has that value in the whole box of the domain."""
    if not (isinstance(condition, Relational) and is_polynomial(gap := condition.lhs - condition.rhs, domain.ranges)):
        return condition
    if S.false in domain.conditions or not symbols_of(gap) <= domain.ranges.keys():
        return condition
    way = span_over(gap, spans_of(domain.ranges)).sign()
    return condition.func(way, 0) if way else condition


def _with_its_region(likelihood: Expr) -> tuple[Expr, list[Boolean]]:
    if isinstance(likelihood, Piecewise) and len(likelihood.args) == 2 and likelihood.args[1].expr is S.Zero:
        return likelihood.args[0].expr, list(And.make_args(likelihood.args[0].cond))
    return likelihood, []


def compared_by_cases(cases: Sequence[EtaCase], operator: str, level: Expr) -> Boolean:
    """As `compared`, without a division: SymPy would fail at the pole of one case, even at a point of another."""
    found = []
    for index, (top, bottom, has_value, where) in enumerate(cases):
        earlier = (Not(case.where) for case in cases[:index])
        own = S.true if index == len(cases) - 1 else where
        found.append(And(*earlier, own, has_value, compared(top, operator, level * bottom)))
    return Or(*found)


def lifted(found: Set, inner: Expr, ends: tuple[Expr, Expr] | None = None) -> Boolean:
    """That `inner` lies in a set of numbers. What follows from its lying between the `ends` is left unsaid."""
    if isinstance(found, Union):
        return Or(*(lifted(part, inner, ends) for part in found.args))
    if isinstance(found, FiniteSet) or found is S.EmptySet:
        return Or(*(build.relation(inner, "==", point) for point in found.args))
    if not isinstance(found, Interval):
        return found.contains(inner)
    sides = (found.start, found.left_open, ">"), (found.end, found.right_open, "<")
    return And(
        *(
            build.relation(inner, operator if is_open else WEAK[operator], end)
            for (end, is_open, operator), known in zip(sides, ends or (None, None), strict=True)
            if not end.is_infinite and (is_open or end != known)
        )
    )


def as_formula(rule: object, features: Sequence[Symbol]) -> Basic:
    """A rule or a set of points as a condition, or as an expression whose values are labels."""
    return _membership(rule, features) if isinstance(rule, Set) else checked_rule(rule, features[0])


def _membership(points: Set, features: Sequence[Symbol]) -> Boolean:
    if points in (S.EmptySet, S.UniversalSet):
        return S(points is S.UniversalSet)
    if isinstance(points, ConditionSet) and len(own := _flat(points.sym)) == len(features):
        condition = points.condition.xreplace(dict(zip(own, features, strict=True)))
        return And(condition, _membership(points.base_set, features))
    if isinstance(points, ProductSet) and len(points.args) == len(features):
        return And(*(lifted(side, x) for side, x in zip(points.args, features, strict=True)))
    if len(features) == 1:
        return lifted(points, features[0])
    if points.is_Union or points.is_Intersection or points.is_Complement:
        first, *others = (_membership(part, features) for part in points.args)
        return And(first, Not(*others)) if points.is_Complement else (Or if points.is_Union else And)(first, *others)
    if isinstance(points, FiniteSet) and all(len(_flat(point)) == len(features) for point in points.args):
        return Or(*(_membership(ProductSet(*map(FiniteSet, point)), features) for point in points.args))
    raise InvalidInput(f"{brief(points)} is no set of points ({', '.join(map(str, features))}); give a condition")


def _flat(point: Basic) -> tuple[Basic, ...]:
    return point.args if isinstance(point, Tuple) else (point,)


def by_strata(parts: Iterable[tuple[Point, Set]], features: Sequence[Symbol]) -> Set:
    """The union of sets in the other features, each at its values of the finite ones."""
    conditions = (
        And(
            *(build.relation(x, "==", value) for x, value in values.items()),
            as_formula(found, [x for x in features if x not in values]),
        )
        for values, found in parts
    )
    return points_where(Or(*conditions), features)
