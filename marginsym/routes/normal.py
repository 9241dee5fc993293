"""Normal classes as plain data, and the probability of some intervals under a normal law."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from sympy import Add, Expr, Interval, Mul, S, Symbol, Union, erfc, oo, sqrt
from sympy.logic.boolalg import Boolean

from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, is_infinite
from marginsym.probability.distribution import Region
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.space.joint import normal_law
from marginsym.routes.base import OffRoute
from marginsym.routes.classes import Chance
from marginsym.steps import Letter, Maths, joined, maths
from marginsym.steps.letters import Phi
from marginsym.steps.phrases import between, weighted

# The letter of `Phi`, for an argument that is no SymPy formula.
PHI = Letter("Φ", "Phi")
ShortNames = Mapping[Symbol, Expr]


def intervals_of(found: Region) -> list[Interval]:
    """The intervals of a set, from left to right. Its single points have no probability, and are left out."""
    parts = [part for part in Union.make_args(found) if not part.is_FiniteSet] if found is not S.EmptySet else []
    if not all(isinstance(part, Interval) for part in parts):
        raise OffRoute
    return sorted(parts, key=lambda part: by_value(part.start))


def intervals_where(condition: Boolean, x: Symbol) -> list[Interval]:
    """Those of the whole line."""
    return intervals_of(LineDistribution([normal_law(x, S.Zero, S.One)]).region(condition))


def complement(parts: Sequence[Interval]) -> list[Interval]:
    """What some intervals, from left to right, leave of the line."""
    starts = [(-oo, True), *((part.end, not part.right_open) for part in parts)]
    ends = [*((part.start, not part.left_open) for part in parts), (oo, True)]
    spans = zip(starts, ends, strict=True)
    return [build.interval(a, b, a_open, b_open) for (a, a_open), (b, b_open) in spans if a != b]


def lying_in(variable: object, parts: Sequence[Interval]) -> Maths:
    """That a variable lies in one of some intervals."""
    if len(parts) == 1 and parts[0].start == -parts[0].end != -oo and parts[0].left_open == parts[0].right_open:
        return between(maths("|{x}|", x=variable), -oo, parts[0].end, "<<" if parts[0].left_open else "≤≤")
    if len(parts) == 2 and parts[0].start is -oo and parts[1].end is oo and parts[0].end == -parts[1].start:
        return between(maths("|{x}|", x=variable), parts[1].start, oo, "<<" if parts[1].left_open else "≤≤")
    signs = ("".join("<" if is_open else "≤" for is_open in (part.left_open, part.right_open)) for part in parts)
    rows = [between(variable, part.start, part.end, own) for part, own in zip(parts, signs, strict=True)]
    return joined(' " or " ', rows)


def value_of(shown: Expr, names: ShortNames) -> Expr:
    """A formula in Φ and the route's letters, as plain SymPy."""
    return shown.xreplace(names).replace(Phi, lambda u: erfc(_over_root_two(-u), evaluate=False) / 2)


def _over_root_two(u: Expr) -> Expr:
    return u / sqrt(2) if symbols_of(u) else tidy(u / sqrt(2))


def up_to(end: Expr, mean: Expr, deviation: Expr) -> object:
    """Φ of the standard score, in which numbers are not yet worked out."""
    if S.Zero in (end, mean) or (symbols_of(end - mean) and not isinstance(deviation, Letter)):
        return Phi(_quotient(end - mean, deviation))
    negative = mean.could_extract_minus_sign() and not mean.is_Add
    gap = maths("{end} + {mean}" if negative else "{end} − {mean}", end=end, mean=-mean if negative else mean)
    return maths("{Phi}({gap})" if deviation is S.One else "{Phi}(({gap})/({s}))", Phi=PHI, gap=gap, s=deviation)


def _quotient(top: Expr, bottom: Expr) -> Expr:
    """SymPy would divide each term by a rational."""
    is_spread = top.is_Add and bottom.is_Rational and bottom is not S.One
    return Mul(1 / bottom, top, evaluate=False) if is_spread else top / bottom


def normal_chance(
    variable: object, parts: Sequence[Interval], law: tuple[Expr, Expr], label: object, names: ShortNames
) -> Chance:
    """The probability that a variable lies in some intervals, given its mean and its deviation in a class."""
    mean, deviation = law
    if not parts or (parts[0].start, parts[0].end) == (-oo, oo):
        return Chance((), S(len(parts)), S(len(parts)))

    def score(gap: Expr) -> Expr:
        found = _quotient(gap, deviation)
        return tidy(found.doit()) if not symbols_of(found) else expand(found) if deviation in names else found

    ends = [(way, end) for part in parts for way, end in ((S.One, part.end), (-S.One, part.start))]
    base = S.One if parts[-1].end is oo else S.Zero
    finite = [(way, end) for way, end in ends if not is_infinite(end)]
    first = weighted(((way, up_to(end, mean, deviation)) for way, end in finite), base)
    # An upper tail is shortest as Φ of the opposite score.
    upper = parts[-1].start if base else None
    shown = Add(*(Phi(score(mean - end)) if end == upper else way * Phi(score(end - mean)) for way, end in finite))
    plain = shown
    if not base and len(finite) == 2 and finite[0][1] + finite[1][1] == 2 * mean:
        shown = 2 * Phi(score(parts[0].end - mean)) - 1
    elif not base and len(finite) == 2 and finite[0][1] == -finite[1][1] and mean.could_extract_minus_sign():
        # So that mirrored classes have one form.
        shown = Phi(score(mean - parts[0].start)) - Phi(score(mean - parts[0].end))
    is_mirrored = shown != plain or (upper is not None and upper != mean)
    shown = shown.xreplace({Phi(S.Zero): S.Half})
    event = maths("P({event} | Y = {label})", event=lying_in(variable, parts), label=label)
    return Chance((event, first), shown, value_of(shown, names), is_mirrored=is_mirrored)
