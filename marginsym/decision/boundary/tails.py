"""Why the far parts of an unbounded support add nothing to the leading term."""

from __future__ import annotations

from sympy import Add, Dummy, Expr, S, exp

from marginsym.cells.signs import NONNEGATIVE, POSITIVE
from marginsym.decision.boundary.factoring import INNER, Factored, Link
from marginsym.decision.boundary.part import SignedPatch, refusal
from marginsym.errors import Unsupported
from marginsym.exact.algebra.kinds import is_in_radicals, is_polynomial
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.intervals import bounds, span_over
from marginsym.exact.calculus import involves
from marginsym.exact.series import leading
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.probability.space.algebra.exponentials import split_exponential
from marginsym.probability.space.algebra.formulas import is_graph, linear_form, variables_of
from marginsym.probability.space.algebra.quadrics import completed_squares
from marginsym.probability.space.regions.domains import spans_of
from marginsym.probability.space.regions.positivity import is_empty

_SMALL, _LARGE = S.One / 2**30, S(2**20)


def tails_are_light(part: SignedPatch) -> bool:
    """Whether the density falls faster than any power, while nothing else falls faster than some power.

    By Łojasiewicz's inequality, the constant in the bound on the mass within a radius R then grows like a power of R
    at most, and dominated convergence applies. Where the margin is algebraic in the exponentials of the features, as
    for mixtures of normal laws, that constant grows like a power of exp(R), which a normal density outweighs too.
    """
    terms = Add.make_args(part.patch.density if part.patch.density.is_Add else expand(part.patch.density))
    if _is_algebraic_in_exponentials(part) and all(_is_normal(term, part) for term in terms):
        return True
    return _is_tame(part.margin, part) and all(_falls_fast(term, part) for term in terms)


def prove_far_gap(part: SignedPatch) -> None:
    """That the margin is bounded away from 0 outside some box."""
    if span_over(part.signed, spans_of(part.box)).sign():
        return
    small = [(_SMALL - part.signed, POSITIVE), (_SMALL + part.signed, POSITIVE)]
    edges = [(edge, NONNEGATIVE) for edge in part.patch.constraints]
    for x, (low, high) in part.box.items():
        for end, far in ((low, (low, -_LARGE)), (high, (_LARGE, high))):
            if is_infinite(end) and not is_empty([*edges, *small], {**part.box, x: far}):
                raise refusal(f"that no small margins lie far out, as {x} tends to {end}, or else light tails there")


def _is_tame(whole: Factored, part: SignedPatch) -> bool:
    for core, power in whole.powers:
        span = span_over(core, spans_of(part.box))
        lone_graph = part.critical_cores == [core] and any(is_graph(core, x, part.box) for x in part.box)
        if not (is_in_radicals(core, part.box) or (span.sign() or lone_graph if power > 0 else span.is_finite())):
            return False
    return all(is_in_radicals(link.whole, part.box) or _is_tame_link(link, part) for link in whole.links)


def _is_tame_link(link: Link, part: SignedPatch) -> bool:
    if not all(sign(zero.order) > 0 and _is_tame(zero.inner, part) for zero in link.zeros):
        return False
    if link.outer is None or bounds(link.outer, INNER, S.NegativeInfinity, S.Infinity).sign():
        return True
    try:
        terms = [leading(link.outer, INNER, end, -sign(end)) for end in link.ends]
    except Unsupported:  # it may keep returning to 0
        return False
    algebraic = is_in_radicals(link.argument, part.box)
    return all(
        sign(term.order) < 0 or (term.order == 0 and term.drift >= 0) or (algebraic and not is_infinite(term.order))
        for term in terms
    )


def _is_algebraic_in_exponentials(part: SignedPatch) -> bool:
    """Whether the margin and the edges are algebraic, once some features are replaced by their exponentials."""
    named = {node: Dummy() for node in part.signed.atoms(exp) if involves(node, part.box)}
    forms = [linear_form(node.args[0], part.box) for node in named]
    if not forms or not all(form and all(slope.is_Rational for x, slope in form.items() if x) for form in forms):
        return False
    inside, rest = variables_of(named, part.box), part.signed.xreplace(named)
    edges = (edge for edge in part.patch.constraints if involves(edge, inside))
    is_a_box = all(len(variables_of([edge], part.box)) == 1 for edge in edges)
    return is_a_box and not involves(rest, inside) and is_in_radicals(rest, [*part.box, *named.values()])


def _is_normal(term: Expr, part: SignedPatch) -> bool:
    """Whether a term of the density is that of a normal law in the unbounded features, times a polynomial."""
    rest, exponent = split_exponential(term)
    far = [x for x, ends in part.box.items() if any(map(is_infinite, ends))]
    return is_polynomial(rest, part.box) and completed_squares(-exponent, far) is not None


def _falls_fast(term: Expr, part: SignedPatch) -> bool:
    rest, exponent = split_exponential(term)
    if not is_in_radicals(rest, part.box):
        return False
    ways = [
        (x, way) for x, ends in part.box.items() for way, end in zip((-1, 1), ends, strict=True) if is_infinite(end)
    ]
    used = variables_of([exponent], part.box)
    if all(x in used for x, _ in ways) and completed_squares(-exponent, used) is not None:
        return True
    return all(x in used and part.is_empty([(exponent + _SMALL * way * x - _LARGE, POSITIVE)]) for x, way in ways)
