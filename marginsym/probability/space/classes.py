"""Eta from the laws in the classes, by Bayes' theorem."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from sympy import Add, And, Expr, Heaviside, Mul, Not, Or, Piecewise, S, exp, piecewise_fold
from sympy import sign as signum
from sympy.logic.boolalg import Boolean

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.balls.intervals import span_over
from marginsym.exact.calculus import involves, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import shortest, tidy
from marginsym.exact.signs.sign import sign
from marginsym.laws import Gaussian
from marginsym.laws.data import LineLaw
from marginsym.laws.joins import counted_once, has_pieces
from marginsym.probability.space.algebra.exponentials import one_exponential, split_exponential
from marginsym.probability.space.algebra.formulas import at
from marginsym.probability.space.algebra.matrices import dot, inverted
from marginsym.probability.space.joint import BlockLaw, Source, Written, domains, features_of
from marginsym.probability.space.patches import analytic, is_surely_null
from marginsym.probability.space.regions.closure import closed, is_convex, without_strays
from marginsym.probability.space.regions.domains import (
    Domain,
    conditions_of,
    is_ordering,
    narrowed,
    restricted,
    spans_of,
    whole_space,
)
from marginsym.probability.space.regions.integrals import point_where


def posterior(sources: Sequence[Source], label: int = 1) -> Expr:
    """The chance of a label, from the class laws. It may miscount on the edges of regions, which have no mass."""
    found = likelihoods(sources, 1 + max(label, *(part.label or 0 for part in sources)))
    return found[label] / Add(*found)


def pointwise_posterior(sources: Sequence[Source], label: int = 1) -> Expr:
    """Eta, on the edges of regions too."""
    if not has_joined_regions(sources):
        return posterior(sources, label)
    return build.cases([(case.top / case.bottom, case.where) for case in by_patches(sources, label)])


def may_have_joins(sources: Sequence[Source]) -> bool:
    """Whether some class density is given by several formulas, which may meet."""
    return _has_pieces(sources) or has_joined_regions(sources)


def _has_pieces(sources: Sequence[Source]) -> bool:
    return any(isinstance(block, LineLaw) and has_pieces(block) for part in sources for block in part.blocks)


def has_joined_regions(sources: Sequence[Source]) -> bool:
    """False if the sum of each class's terms is seen to be right on the edges of their regions too."""
    if not any(isinstance(block, Written) for part in sources for block in part.blocks):
        return _has_pieces(sources) and _may_leave_a_gap(list(_terms(sources)))
    terms, space = list(_terms(sources)), _space(sources)
    common = _common(terms)
    regions = (narrowed(space, map(closed, term.conditions)) for term in terms if term.conditions != common)
    return (
        not all(is_ordering(c) for term in terms for c in term.conditions if c not in common)
        or any(involves(jump, space.ranges) for t in terms for jump in t.density.atoms(Piecewise, Heaviside, signum))
        or _may_leave_a_gap(terms)
        or any(_may_abut([term for term in terms if term.label == label], space) for label in {t.label for t in terms})
        or any(without_strays(And(*region.conditions), region.ranges) is not S.true for region in regions)
    )


def _may_leave_a_gap(terms: Sequence[_Term]) -> bool:
    """Whether an open edge may leave points of the support without any density, or without that of one class only."""
    common = _common(terms)
    edges = {(term.label, c) for term in terms for c in term.conditions if c not in common}
    taken_over = {(label, c.negated) for label, c in edges}
    left_out = {closed(c) for _, c in edges - taken_over if closed(c) != c}
    # Against a law that covers the whole support, an open edge is the user's choice.
    covered = any(term.conditions == common for term in terms)
    return any(c in left_out for _, c in edges) if covered else bool(left_out)


def may_vanish_together(sources: Sequence[Source]) -> bool:
    """False if the `likelihoods` are seen never to be both 0 on the support. Where they are, eta is a limit."""
    terms, features = list(_terms(sources)), _space(sources).ranges
    common = _common(terms)

    def is_positive(term: _Term) -> bool:
        moving = (factor for factor in Mul.make_args(term.density) if involves(factor, features))
        return all(isinstance(factor, exp) or (factor.is_Pow and factor.exp.is_negative) for factor in moving)

    everywhere = [term for term in terms if term.conditions == common]
    return len(everywhere) < len(terms) and not (any(map(is_positive, everywhere)) or all(map(is_positive, terms)))


def _may_abut(terms: Sequence[_Term], space: Domain) -> bool:
    """Convex regions that have some volume in common never meet from opposite sides."""
    edges = [c for term in terms for c in term.conditions if c not in _common(terms)]
    if sum(term.conditions != _common(terms) for term in terms) < 2:
        return False
    return not all(is_convex(edge, space.ranges) for edge in edges) or is_surely_null(narrowed(space, edges))


def _space(sources: Sequence[Source]) -> Domain:
    return whole_space(x for block in sources[0].blocks for x in features_of(block))


class EtaCase(NamedTuple):
    """Eta as a quotient in lowest terms, whose `bottom` is never negative where the case holds."""

    top: Expr
    bottom: Expr
    has_value: Boolean
    where: Boolean


def by_patches(sources: Sequence[Source], label: int = 1) -> list[EtaCase]:
    """Eta on each closed patch. On an edge the first case that holds decides, so eta has its limit from that patch.

    Patches with both classes come first, then those with more terms, and then those that were written as closed.
    """
    whole = list(_terms(sources))
    terms, common = [case for term in whole for case in _cases(term)], _common(whole)
    support = narrowed(_space(sources), map(closed, common))
    formulas = [restricted(term.density, [c for c in term.conditions if c not in common]) for term in terms]
    rows, shared = [], conditions_of(support)
    for patch, densities in analytic(formulas, support, len({c for term in terms for c in term.conditions})):
        present = [t._replace(density=q) for t, q in zip(terms, densities, strict=True) if q is not S.Zero]
        if present:
            share = Add(*(t.density for t in present if t.label == label)) / Add(*(t.density for t in present))
            written_closed = sum(all(closed(c) == c for c in term.conditions) for term in present)
            edges = (c for c in conditions_of(patch) if c not in shared)
            where = build.connected(And, [*edges, without_strays(And(*patch.conditions), patch.ranges)])
            rank = len({term.label for term in present}), len(present), written_closed
            rows.append((rank, _quotient(tidy(share), patch), where))
    rows.sort(key=lambda row: row[0], reverse=True)
    return [
        EtaCase(top, bottom, has_value, build.connected(Or, (row[2] for row in same)))
        for (top, bottom, has_value), same in groupby(rows, key=lambda row: row[1])
    ]


def _quotient(eta: Expr, patch: Domain) -> tuple[Expr, Expr, Boolean]:
    """Eta is bounded, so its denominator keeps its sign on the patch, and one point tells it. It may be 0 on edges."""
    top, bottom = eta.as_numer_denom()
    if way := span_over(bottom, spans_of(patch.ranges)).sign():
        return way * top, way * bottom, S.true
    point = point_where(patch)
    if not (way := 1 if point is None else sign(at(bottom, point))):
        raise Unsupported(f"cannot tell the sign of {brief(bottom)} where eta is {brief(eta)}")
    return way * top, way * bottom, build.relation(way * bottom, "!=", S.Zero)


def likelihoods(sources: Sequence[Source], classes: int = 2) -> list[Expr]:
    """Each prior times the density in its class, without a positive factor that all share."""
    terms = list(_terms(sources))
    common = _common(terms)
    one_support = all(len(term.conditions) <= len(common) for term in terms)
    unit = next(term.density for term in terms if term.label == terms[-1].label) if one_support else S.One
    if one_support and not unit.has(exp) and is_polynomial(unit / terms[0].density, _space(sources).ranges):
        unit = terms[0].density
    sums: list[list[Expr]] = [[] for _ in range(classes)]
    for label, density, conditions in terms:
        sums[label or 0].append(restricted(_ratio(density, unit), [c for c in conditions if c not in common]))
    return [Add(*own) for own in sums]


class _Term(NamedTuple):
    label: int | None
    density: Expr
    conditions: list[Boolean]


def _common(terms: Sequence[_Term]) -> list[Boolean]:
    return [c for c in terms[0].conditions if all(c in term.conditions for term in terms)]


def _cases(term: _Term) -> Iterator[_Term]:
    """A term for each case of a written density, so that it is known which of them hold their edges."""
    density = piecewise_fold(term.density)
    if not isinstance(density, Piecewise):
        yield term
        return
    for index, (formula, own) in enumerate(density.args):
        earlier = (Not(condition).to_nnf(simplify=False) for _, condition in density.args[:index])
        yield _Term(term.label, formula, [*term.conditions, *earlier, own])


def _terms(sources: Sequence[Source]) -> Iterator[_Term]:
    """The weighted densities, without the blocks that all share, or the centred part of a shared covariance."""
    own = [[b for b in part.blocks if not all(b in other.blocks for other in sources)] for part in sources]
    own = _counted_once(own)
    shapes = [{(b.features, b.covariance) for b in blocks if isinstance(b, Gaussian)} for blocks in own]
    shared = set.intersection(*shapes)
    for part, blocks in zip(sources, own, strict=True):
        tilted = [b for b in blocks if isinstance(b, Gaussian) and (b.features, b.covariance) in shared]
        for domain in domains(b for b in blocks if b not in tilted):
            density = one_exponential(Mul(part.weight, domain.density, *map(_tilt, tilted)))
            yield _Term(part.label, density, _with_open_ends(conditions_of(domain), blocks))


def _counted_once(rows: list[list[BlockLaw]]) -> list[list[BlockLaw]]:
    """With the laws of each single feature read from one side, wherever pieces of one of them meet."""
    lines = dict.fromkeys(block for row in rows for block in row if isinstance(block, LineLaw))
    counted: dict[BlockLaw, BlockLaw] = {}
    for x in dict.fromkeys(law.feature for law in lines):
        laws = [law for law in lines if law.feature == x]
        counted.update(zip(laws, counted_once(laws), strict=True))
    return [[counted.get(block, block) for block in row] for row in rows]


def _with_open_ends(conditions: list[Boolean], blocks: Sequence[BlockLaw]) -> list[Boolean]:
    """A point is left out by all the pieces on one side of it, so its relation alone tells whether it is strict."""
    spreads = ((block.feature, spread) for block in blocks if isinstance(block, LineLaw) for spread in block.spreads)
    ends = {closed(end): end for x, spread in spreads for end in And.make_args(spread.condition(x))}
    return [ends.get(condition, condition) for condition in conditions]


def _tilt(normal: Gaussian) -> Expr:
    """The density over that of the centred law with the same covariance."""
    pull = [dot(row, normal.mean) for row in inverted(normal.covariance)[0]]
    return exp(dot(pull, normal.features) - dot(pull, normal.mean) / 2, evaluate=False)


def _ratio(density: Expr, unit: Expr) -> Expr:
    rest, exponent = split_exponential(density / unit)
    return (shortest(rest) if symbols_of(rest) else tidy(rest)) * exp(exponent)
