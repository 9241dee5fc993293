"""Cut formulas of several features at their kinks and jumps, into patches on which they are analytic."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from sympy import Abs, Add, And, Basic, Expr, Heaviside, Max, Min, Piecewise, S, Symbol, ceiling, floor, frac
from sympy import Mod as Remainder
from sympy import sign as signum

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import factors
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import involves, rebuilt, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import RELATIONS, sign
from marginsym.probability.cut import Cut
from marginsym.probability.space.algebra.formulas import variables_of
from marginsym.probability.space.data import Field, Patch
from marginsym.probability.space.joint import Source, mixed_domains
from marginsym.probability.space.regions.domains import (
    Domain,
    conditions_of,
    edge_of,
    edges_of,
    is_ordering,
    narrowed,
    restricted,
    whole_space,
)
from marginsym.probability.space.regions.integrals import cylinders

# Each cut may double the number of patches.
_MOST_CUTS = 12


class _Fork(Exception):
    """The formula depends on the sign of `test`, which is not yet known."""

    def __init__(self, test: Expr) -> None:
        self.test = test


def field_of(eta: Expr, parts: Sequence[Source], features: tuple[Symbol, ...], cut: Cut) -> Field:
    """The support of a mixture, cut into patches on which eta and the density are analytic."""
    weighted = mixed_domains(parts)
    lists = [conditions_of(domain) for domain in weighted]
    shared = [condition for condition in lists[0] if all(condition in others for others in lists)]
    whole = narrowed(whole_space(features), shared)
    terms = [
        restricted(domain.density, [c for c in own if c not in shared])
        for domain, own in zip(weighted, lists, strict=True)
    ]
    patches = [
        Patch(edges_of(part), formula, density)
        for place, (density,) in analytic([restricted(Add(*terms), whole.conditions)], whole)
        if density is not S.Zero
        for part, (formula,) in analytic([eta], place)
    ]
    return Field(features, tuple(patches), cut)


def analytic(exprs: Sequence[Basic], domain: Domain, more_cuts: int = 0) -> Iterator[tuple[Domain, list[Expr]]]:
    """The parts of a domain, none of which is known to be null, with the formula of each expression there."""
    known = dict(_signed(edge_of(c), 1) for c in domain.conditions if is_ordering(c))
    return _parts(exprs, domain, known, _MOST_CUTS + more_cuts)


def _parts(
    exprs: Sequence[Basic], domain: Domain, known: Mapping[Expr, int], cuts: int
) -> Iterator[tuple[Domain, list[Expr]]]:
    """Fork on one unknown sign at a time, at most `cuts` deep."""
    try:
        formulas = [_resolved(expr, domain, known) for expr in exprs]
    except _Fork as fork:
        test = fork.test
    else:
        yield domain, formulas
        return
    if not cuts:
        raise Unsupported(f"{brief(exprs[0])} has too many kinks and jumps to be cut into analytic patches")
    sides = {way: narrowed(domain, [build.relation(way * test, ">=", S.Zero)]) for way in (1, -1)}
    sides = {way: side for way, side in sides.items() if not is_surely_null(side)}
    for way, side in sides.items():
        forks = len(sides) > 1
        yield from _parts(exprs, side if forks else domain, {**known, test: way}, cuts - forks)


def is_surely_null(domain: Domain) -> bool:
    if not domain.conditions or S.false in domain.conditions:
        return bool(domain.conditions)
    ranges = {x: domain.ranges[x] for x in variables_of(domain.conditions, domain.ranges)}
    try:
        return not cylinders(Domain(ranges, domain.conditions))
    except Unsupported:  # an empty patch does no harm
        return False


def _signed(test: Expr, way: int) -> tuple[Expr, int]:
    """One spelling for the multiples of a test, and its sign if that of the test is `way`."""
    test = expand(test).as_content_primitive()[1]
    return (-test, -way) if test.could_extract_minus_sign() else (test, way)


def _way(domain: Domain, known: Mapping[Expr, int], test: Expr) -> int:
    if symbols_of(test := expand(test)).isdisjoint(domain.ranges):
        return sign(test)
    key, turn = _signed(test, 1)
    if key not in known:
        raise _Fork(key)
    return turn * known[key]


def _resolved(node: Basic, domain: Domain, known: Mapping[Expr, int]) -> Expr:
    """The formula without kinks and jumps, given the `known` signs. It raises `_Fork` for one that it lacks."""
    way = partial(_way, domain, known)
    if not node.args or hasattr(node, "enclosure"):
        return node
    if isinstance(node, Piecewise):
        chosen = next((formula for formula, holds in node.args if _resolved(holds, domain, known)), S.NaN)
        return _resolved(chosen, domain, known)
    if isinstance(node, And):
        return S(all(_resolved(part, domain, known) for part in node.args))
    parts = tuple(_resolved(part, domain, known) for part in node.args)
    if node.is_Relational:
        return S(way(parts[0] - parts[1]) in RELATIONS[node.rel_op])
    if isinstance(node, Abs | signum):
        return way(parts[0]) * (parts[0] if isinstance(node, Abs) else S.One)
    if isinstance(node, Heaviside):
        return (S.Zero, parts[1], S.One)[way(parts[0]) + 1]
    if isinstance(node, Max | Min):
        leader, *rivals = parts
        for rival in rivals:
            leader = rival if way(rival - leader) == (1 if isinstance(node, Max) else -1) else leader
        return leader
    if not involves(node, domain.ranges):
        return node
    if isinstance(node, floor | ceiling | frac | Remainder):
        raise Unsupported(f"cannot cut {brief(node)} into patches; write its cases with Piecewise")
    if node.is_Pow and not parts[1].is_Integer and involves(parts[0], domain.ranges):
        return _root(parts[0], parts[1], way)
    return node if parts == node.args else rebuilt(node, parts)


def _root(base: Expr, power: Expr, way: Callable[[Expr], int]) -> Expr:
    """An odd root is the real one, and the root of a square has a kink."""
    (constant, split), odd = factors(base), power.is_Rational and power.q % 2
    if not odd and all(abs(count) == 1 for _, count in split):
        return base**power
    found, turn = abs(constant) ** power, sign(constant)
    for factor, count in split:
        found, turn = found * (way(factor) * factor) ** (count * power), turn * way(factor) ** abs(count)
    return found if turn > 0 else S.NegativeOne**power.p * found if odd else S.NaN
