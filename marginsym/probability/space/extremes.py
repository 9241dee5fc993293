"""Where a function of several features may be largest or least, one variable at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from sympy import Add, Dummy, Expr, Symbol

from marginsym.cells import intervals
from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import involves, substitute
from marginsym.exact.signs.sign import known_sign
from marginsym.exact.solving.pieces import Piece, pieces
from marginsym.probability.attempts import first_answer
from marginsym.probability.cut import Cut
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.line.extremes import extremes_between
from marginsym.probability.space.algebra.formulas import linear_form, variables_of
from marginsym.probability.space.algebra.statistic import Statistic, statistic_of
from marginsym.probability.space.patches import field_of
from marginsym.probability.space.posed import PosedSpace
from marginsym.probability.space.pushforward import law_of
from marginsym.probability.space.regions.domains import narrowed, positive, whole_space
from marginsym.probability.space.regions.integrals import cylinders

# Each further variable multiplies the work by the number of candidates for one, which is three or so.
_MOST_VARIABLES = 5


def extremes_in_space(f: Expr, posed: PosedSpace) -> list[Expr]:
    """As `Distribution.extremes`, for a formula in the features alone."""
    if not involves(f, posed.features):
        return [f]
    posed, found = posed.about(f), statistic_of(f, posed.features, posed.fresh()[0])
    on_a_line = [] if found is None else [partial(_by_one_statistic, found, posed)]
    return first_answer([*on_a_line, partial(_by_patches, f, posed)])


def _by_one_statistic(found: Statistic, posed: PosedSpace) -> list[Expr]:
    laws = (law_of(found.inner, source.blocks, found.symbol).law for source in posed.sources)
    return [extreme.value for law in laws for extreme in LineDistribution([law]).extremes(found.outer)]


def _by_patches(f: Expr, posed: PosedSpace) -> list[Expr]:
    found: list[Expr] = []
    for patch in field_of(f, posed.sources, posed.features, Cut()).patches:
        formula, edges, variables = _in_linear_forms(patch.eta, patch.constraints, posed.features)
        if len(variables) > _MOST_VARIABLES:
            raise Unsupported(f"the supremum of {brief(f)} is over more than the limit of {_MOST_VARIABLES} features")
        if not variables:
            found.append(formula)
            continue
        domain = narrowed(whole_space(variables), positive(edges))
        for part, limits, *_ in cylinders(domain, lambda _, low, high, own=formula: [Piece(low, high, own)]):  # type: ignore[misc]
            found += _iterated(part, limits)
    return list(dict.fromkeys(found))


def _in_linear_forms(
    f: Expr, edges: Sequence[Expr], features: Sequence[Symbol]
) -> tuple[Expr, Sequence[Expr], list[Symbol]]:
    """The formula, the edges of its region and their variables, with a variable for the linear form in each term.

    A difference of two logistic functions is then monotone in each variable. The new ones come first.
    """
    terms, forms, others = list(Add.make_args(f)), list[Symbol](), list(features)
    for index in range(len(terms)):
        variables = [*forms, *others]
        if is_polynomial(terms[index], variables) or not (found := statistic_of(terms[index], variables, Dummy("u"))):
            continue
        slopes = linear_form(found.inner, variables) or {}
        if (x := next((x for x in others if x in slopes and known_sign(slopes[x])), None)) is None:
            terms[index] = substitute(found.outer, found.symbol, found.inner)
            continue
        value = expand(x + (found.symbol - found.inner) / slopes[x])
        terms, edges = [substitute(term, x, value) for term in terms], [expand(substitute(e, x, value)) for e in edges]
        terms[index] = found.outer
        others.remove(x)
        forms.append(found.symbol)
    return Add(*terms), edges, variables_of([*terms, *edges], [*forms, *others])


def _iterated(f: Expr, limits: Sequence[tuple[Symbol, Expr, Expr]]) -> list[Expr]:
    """The limits go from the innermost out. Each candidate for the inner variables is a function of the outer one."""
    *inner, (x, low, high) = limits
    parts = intervals(x, low, high, lambda _: _iterated(f, inner)) if inner else [(low, high, [f])]
    return list(dict.fromkeys(value for a, b, own in parts for formula in own for value in _along(formula, x, a, b)))


def _along(f: Expr, x: Symbol, low: Expr, high: Expr) -> Iterator[Expr]:
    for a, b, analytic in pieces(f, x, low, high):
        yield from (extreme.value for extreme in extremes_between(analytic, x, a, b))
