"""Choose a method for each band of the law, and gather the peaks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sympy import Expr, S

from marginsym.errors import Unsupported, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import Term
from marginsym.exact.signs.sign import compare, is_infinite, known_sign
from marginsym.geometry.base import SmallMargins
from marginsym.geometry.margin_law import LEVEL
from marginsym.questions.bands import Band
from marginsym.questions.supremum.origin import Origin
from marginsym.questions.supremum.peaks import Peak, Record, highest
from marginsym.questions.supremum.search import search_jumps, search_slopes
from marginsym.questions.supremum.solved import has_no_inner_peak, is_quick, path_of, solved_peaks


class Supremum(NamedTuple):
    """The peaks that were looked at, and those that have, or with symbols may have, the greatest ratio."""

    peaks: list[Peak]
    best: list[Peak]
    was_searched: bool = False


def supremum(law: Sequence[Band], alpha: Expr, small: Callable[[int], SmallMargins]) -> Supremum:
    """`small(n)` has the first n terms of F. By the first of them, the ratio must stay bounded at 0."""
    first = small(1)
    peaks = [Peak(band.low, band.at_low) for band in law[1:]]
    if first.terms and first.sharp:
        term = first.terms[0]
        peaks.insert(0, Peak(S.Zero, S.Zero if compare(alpha, term.order) or term.drift else term.coefficient))
    curved = [band for band in law if not has_no_inner_peak(band)]
    has_parameters = any(_parameters(band) for band in curved) or not all(peak.is_numeric for peak in peaks)
    if curved and symbols_of(alpha) and not has_parameters and first.terms and _ends_high(law, first.terms[0], small):
        return Supremum(peaks, peaks[-1:])
    is_numeric, hard = not (has_parameters or symbols_of(alpha)), []
    for band in curved:
        path = path_of(band)
        is_first_choice = path is not None and (band.runs or not is_numeric or is_quick(path, alpha))
        if path is not None and is_first_choice and (inner := solved_peaks(band, path, alpha)) is not None:
            peaks = [*(peak for peak in peaks if is_numeric or not _is_overshadowed(peak, band, inner)), *inner]
        elif is_numeric:
            hard.append(band)
        else:
            raise Unsupported(
                f"cannot find where P(M <= t)/t**({brief(alpha)}) is largest, for t between {brief(band.low, 40)} and "
                f"{brief(band.high, 40)}, with symbols; give alpha and the parameters values"
            )
    if hard:
        peaks = _searched(hard, peaks, alpha, lambda: small(2).terms)
    unbounded = [peak for peak in peaks if is_infinite(peak.mass)]
    rivals = [peak for peak in peaks if peak.level is not S.Zero] if never_falls(law[0]) else peaks
    return Supremum(peaks, unbounded or highest(rivals, alpha), bool(hard))


def never_falls(first: Band) -> bool:
    """Whether F starts as a sum of positive powers. If the ratio is bounded at 0, none of its terms then falls."""
    return not first.is_flat and has_no_inner_peak(first)


def _is_overshadowed(end: Peak, band: Band, inner: list[Peak]) -> bool:
    if not any(end.level in peak.towers_over for peak in inner):
        return False
    return end.level == band.low or known_sign(tidy(end.mass - band.top)) == 0


def _parameters(band: Band) -> bool:
    formulas = [band.low, band.high, band.formula]
    for course in [curve.course for curve in band.curves] + [run.course for run in band.runs]:
        if (symbols_of(course.margin) | symbols_of(course.density)) - {course.x}:
            return True
    return any(symbols_of(formula) - {LEVEL} for formula in formulas)


def _ends_high(law: Sequence[Band], first: Term, small: Callable[[int], SmallMargins]) -> bool:
    """Whether the largest margin has the greatest ratio at the exponent. Then it has for every smaller alpha too."""
    if is_infinite(first.order) or first.drift > 0 or symbols_of(first.order):
        return False
    try:
        return any(peak.level == law[-1].low for peak in supremum(law, first.order, small).best)
    except Unsupported:
        return False


def _searched(bands: list[Band], peaks: list[Peak], alpha: Expr, terms: Callable[[], Sequence[Term]]) -> list[Peak]:
    record = Record(peaks, alpha)
    origin = Origin(bands[0], record, terms) if bands[0].low is S.Zero else None
    if any(is_infinite(peak.mass) for peak in record.peaks):
        return record.peaks
    smooth = list(search_jumps(bands, record, origin))
    try:
        search_slopes(smooth, record, origin)
    except Unsupported:
        # A ratio that is constant, or flat at a breakpoint, defeats enclosures but not algebra.
        solved = [path and solved_peaks(band, path, alpha) for band in smooth for path in [path_of(band)]]
        if None in solved:
            raise
        return [*record.peaks, *(peak for inner in solved for peak in inner or ())]
    return record.peaks
