"""A formula as a product of powers of its cores, whose zeros are its own, and of factors that do not vanish."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from flint import arb
from sympy import Add, Dummy, Expr, Mul, Rational, S, default_sort_key, exp, oo

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factors, monomials
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.intervals import span_over
from marginsym.exact.balls.recognise import integer_below
from marginsym.exact.calculus import involves, symbols_of
from marginsym.exact.series import leading, limit
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.exact.solving.pieces import Undefined, pieces
from marginsym.exact.solving.roots import zeros
from marginsym.probability.space.algebra.exponentials import split_exponential
from marginsym.probability.space.regions.domains import Box, spans_of

INNER = Dummy("v")


@dataclass(frozen=True)
class Zero:
    """Where `inner` is small, a link is about coefficient * inner**order."""

    inner: Factored
    order: Expr
    coefficient: Expr


@dataclass(frozen=True)
class Link:
    """A power of one formula, or else `outer` with `argument` for INNER, which may tend to the infinite `ends`."""

    whole: Expr
    zeros: tuple[Zero, ...]
    outer: Expr | None = None
    argument: Expr = S.Zero
    ends: tuple[Expr, ...] = ()

    def near(self, cores: Mapping[Expr, Expr]) -> Expr:
        for zero in self.zeros:
            if zero.inner.orders.keys() & cores.keys():
                return zero.coefficient * zero.inner.near(cores) ** zero.order
        return self.whole


@dataclass(frozen=True)
class Factored:
    """The constant, times integer powers of cores, times the links."""

    constant: Expr
    powers: tuple[tuple[Expr, int], ...]
    links: tuple[Link, ...]

    @cached_property
    def orders(self) -> dict[Expr, Expr]:
        """The order of each core, counting those inside the links."""
        found: defaultdict[Expr, Expr] = defaultdict(lambda: S.Zero, {core: S(power) for core, power in self.powers})
        for zero in (zero for link in self.links for zero in link.zeros):
            for core, order in zero.inner.orders.items():
                found[core] += order * zero.order
        return dict(found)

    def order(self, core: Expr) -> Expr:
        return self.orders.get(core, S.Zero)

    def near(self, cores: Mapping[Expr, Expr]) -> Expr:
        """The leading behaviour where these cores are all small, with the given value written for each."""
        plain = (cores.get(core, core) ** power for core, power in self.powers)
        return Mul(self.constant, *plain, *(link.near(cores) for link in self.links))

    def all_links(self) -> Iterator[Link]:
        for link in self.links:
            yield link
            for zero in link.zeros:
                yield from zero.inner.all_links()


def factorise(expr: Expr, box: Box) -> Factored:
    """A function of one argument, such as the logistic, becomes a link, whose zeros are factored in turn."""
    constant, parts = factors(expr)
    powers: defaultdict[Expr, int] = defaultdict(int)
    groups: defaultdict[Expr, list[tuple[Expr, int, Expr]]] = defaultdict(list)
    links = []

    def add_core(part: Expr, power: int) -> Expr:
        scale, core = normalised(part, box)
        powers[core] += power
        return scale**power

    for part, power in _with_one_exponential(parts, box):
        if not involves(part, box):
            constant *= part**power
        elif part.is_Pow and not involves(part.exp, box):
            links.append(Link(part**power, (Zero(factorise(part.base, box), part.exp * power, S.One),)))
        elif (found := _as_a_function(part, box)) is not None:
            groups[found[0]].append((part, power, found[1]))
        else:
            constant *= add_core(part, power)
    for argument, group in groups.items():
        whole, outer = (Mul(*(member[index] ** member[1] for member in group)) for index in (0, 2))
        try:
            links.append(_link(whole, outer, argument, box))
        except Unsupported:  # as cores, they are examined like any other
            constant *= Mul(*(add_core(part, power) for part, power, _ in group))
    return Factored(constant, tuple((core, power) for core, power in powers.items() if power), tuple(links))


def normalised(expr: Expr, box: Box) -> tuple[Expr, Expr]:
    """A constant and a core whose product is `expr`. Multiples of one another have the same core."""
    terms = {term: c for term, c in monomials(expr, box).items() if term is not S.One}
    if not terms:
        return S.One, expr
    latest = list(box)[::-1]

    def rank(term: Expr) -> tuple[object, ...]:
        alone = term.is_Symbol and not any(term in symbols_of(other) for other in terms if other != term)
        return not alone, [x not in symbols_of(term) for x in latest], len(symbols_of(term)), default_sort_key(term)

    lead = terms[min(terms, key=rank)]
    ratios = [expand(c / lead) for c in terms.values()]
    scale = lead / math.lcm(*(ratio.q for ratio in ratios if ratio.is_Rational))
    if not lead.is_Rational and not all(ratio.is_Rational for ratio in ratios):
        scale = lead.as_coeff_Mul(rational=True)[0]
    if not sign(scale):
        return normalised(expr - lead * min(terms, key=rank), box)
    return scale, Add(*(expand(c / scale) * term for term, c in monomials(expr, box).items()))


def _with_one_exponential(parts: tuple[tuple[Expr, int], ...], box: Box) -> Iterator[tuple[Expr, int]]:
    """Each sum is divided by the exponential of one term, so that a ratio of Gaussians shows its logistic form."""
    total = S.Zero
    for part, power in parts:
        terms = [split_exponential(term) for term in Add.make_args(part)]
        common = terms[0][1] if all(involves(exponent, box) for _, exponent in terms) else S.Zero
        total += power * common
        yield Add(*(rest * exp(expand(exponent - common)) for rest, exponent in terms)), power
    yield exp(expand(total)), 1


def _as_a_function(part: Expr, box: Box) -> tuple[Expr, Expr] | None:
    """One argument, and a function of INNER that is not rational, which together make up `part`."""
    found: dict[Expr, Expr] = {}

    def visit(node: Expr) -> Expr:
        if node.is_Symbol or not involves(node, box):
            return node
        if node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
            return node.func(*map(visit, node.args))
        return node.func(*(rewritten(argument) if involves(argument, box) else argument for argument in node.args))

    def rewritten(argument: Expr) -> Expr:
        offset = monomials(argument, box).get(S.One, S.Zero)
        scale, found[argument] = normalised(argument - offset, box)
        return scale * INNER + offset

    outer = visit(part)
    if len(set(found.values())) == 1 and not involves(outer, box):
        return next(iter(found.values())), outer
    used = symbols_of(part).intersection(box)
    return (min(used), part.xreplace({min(used): INNER})) if found and len(used) == 1 else None


def _link(whole: Expr, outer: Expr, argument: Expr, box: Box) -> Link:
    span = span_over(argument, spans_of(box))
    low, high = -_above(-span.low), _above(span.high)
    # Where the function stops being real, the argument must stop too, and the end itself may be a zero.
    ends = []
    while True:
        try:
            [(_, _, formula)] = pieces(outer, INNER, low, high)
            break
        except Undefined as gap:
            if (gap.low == low) == (gap.high == high):
                raise Unsupported("a link is undefined within its range") from gap
            low, high = (gap.high, high) if gap.low == low else (low, gap.low)
            ends.append((gap.high, 1) if gap.high == low else (gap.low, -1))
        except ValueError as error:
            raise Unsupported("a link has several analytic pieces") from error
    found = [(root, 1) for root in zeros(formula, INNER, low, high)]
    found += [(end, side) for end, side in ends if not sign(limit(formula, INNER, end, side))]
    roots = []
    for root, side in found:
        term = leading(formula, INNER, root, side)
        if term.drift:
            raise Unsupported("a link vanishes to no finite order")
        roots.append(Zero(factorise(side * (argument - root), box), term.order, term.coefficient))
    return Link(whole, tuple(roots), formula, argument, tuple(end for end in (low, high) if is_infinite(end)))


def _above(bound: arb) -> Expr:
    """A simple rational above a bound."""
    return Rational(integer_below((16 * bound).upper()) + 1, 16) if bound.is_finite() else oo
