"""A mean in two features as one double integral, for when they cannot be integrated out one after the other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from flint import ctx
from sympy import Add, And, Basic, Dummy, Expr, Not, Or, Pow, S, Symbol, exp, log
from sympy.logic.boolalg import Boolean

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import monomials
from marginsym.exact.algebra.kinds import has_no_value
from marginsym.exact.algebra.rewrite import by_definitions
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.intervals import span_over
from marginsym.exact.balls.recognise import integer_below
from marginsym.exact.calculus import depends, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.integrals.plane.integral import PlaneIntegral
from marginsym.exact.signs.sign import RELATIONS, by_value, is_infinite, sign
from marginsym.probability.margin_law import LEVEL
from marginsym.probability.space.algebra.formulas import variables_of
from marginsym.probability.space.joint import Source, Written, domains, features_of, marginal
from marginsym.probability.space.patches import analytic
from marginsym.probability.space.posed import PosedSpace
from marginsym.probability.space.regions.domains import (
    Box,
    Domain,
    conditions_of,
    edges_of,
    restricted,
    spans_of,
    whole_space,
)
from marginsym.probability.space.regions.positivity import box_of

# Before an integral is given as an answer, a first ball, at a typical level, shows that it has digits.
_TRIAL_BITS, _TRIAL_LEVEL = 24, S(2) / 7


class SourceMean(NamedTuple):
    """The mean under a source of `integrand`.

    The `layers` are formulas or conditions in the features. Where each is one analytic formula or truth value,
    `integrand` is called with those, in order.
    """

    source: Source
    layers: list[Basic]
    integrand: Callable[..., Expr]


def plane_of(terms: Sequence[SourceMean], posed: PosedSpace) -> list[Symbol] | None:
    """The two features that the means depend on, if there are just two."""
    used = set(variables_of((layer for term in terms for layer in term.layers), posed.features))
    used |= {x for term in terms for block in marginal(term.source.blocks, used) for x in features_of(block)}
    is_closed = all(used.issuperset(features_of(b)) for term in terms for b in marginal(term.source.blocks, used))
    return [x for x in posed.features if x in used] if len(used) == 2 and is_closed else None


def bound_on(f: Expr, box: Box) -> Expr | None:
    """A constant, perhaps with parameters, that is at least |f| on a box. None if intervals show none."""
    terms = monomials(f, list(box)) if symbols_of(f) - set(box) else {f: S.One}
    spans = {term: span_over(term, spans_of(box)) for term in terms}
    if not all(span.is_finite() for span in spans.values()):
        return None
    return Add(*(abs(terms[term]) * -integer_below(-max(map(abs, span))) for term, span in spans.items()))


def mean_in_the_plane(terms: Sequence[SourceMean], features: Sequence[Symbol], bound: Expr | None) -> Expr:
    """The sum of the means, each times its source's weight. `bound` is at least the size of every integrand."""
    parts = [(term, part) for term in terms for part in domains(marginal(term.source.blocks, features))]
    boxes = [box for _, part in parts if (box := box_of(features, edges_of(part))) is not None]
    if not boxes:
        return S.Zero
    box = {
        x: (min((own[x][0] for own in boxes), key=by_value), max((own[x][1] for own in boxes), key=by_value))
        for x in features
    }
    implied = set(conditions_of(Domain(box)))
    cases: defaultdict[Boolean, defaultdict[Expr, Expr]] = defaultdict(lambda: defaultdict(int))
    densities: defaultdict[Boolean, Expr] = defaultdict(int)
    for term, part in parts:
        for patch, (density,) in analytic([part.density], part):
            densities[_without_kinks(patch, implied)] += term.source.weight * density
            for where, value in _cases(term, patch, implied):
                cases[where][value] += term.source.weight * density
    f = _in_cases({where: Add(*(value * q for value, q in own.items())) for where, own in cases.items()})
    limits = [(x, *box[x]) for x in reversed(features)]
    if bound is None and any(is_infinite(end) for ends in box.values() for end in ends):
        raise Unsupported(f"cannot bound the far parts of the integral of {brief(f)}; try a bounded formula")
    majorant = f if bound is None else bound * _in_cases(densities)
    tails = (S.Zero if bound is None else bound * _marginal_majorant(terms, features, x, box) for x, *_ in limits)
    if not has_digits(integral := PlaneIntegral(f, limits[0], limits[1], (majorant, *tails))):
        raise Unsupported(f"no digits of {brief(integral)} can be proved")
    return integral


def _cases(term: SourceMean, domain: Domain, implied: set[Boolean]) -> Iterator[tuple[Boolean, Expr]]:
    """Disjoint parts of a domain, each with the integrand's analytic formula there, unless that is 0."""
    formulas = [layer for layer in term.layers if isinstance(layer, Expr)]
    conditions = [layer for layer in term.layers if not isinstance(layer, Expr)]
    truths = [(c,) if c in (S.true, S.false) else (S.true, S.false) for c in conditions]
    for (patch, values), holds in product(analytic(formulas, domain), product(*truths)):
        known = dict(zip([*formulas, *conditions], [*values, *holds], strict=True))
        asked = [c if known[c] else Not(c).to_nnf(simplify=False) for c in conditions if c != known[c]]
        where = _without_kinks(Domain(patch.ranges, (*patch.conditions, *asked)), implied)
        if where is not S.false and (value := term.integrand(*map(known.__getitem__, term.layers))) is not S.Zero:
            yield where, value


def _without_kinks(domain: Domain, implied: set[Boolean]) -> Boolean:
    """The condition for lying in a domain, in comparisons of analytic formulas."""

    def visit(condition: Boolean) -> Boolean:
        if isinstance(condition, And | Or):
            return build.connected(type(condition), map(visit, condition.args))
        if not condition.is_Relational:
            return condition if condition.is_Atom else visit(condition.to_nnf(simplify=False))
        patches = list(analytic([condition.lhs - condition.rhs], whole_space(domain.ranges)))
        if symbols_of(condition) and len(patches) == 1 and patches[0][1] == [condition.lhs - condition.rhs]:
            return condition
        # Outside the support, eta is 0/0.
        defined = ((patch, gap) for patch, (gap,) in patches if not has_no_value(gap))
        rows = ([*conditions_of(patch), _compared(gap, condition.rel_op)] for patch, gap in defined)
        return build.connected(Or, (build.connected(And, row) for row in rows))

    return build.connected(And, (visit(condition) for condition in conditions_of(domain) if condition not in implied))


def _compared(gap: Expr, operator: str) -> Boolean:
    """A comparison with 0, which is decided if it has no symbols."""
    return build.relation(gap, operator, S.Zero) if symbols_of(gap) else S(sign(gap) in RELATIONS[operator])


def _in_cases(terms: Mapping[Boolean, Expr]) -> Expr:
    """The sum of formulas that each count where a condition holds."""
    if len(terms) == 2:
        (first, one), (second, other) = terms.items()
        if first.is_Relational and first.negated == second:
            return build.cases([(one, first), (other, S.true)])
    return Add(*(value if where is S.true else restricted(value, [where]) for where, value in terms.items()))


def _marginal_majorant(terms: Sequence[SourceMean], features: Sequence[Symbol], x: Symbol, box: Box) -> Expr:
    """A function of one feature that, far enough out, is at least its density."""
    found = []
    for source in (term.source for term in terms) if any(map(is_infinite, box[x])) else ():
        [block] = marginal(source.blocks, [x])
        for part in domains([block]):
            if not isinstance(block, Written):
                if any(map(is_infinite, part.ranges[x])) and not _has_light_tails(part.density, x):
                    raise Unsupported(f"no digits of a double integral can be proved with the heavy tails of {x}")
                found.append(restricted(source.weight * part.density, conditions_of(part)))
            elif (own := box_of(features, edges_of(part))) is not None:
                if any(map(is_infinite, own[x])):
                    raise Unsupported(f"cannot bound the tails of the written density {brief(part.density)}")
                found.append(restricted(S.One, conditions_of(Domain({x: own[x]}))))
    return Add(*found)


def _has_light_tails(density: Expr, x: Symbol) -> bool:
    """If they fall only as a power does, a first ball is found, but 15 digits need too large a rectangle."""
    plain = density.xreplace(dict.fromkeys(density.atoms(log), Dummy()))
    return any(depends(node.exp, x) for node in by_definitions(plain).atoms(exp, Pow))


def has_digits(integral: Expr) -> bool:
    """Whether a first ball around it is finite. With parameters, nothing is tried."""
    if not symbols_of(integral) <= {LEVEL}:
        return True
    with ctx.workprec(_TRIAL_BITS):
        return enclose(integral.xreplace({LEVEL: _TRIAL_LEVEL})).is_finite()
