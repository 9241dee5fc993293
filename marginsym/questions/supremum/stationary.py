"""The peaks inside a band, found by algebra.

The ratio rises where the elasticity E = d log F / d log t exceeds alpha. So its peaks can be read off the signs of its
derivative or, without knowing alpha, as the points at which E falls through alpha.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, pairwise

from sympy import Expr, S, floor

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import in_one_generator
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.calculus import has_parameters, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import by_value, compare, floor_of, inside, is_infinite, known_sign, sign
from marginsym.exact.solving.monotone import Branch, inverses, sign_chart
from marginsym.probability.margin_law import LEVEL, has_a_value
from marginsym.questions.bands import Band
from marginsym.questions.paths import Path, path_of, paths
from marginsym.questions.supremum.effort import is_fit_for_an_answer, is_short, is_solvable, is_usable
from marginsym.questions.supremum.elasticity import elasticity_branches
from marginsym.questions.supremum.peaks import Peak

_MOST_ATOMS = 1000
_MOST_TRIES = 5

# Each local maximum of the ratio along a path, and whether it is the highest point of the whole path.
Maxima = dict[Expr, bool]


def quickly_solved_peaks(band: Band, alpha: Expr) -> list[Peak] | None:
    """For a short run of atoms, or where the stationary points are the zeros of a polynomial. Otherwise None."""
    path = path_of(band)
    if path is None or not is_short(path) or not (band.runs or _is_polynomial(path, alpha)):
        return None
    return _along(path, band, alpha)


def solved_peaks(band: Band, alpha: Expr) -> list[Peak] | None:
    """None if the equations are too long, or cannot be solved."""
    for path in paths(band):
        with suppress(Unsupported):  # the same zeros may be easier to isolate along the next path
            if _is_worth_a_try(path, band, alpha) and (found := _along(path, band, alpha)) is not None:
                return found
    return _at_every_atom(band)


def _is_worth_a_try(path: Path, band: Band, alpha: Expr) -> bool:
    """With parameters, a transcendental equation along the feature mostly takes long to fail."""
    is_second_choice = path != path_of(band) and has_parameters(path.mass + path.level, path.x)
    return is_usable(path) and (not is_second_choice or _is_polynomial(path, alpha))


def _is_polynomial(path: Path, alpha: Expr) -> bool:
    return in_one_generator(path.ratio_slope(alpha), path.x) is not None


def _along(path: Path, band: Band, alpha: Expr) -> list[Peak] | None:
    """An alpha with a symbol of its own stays out of the equations, by way of the elasticity."""
    is_free = symbols_of(alpha) - symbols_of(path.mass) - symbols_of(path.level)
    if path.low == path.high:
        return _peaks(band, path, {}, alpha)
    maxima = None if is_free else _by_signs(path, alpha)
    if maxima is None:
        maxima = _by_elasticity(band, path, alpha)
    peaks = None if maxima is None else _peaks(band, path, maxima, alpha)
    return peaks if peaks is not None and all(map(is_fit_for_an_answer, peaks)) else None


def _at_every_atom(band: Band) -> list[Peak] | None:
    """For a band of finitely many atoms and nothing else."""
    if band.curves or sum(run.count for run in band.runs) > _MOST_ATOMS:
        return None
    atoms = sorted((atom for run in band.runs for atom in run.atoms()), key=lambda atom: by_value(atom[0]))
    levels, masses = zip(*atoms, strict=True)
    _, *reached = accumulate(masses, initial=band.at_low)
    # Of two atoms with one margin, the second has the whole mass.
    return [Peak(tidy(level), tidy(mass)) for level, mass in dict(zip(levels, reached, strict=True)).items()]


def peak_at(path: Path, point: Expr, is_stationary: bool = False, tops_its_band: bool = False) -> Peak:
    level, mass = (tidy(substitute(f, path.x, point)) for f in (path.level, path.mass))
    return Peak(level, mass, is_stationary, tops_its_band)


def _peaks(band: Band, path: Path, maxima: Maxima, alpha: Expr) -> list[Peak]:
    """On a run, the atoms on both sides of each maximum, and those at the ends."""
    if not band.runs:
        return [peak_at(path, point, True, is_highest) for point, is_highest in maxima.items()]
    indices = [end for end in (path.low, path.high) if not is_infinite(end)]
    for point in maxima:
        below = floor(point, evaluate=False) if symbols_of(point) else floor_of(point)
        indices += [below, below + 1]
    peaks = [peak_at(path, index) for index in dict.fromkeys(indices)]
    if band.low is S.Zero:
        branch = band.runs[0].branch
        peaks.append(Peak(S.Zero, tidy(limit(path.mass / path.level**alpha, path.x, branch.near, branch.way))))
    return peaks


def _by_signs(path: Path, alpha: Expr) -> Maxima | None:
    if not (is_short(path) and is_solvable(slope := path.ratio_slope(alpha), path.x)):
        return None
    chart = sign_chart(slope, path.x, path.low, path.high)
    return {point: len(chart) == 2 for (_, point, before), (_, _, after) in pairwise(chart) if before > 0 > after}


def _by_elasticity(band: Band, path: Path, alpha: Expr) -> Maxima | None:
    chart = elasticity_branches(band, path)
    if chart is None:
        return None
    falling = (branch for branch in chart if branch.direction == -path.way)
    return {point: len(chart) == 1 for branch in falling for point in _crossings(band, path, branch, alpha)}


def _crossings(band: Band, path: Path, branch: Branch, alpha: Expr) -> Iterator[Expr]:
    """The point at which a monotone elasticity passes alpha, if it does."""
    least, most = (branch.start, branch.stop)[:: branch.direction]
    if _known_order(alpha, least) in (-1, 0) or _known_order(alpha, most) in (0, 1):
        return
    branch = _without_its_summit(branch, alpha)
    *inner, (_, last) = list(inverses(branch, LEVEL))
    is_implicit = isinstance(last, Inverse) and not (inner or band.runs)
    ends = (branch.low, branch.start, branch.direction), (branch.high, branch.stop, -branch.direction)
    for end, value, side in ends:
        # Past its range an implicit branch stays at the nearer end, which is a harmless candidate. That saves a case
        # whose condition would be as long as the answer.
        is_harmless = is_implicit and not value.is_Rational and _has_a_ratio(band, path, end)
        if not is_harmless and compare(alpha, value) != side:
            return
    for part, point in inner:
        if (side := compare(part.stop, alpha)) != -branch.direction:
            yield substitute(point, LEVEL, alpha) if side else part.high
            return
    yield substitute(last, LEVEL, alpha)


def _without_its_summit(branch: Branch, alpha: Expr) -> Branch:
    """If the branch is highest at a root, a part of it that starts at a fraction and is still above alpha there."""
    summit, point = (branch.low, branch.high)[:: -branch.direction]
    for _ in range(_MOST_TRIES if summit.has(Root) and not symbols_of(summit + point) else 0):
        point = inside(*(summit, point)[:: -branch.direction])
        value = substitute(branch.function, branch.x, point)
        if known_sign(alpha - value) == -1:
            return branch.cut([point], [value])[branch.direction < 0]
    return branch


def _known_order(alpha: Expr, value: Expr) -> int | None:
    return -sign(value) if is_infinite(value) else known_sign(alpha - value)


def _has_a_ratio(band: Band, path: Path, end: Expr) -> bool:
    if end not in (path.low, path.high):
        return True
    is_at_zero = band.low is S.Zero and end == (path.low if path.way > 0 else path.high)
    return not (is_at_zero or is_infinite(end)) and all(has_a_value(f, path.x, end) for f in (path.mass, path.level))
