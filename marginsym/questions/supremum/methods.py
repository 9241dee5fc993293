"""Which method finds the peaks inside a band. The breakpoints and the limit at 0 are always candidates.

1. A flat band, or a sum of positive powers, has no inner peak.
2. For numbers: a single run of atoms or a polynomial equation is solved, and any other band is searched. If the search
   fails, as it does where the ratio is constant or flat at a breakpoint, the band is solved after all.
3. If alpha is the only symbol: a band is put to method 2 at the one exponent that favours it most, and is dropped if it
   loses there. Any other band is solved.
4. With parameters: a single run or a polynomial equation is solved. Then the curvature of F may rule out an inner peak.
   Any other band is solved.

With symbols, a band that cannot be solved makes a refusal, of which `questions.deferred` makes an exact object.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from sympy import Add, Expr, Mul, S, Symbol

from marginsym.errors import Unsupported, brief
from marginsym.exact.calculus import depends, separate, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, compare, is_infinite, known_sign
from marginsym.limits import OverBudget, within_budget
from marginsym.probability.margin_law import LEVEL
from marginsym.probability.statistic import SmallMargins
from marginsym.questions.bands import Band
from marginsym.questions.supremum.curvature import curvature
from marginsym.questions.supremum.peaks import Peak, highest, slope_between, upper_hull
from marginsym.questions.supremum.search import PeakSearch
from marginsym.questions.supremum.search.record import Record
from marginsym.questions.supremum.stationary import quickly_solved_peaks, solved_peaks

# The first so many terms of F at 0.
SmallMarginTerms = Callable[[int], SmallMargins]
# In the steps of `limits.spend`, for the equations of one band. Past it, an exact object stands for the supremum.
_SOLVING_STEPS = 8000


class Curvature(NamedTuple):
    """F is convex (1), linear (0) or concave (-1) in t**exponent."""

    way: int
    exponent: Expr


class Method(Enum):
    ALGEBRA = auto()
    SEARCH = auto()


class Candidates(NamedTuple):
    """The peaks that were looked at, and those that have, or with symbols may have, the greatest ratio.

    `methods` says how each band that may have an inner peak was treated, by its lower end.
    """

    peaks: list[Peak]
    best: list[Peak]
    methods: dict[Expr, Method | Curvature]


def supremum(law: Sequence[Band], alpha: Expr, small: SmallMarginTerms, bits: int | None = None) -> Candidates:
    """By the first term of F, the ratio must stay bounded at 0. With `bits`, the best may fall short by 2**-bits."""
    breakpoints = [Peak(band.low, band.at_low) for band in law[1:]]
    peaks = [*_limit_at_zero(alpha, small), *breakpoints]
    curved = [band for band in law if not has_no_inner_peak(band)]
    methods: dict[Expr, Method | Curvature] = {band.low: Method.SEARCH for band in curved}
    beaten: list[Peak] = []
    if any(map(parameters_of, curved)) or not all(peak.is_numeric for peak in peaks):
        peaks = _for_symbols(curved, peaks, alpha, small, methods)
    elif symbols_of(alpha):
        peaks = _for_symbols(_contenders(curved, breakpoints, small), peaks, alpha, small, methods)
    else:
        record, searched = _for_numbers(curved, peaks, alpha, small, bits)
        peaks, beaten = record.peaks, record.beaten() if searched else []
        methods |= {band.low: Method.ALGEBRA for band in curved if band not in searched}
    unbounded = [peak for peak in peaks if is_infinite(peak.mass)]
    rivals = [peak for peak in peaks if peak.level is not S.Zero] if _never_falls(law[0]) else peaks
    return Candidates(peaks, unbounded or highest([peak for peak in rivals if peak not in beaten], alpha), methods)


def _limit_at_zero(alpha: Expr, small: SmallMarginTerms) -> list[Peak]:
    """Nothing if there is a gap, or if F has no leading term."""
    first = small(1)
    if not (first.terms and first.sharp):
        return []
    term = first.terms[0]
    return [Peak(S.Zero, S.Zero if compare(alpha, term.order) or term.drift else term.coefficient)]


def parameters_of(band: Band) -> frozenset[Symbol]:
    branches = [curve.branch for curve in band.curves] + [run.branch for run in band.runs]
    own = ((symbols_of(branch.margin) | symbols_of(branch.density)) - {branch.x} for branch in branches)
    return (symbols_of(band.formula) - {LEVEL}).union(symbols_of(band.low), symbols_of(band.high), *own)


def _never_falls(first: Band) -> bool:
    """Whether F starts as a sum of positive powers. If the ratio is bounded at 0, none of its terms then falls."""
    return not first.is_flat and has_no_inner_peak(first)


def has_no_inner_peak(band: Band) -> bool:
    """A sum of positive multiples of powers of t is convex in log t, and stays so when divided by a power."""
    return band.is_flat or (not band.runs and all(map(_is_a_positive_power, Add.make_args(band.formula))))


def _is_a_positive_power(term: Expr) -> bool:
    for factor in Mul.make_args(separate(term, LEVEL, Mul)[1]) if depends(term, LEVEL) else ():
        base, power = factor.as_base_exp()
        if depends(power, LEVEL) or separate(base, LEVEL, Mul)[1] != LEVEL:
            return False
    return known_sign(substitute(term, LEVEL, S.One)) == 1


def _for_numbers(
    bands: list[Band], peaks: list[Peak], alpha: Expr, small: SmallMarginTerms, bits: int | None = None
) -> tuple[Record, list[Band]]:
    """The given peaks with those inside the bands, and the bands in which a search may have left some out."""
    hard = []
    for band in bands:
        if (inner := quickly_solved_peaks(band, alpha)) is None:
            hard.append(band)
        else:
            peaks = [*peaks, *inner]
    record = Record(peaks, alpha, bits)
    if not hard:
        return record, []
    search = PeakSearch(hard, record, lambda: small(2).terms)
    smooth = search.through_the_jumps()
    try:
        search.along_the_slopes(smooth)
    except Unsupported:
        solved = [_solved_within_budget(band, alpha) for band in smooth]
        if all(inner is None for inner in solved):
            raise
        search.add(peak for inner in solved for peak in inner or ())
        search.along_the_slopes([band for band, inner in zip(smooth, solved, strict=True) if inner is None])
    return record, hard


def _solved_within_budget(band: Band, alpha: Expr) -> list[Peak] | None:
    try:
        return within_budget(lambda: solved_peaks(band, alpha), _SOLVING_STEPS)
    except OverBudget:
        return None


def _for_symbols(
    bands: list[Band], peaks: list[Peak], alpha: Expr, small: SmallMarginTerms, methods: dict[Expr, Method | Curvature]
) -> list[Peak]:
    """The given peaks, less those that are proved lower than a neighbour, with those inside the bands.

    This notes the method for each band.
    """
    for band in bands:
        methods[band.low] = Method.ALGEBRA
        if (inner := quickly_solved_peaks(band, alpha)) is not None:
            peaks = _with_inner_peaks(peaks, band, inner)
        elif (needed := _by_curvature(band, peaks, alpha, small)) is not None:
            peaks, methods[band.low] = needed
        elif (inner := solved_peaks(band, alpha)) is not None:
            peaks = _with_inner_peaks(peaks, band, inner)
        else:
            raise Unsupported(
                f"cannot find where P(M <= t)/t**({brief(alpha)}) is largest, for t between {brief(band.low, 40)} and "
                f"{brief(band.high, 40)}, with symbols; give alpha and the parameters values"
            )
    return peaks


def _with_inner_peaks(peaks: list[Peak], band: Band, inner: list[Peak]) -> list[Peak]:
    tops_the_ends = any(peak.tops_its_band for peak in inner)
    return [*(peak for peak in peaks if not (tops_the_ends and _lies_on(band, peak))), *inner]


def _by_curvature(
    band: Band, peaks: list[Peak], alpha: Expr, small: SmallMarginTerms
) -> tuple[list[Peak], Curvature] | None:
    """The peaks that are still needed, if the curvature of F in s = t**alpha shows that the band has none inside.

    Where F is convex, F/s is largest at an end. From 0 on, it rises while F is convex, and falls while F is concave.
    """
    if not parameters_of(band):
        return None
    # What is convex in a power of t is so in every lower power, and the exponent is the highest that alpha can be.
    terms = small(1).terms
    is_free = not parameters_of(band) >= symbols_of(alpha)
    if is_free and (not terms or is_infinite(terms[0].order)):
        return None
    exponent = terms[0].order if is_free else alpha
    bend = curvature(band, exponent)
    if bend == 0:
        return peaks, Curvature(bend, exponent)
    if bend == 1:
        return [peak for peak in peaks if peak.level is not S.Zero or band.low is not S.Zero], Curvature(bend, exponent)
    if bend == -1 and not is_free and band.low is S.Zero and small(1).sharp:
        return [peak for peak in peaks if peak.level is S.Zero or not _lies_on(band, peak)], Curvature(bend, exponent)
    return None


def _lies_on(band: Band, end: Peak) -> bool:
    """Whether a peak is at an end of a band, and F does not jump on the way there."""
    return end.level == band.low or (end.level == band.high and known_sign(tidy(end.mass - band.top)) == 0)


def _contenders(bands: list[Band], breakpoints: list[Peak], small: SmallMarginTerms) -> list[Band]:
    """The bands inside which the ratio may beat every breakpoint, for some alpha up to the exponent of F.

    In the plane of (log t, log F), the ratio is constant on lines of slope alpha. So a point wins only if it lies above
    the upper hull of the breakpoints, in which edges steeper than the exponent give way to a line of that slope.
    """
    if not bands:
        return []
    terms = small(1).terms
    exponent = terms[0].order if terms else S.Infinity
    if symbols_of(exponent):
        return bands
    hull = upper_hull([peak for peak in breakpoints if peak.mass is not S.Zero])
    try:
        while len(hull) > 1 and compare(slope_between(hull[0], hull[1]), exponent) >= 0:
            del hull[0]
    except Unsupported:
        return bands

    def may_win(band: Band) -> bool:
        after = bisect_right(hull, by_value(band.low), key=lambda corner: by_value(corner.level))
        if after:
            return _may_beat(band, hull[after - 1], slope_between(hull[after - 1], hull[after]), small)
        is_unbounded = is_infinite(exponent) or (band.low is S.Zero and terms[0].drift > 0)
        return is_unbounded or _may_beat(band, hull[0], exponent, small)

    return list(filter(may_win, bands))


def _may_beat(band: Band, corner: Peak, alpha: Expr, small: SmallMarginTerms) -> bool:
    at_zero = _limit_at_zero(alpha, small) if band.low is S.Zero else []
    try:
        peaks = _for_numbers([band], [*at_zero, corner], alpha, small)[0].peaks
        return any(is_infinite(peak.mass) for peak in peaks) or corner not in highest(peaks, alpha)
    except Unsupported:
        return True
