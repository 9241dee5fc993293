"""Forms of an answer on which SymPy's own `subs`, `N`, `str`, `pickle` and `lambdify` are right.

The engine and the derivations keep the forms that a lecturer writes. `portable` changes a value as it leaves the
library, and `as_written` changes it back for our printers.

| form | SymPy's fault | portable form |
| --- | --- | --- |
| atanh(u) | takes it for 0 near u = 1; the log of a number just above 1 is 0 too | -log((1 - u)/(1 + u))/2 |
| acos(u), asin(u), acosh(u) as u leaves ±1 | loses half its digits, or all | by the half angle |
| a constant beside a function's singular point | the same | another function, or `ByBalls` |
| c*2**k in a condition or a rounding | takes 2**k/10 for an integer | c*exp(k*log(2)) |
| (1/2 - t)**(1/3) in one of several cases | `lambdify` works out every case, and goes complex | with Max(0, ...) |
| LambertW(u) | SciPy's is complex | re(LambertW(u)), or `ByBalls` |
| a constant of thousands of parts, with roots in it | works out each root anew at each place | `ByBalls` |
| a power that `subs` would make huge | works it out | `HugePower` |
| a fraction of thousands of digits | cannot print it | `LongRational` |
| a range that ends at an integer part | `latex` and `pretty` raise an error | our `Range` |
| the largest of long formulas | compares them anew in each `subs` and `pickle` | our `Max` |
| a set with a parameter | `subs` leaves its condition alone | our `ConditionSet` |
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Piecewise, Rational, S, Symbol, ceiling, exp, floor, log, oo, pi, sqrt
from sympy.core.relational import Relational

from marginsym.exact.algebra.factoring import factored, linear
from marginsym.exact.algebra.kinds import is_in_radicals, is_polynomial
from marginsym.exact.algebra.rewrite import is_open
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.implicit import Root
from marginsym.exact.balls.large import HugePower, LongRational, bits_of
from marginsym.exact.balls.nodes import ByBalls, Enclosed
from marginsym.exact.calculus import CACHE_SIZE, rebuilt, size, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import shortest, tidy
from marginsym.exact.functions import WITH_CLOSED_DOMAIN
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import known_sign
from marginsym.limits import MAX_BITS
from marginsym.sympy_internals import raw_node

# From where to where each symbol runs in the case at hand. Levels and most parameters begin at 0.
_SymbolRanges = Mapping[Symbol, tuple[Expr, Expr]]
_UNKNOWN_RANGE = S.Zero, oo

# Within this distance of a singular point, SymPy's five guard bits would not cover the loss.
_CLOSE = 1e-3
# Its logarithm is right until the argument rounds to 1.
_VERY_CLOSE = 1e-12
# Beyond this, 1 - erf(u) is lost in the 100 extra digits that `N` will try.
_FAR_TAIL = 12
# Past this, mpmath's series for an incomplete beta or gamma function may not converge.
_LARGE_SHAPE = 1000
# With a longer exponent, or base, the power of a plain decimal may pass the limit of digits.
_LONG_BITS = 12
# In operations. A shorter maximum stays SymPy's own, so that it equals one that the user writes.
_LONGEST_COMPARED = 60
# In operations. A longer constant with roots in it is slow for SymPy to print and to evaluate.
_LONGEST_CONSTANT = 1000
_WITH_A_SHAPE = (sp.betainc, sp.lowergamma, sp.uppergamma)
_DELICATE = (
    *WITH_CLOSED_DOMAIN,
    *_WITH_A_SHAPE,
    sp.atanh,
    log,
    sp.erf,
    sp.erfinv,
    sp.LambertW,
    sp.ConditionSet,
    sp.Range,
    sp.Max,
)
# These ask whether their argument is an integer, or take its sign from that.
_DECIDING = (Relational, floor, ceiling, sp.Abs, sp.sign, sp.Max, sp.Min, sp.Mod, sp.sin, sp.cos, sp.Set)


class ConditionSet(sp.ConditionSet):
    """SymPy's own puts no number for a parameter into its condition."""

    def _eval_subs(self, old: Basic, new: Basic) -> Basic:
        variables, condition, base = self.args
        if not variables.has(old):
            try:
                condition = condition.subs(old, new)
            except TypeError:  # it has no value there, so it is a case that the other parameters will rule out
                return self
        if condition in (S.true, S.false):
            return base.subs(old, new) if condition else S.EmptySet
        return raw_node(ConditionSet, variables, condition, base.subs(old, new))


class Range(sp.Range):
    """SymPy's own cannot be typeset while an end, such as floor(1/p), is not known to be a finite integer."""

    def __new__(cls, *ends: Expr) -> sp.Range:
        return raw_node(cls, *ends) if any(map(symbols_of, ends)) else sp.Range(*ends)

    def _latex(self, printer: Any) -> str:
        return rf"\operatorname{{Range}}\left({', '.join(map(printer._print, self.args))}\right)"

    def _pretty(self, printer: Any) -> Any:
        return printer._print(sp.Function("Range")(*self.args))


class Max(sp.Max):
    """SymPy's own compares its arguments each time that it is built, which takes seconds for long formulas."""

    def __new__(cls, *arguments: Expr, **options: Any) -> sp.Max:
        if any(map(symbols_of, arguments)):
            return super().__new__(cls, *arguments, evaluate=False)
        return sp.Max(*arguments, **options)


def portable(value: Basic) -> Basic:
    """An equal value, in the forms above."""
    if size(value) > _LONGEST_CONSTANT:
        value = _with_long_constants_held(value)
    if not _is_delicate(value):
        return value
    value = _mapped(_with_stable_inverses(value, {}), _rewritten)
    if symbols_of(value):
        value = _mapped(value, _as_real)
    return _with_safe_powers(value, False)


def as_written(value: Basic) -> Basic:
    """Undo those changes that a reader would stumble on."""
    return _mapped(value, _restored)


@lru_cache(CACHE_SIZE)
def _is_delicate(node: Basic) -> bool:
    """Whether any part may need another form. Most answers have none."""
    if node.is_Rational:
        return bits_of(node) > MAX_BITS
    is_short_power = node.is_Pow and node.exp.is_Rational and bits_of(node.exp) <= _LONG_BITS
    is_plain_power = is_short_power and (node.exp.q <= 2 or node.base.is_Symbol)
    return isinstance(node, _DELICATE) or (node.is_Pow and not is_plain_power) or any(map(_is_delicate, node.args))


def _with_arguments(node: Basic, arguments: list[Basic]) -> Basic:
    """The node on other arguments, with no function evaluated again."""
    if all(new is old for new, old in zip(arguments, node.args, strict=True)):
        return node
    if isinstance(node, Enclosed) or node.is_Add or node.is_Mul or node.is_Pow:
        return rebuilt(node, arguments)
    return node.func(*arguments, evaluate=False) if is_open(node) else build.like(node, arguments)


def _mapped(node: Basic, rule: Callable[[Basic], Basic]) -> Basic:
    """The rule applied from the inside out, but not within a node of ours, which SymPy never evaluates."""
    if isinstance(node, Enclosed) or not isinstance(node, Basic):
        return rule(node)
    return rule(_with_arguments(node, [_mapped(argument, rule) for argument in node.args]))


def _with_long_constants_held(node: Basic) -> Basic:
    if isinstance(node, Enclosed) or size(node) <= _LONGEST_CONSTANT or not node.has(Root, sp.erfinv):
        return node
    if (node.is_Add or node.is_Mul) and not symbols_of(node):
        return ByBalls(node)
    return _with_arguments(node, [_with_long_constants_held(part) for part in node.args])


def _with_stable_inverses(value: Basic, ranges: _SymbolRanges, may_be_small: bool = True) -> Basic:
    """With other forms for the arcs and area functions whose argument reaches 1 or -1 in the case at hand.

    Such an arc loses half its digits, which matters where the answer itself begins at 0.
    """
    if not value.has(*WITH_CLOSED_DOMAIN, sp.atanh):
        return value
    if isinstance(value, Piecewise):
        rows, earlier = [], dict(ranges)
        for formula, condition in (pair.args for pair in value.args):
            own = dict(earlier)
            if condition.is_Relational and condition.rel_op in ("<", "<=") and condition.lhs.is_Symbol:
                level, end = condition.args
                own[level], earlier[level] = (earlier.get(level, _UNKNOWN_RANGE)[0], end), (end, oo)
            rows.append((_with_stable_inverses(formula, own, may_be_small), condition))
            may_be_small = may_be_small and formula is S.Zero
        return build.like(value, [build.like(value.args[0], row) for row in rows])
    arcs = WITH_CLOSED_DOMAIN if may_be_small else sp.acosh
    changed = _mapped(value, lambda node: _half_angle(node, ranges) if isinstance(node, arcs) else node)
    if changed != value and is_open(changed) and not changed.has(Piecewise):
        changed = tidy(changed)
    return _mapped(changed, lambda node: _off_the_poles(node, ranges) if isinstance(node, sp.atanh) else node)


def _off_the_poles(area: Expr, ranges: _SymbolRanges) -> Expr:
    """An artanh as a logarithm, unless its argument is seen to keep away from -1 and 1."""
    u = area.args[0]
    reached = [u]
    for x in symbols_of(u):
        reached = [substitute(u, x, end) for end in ranges.get(x, _UNKNOWN_RANGE)] if linear(u, x) else reached
    return area if all(_is_within(end, 1 - _CLOSE) for end in reached) else -log(shortest((1 - u) / (1 + u))) / 2


def _half_angle(arc: Expr, ranges: _SymbolRanges) -> Expr:
    """An arc whose argument starts at -1 or 1, through the sine of half its angle from there."""
    u = arc.args[0]
    for end in (1, -1):
        if symbols_of(u):
            at_starts = (u.xreplace({x: ranges.get(x, _UNKNOWN_RANGE)[0]}) for x in symbols_of(u))
            is_singular = any(not first.has(S.NaN, S.ComplexInfinity) and vanishes(first - end) for first in at_starts)
        else:
            is_singular = _is_within(u - end, _CLOSE)
        if is_singular and isinstance(arc, sp.acosh):
            return 2 * sp.asinh(tidy(sqrt(factored((u - 1) / 2))))
        if is_singular:
            half = 2 * sp.asin(tidy(sqrt(factored((1 - end * u) / 2))))
            return end * (pi / 2 - half) if isinstance(arc, sp.asin) else half if end > 0 else pi - half
    return arc


def _is_within(constant: Expr, distance: float) -> bool:
    return not symbols_of(constant) and bool(abs(enclose(constant)) < distance)


def _rewritten(node: Basic) -> Basic:
    """The portable form of one node, whose arguments have theirs already."""
    if node.is_Rational and bits_of(node) > MAX_BITS:
        return LongRational(node.p, node.q) if node.p > 0 else -LongRational(-node.p, node.q)
    if node.is_Pow and symbols_of(node) and _may_grow_huge(*node.args):
        return HugePower(*node.args)
    if isinstance(node, Piecewise):
        return _with_real_cases(node)
    if type(node) is sp.ConditionSet and symbols_of(node.condition) - symbols_of(node.sym):
        return raw_node(ConditionSet, *node.args)
    if type(node) is sp.Range and not all(end.is_integer or not symbols_of(end) for end in node.args):
        return Range(*node.args)
    if type(node) is sp.Max:
        is_slow = size(node) > _LONGEST_COMPARED or node.has(sp.LambertW, Root)
        return Max(*node.args) if symbols_of(node) and is_slow else node
    if not (isinstance(node, _DELICATE) and is_open(node)):
        return node
    u = node.args[0]
    if not symbols_of(node):
        return _stable_constant(node, u)
    if isinstance(node, log) and (fraction := sp.fraction(u))[1].is_Add and _rises_from_one(u):
        return -log(fraction[1] / fraction[0])
    return node


def _as_real(node: Basic) -> Basic:
    """`lambdify` drops an `re` from what SymPy knows to be real."""
    if not isinstance(node, sp.LambertW):
        return node
    return ByBalls(node) if node.is_extended_real else sp.re(node, evaluate=False)


def _may_grow_huge(base: Expr, exponent: Expr) -> bool:
    if exponent.is_Rational:
        return exponent.q > 1 and bits_of(exponent) > _LONG_BITS
    return base.is_Rational and base.p > 0 and bits_of(base) > _LONG_BITS and exponent.has(floor, ceiling)


def _rises_from_one(u: Expr) -> bool:
    """Whether a quotient in one symbol is 1 at 0, and above 1 after it."""
    if len(symbols := symbols_of(u)) != 1:
        return False
    first, soon = (u.xreplace(dict.fromkeys(symbols, point)) for point in (S.Zero, Rational(1, 1024)))
    return first is S.One and known_sign(soon - 1) == 1


def _stable_constant(node: Expr, u: Expr) -> Expr:
    """A function of the constant `u`, in a form whose digits `N` gets right."""
    if isinstance(node, log) and _is_within(u - 1, _VERY_CLOSE):
        return 2 * sp.atanh(shortest((u - 1) / (u + 1)))
    if isinstance(node, sp.erf) and abs(enclose(u)) > _FAR_TAIL:
        way = 1 if enclose(u) > 0 else -1
        return way * (1 - sp.erfc(way * u))
    is_beyond_mpmath = (
        (isinstance(node, sp.erfinv) and not _is_within(u, 1 - _CLOSE**2))
        or (isinstance(node, sp.LambertW) and _is_within(u + exp(-1), _CLOSE**2))
        or (isinstance(node, _WITH_A_SHAPE) and not all(_is_within(part, _LARGE_SHAPE) for part in node.args))
    )
    return ByBalls(node) if is_beyond_mpmath else node


def _with_real_cases(cases: Piecewise) -> Basic:
    """NumPy gives nan for the square root of a negative number, and so can pass it over. Python's ** goes complex."""
    levels = {side for pair in cases.args if pair.cond.is_Relational for side in pair.cond.args if side.is_Symbol}

    def rule(node: Basic) -> Basic:
        if not (node.is_Pow and symbols_of(node.base) & levels and is_in_radicals(node.base, symbols_of(node.base))):
            return node
        base, exponent = node.args
        # A negative base is in order where the exponent is whole, as (k + 1)/2 is for an odd k.
        counts = [symbol for symbol in symbols_of(exponent) if symbol.is_integer]
        may_be_whole = exponent.has(floor, ceiling) or any(is_polynomial(exponent, [count]) for count in counts)
        if exponent.is_Integer or abs(exponent) is S.Half or may_be_whole:
            return node
        ends = (base.xreplace(dict.fromkeys(levels, end)) for end in (S.Zero, S.One))
        if all(end.has(S.NaN, S.ComplexInfinity) or known_sign(end) in (0, 1) for end in ends):
            return node
        return sp.Max(0, base, evaluate=False) ** exponent

    return build.like(cases, [build.like(pair, [_mapped(pair.expr, rule), pair.cond]) for pair in cases.args])


def _with_safe_powers(node: Basic, is_decided: bool, in_a_product: bool = False) -> Basic:
    """`is_decided` says that some node above this one would ask whether a part of it is an integer."""
    if isinstance(node, Enclosed) or not node.args:
        return node
    if is_decided and in_a_product and node.is_Pow and _may_be_even(*node.args):
        return exp(node.exp * log(node.base), evaluate=False)
    is_decided, in_a_product = is_decided or isinstance(node, _DECIDING), in_a_product or node.is_Mul
    return _with_arguments(node, [_with_safe_powers(part, is_decided, in_a_product) for part in node.args])


def _may_be_even(base: Expr, exponent: Expr) -> bool:
    if not (symbols_of(exponent) and exponent.is_integer and base.is_positive) or exponent.is_nonpositive:
        return False
    return bool(symbols_of(base) or base.is_even)


def _restored(node: Basic) -> Basic:
    """One node as it was before it was made portable."""
    if isinstance(node, LongRational | ByBalls):
        return node.doit()
    if isinstance(node, Max):
        return sp.Max(*node.args, evaluate=False)
    if isinstance(node, Range):
        return raw_node(sp.Range, *node.args)
    if isinstance(node, sp.re) and isinstance(node.args[0], sp.LambertW):
        return node.args[0]
    if isinstance(node, log) and symbols_of(node) and sp.fraction(node.args[0])[1].is_Add:
        top, bottom = sp.fraction(node.args[0])
        return -log(bottom / top) if _rises_from_one(bottom / top) else node
    return node
