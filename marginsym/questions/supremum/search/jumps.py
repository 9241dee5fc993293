"""Cut the bands at their atoms, until the ratio is proved low on what is left between them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from flint import ctx
from sympy import Expr, S

from marginsym.errors import Unsupported
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.calculus import substitute
from marginsym.exact.signs.sign import is_infinite
from marginsym.questions.bands import Band, Run
from marginsym.questions.supremum.peaks import BITS, Peak
from marginsym.questions.supremum.search.origin import Origin
from marginsym.questions.supremum.search.record import Record
from marginsym.questions.supremum.search.trends import LowerBound, TrendOfAtoms

_MOST_JUMPS = 250
_FARTHEST_JUMP = 3000
_FIRST_TAIL_RANK = 8


def search_jumps(bands: Iterable[Band], record: Record, origin: Origin | None) -> list[Band]:
    """Add to the record each jump that may matter. The bands that are left have no jumps."""
    pending, smooth = deque(bands), []
    budget = _MOST_JUMPS + len(pending)
    while pending:
        band, budget = pending.popleft(), budget - 1
        if not band.runs:
            smooth += [band] if band.curves else []
        elif not _is_lost(band, record, origin):
            if budget < 0 or _is_too_far_out(band):
                raise record.refusal(band.low)
            lower, upper = band.halves()
            record.add(Peak(upper.low, upper.at_low))
            pending += lower, upper
    return smooth


def _is_lost(band: Band, record: Record, origin: Origin | None) -> bool:
    """Whether no level inside a band with atoms can beat the record."""
    if band.low is S.Zero and origin is not None:
        indices = [run.branch.way * run.last for run in band.runs]
        with ctx.workprec(BITS):
            return not any(map(is_infinite, indices)) and origin.is_covered(enclose(band.high), indices)
    if record.covers(band.top / band.low**record.alpha):
        return True
    return any(_lags_behind(run, band, record.alpha) for run in band.runs)


def _is_too_far_out(band: Band) -> bool:
    if band.low is S.Zero:
        return any(not is_infinite(run.last) and abs(run.last) > _FARTHEST_JUMP for run in band.runs)
    return not band.runs[0].count.is_finite and all(abs(run.middle()) > _FARTHEST_JUMP for run in band.runs)


def _lags_behind(run: Run, band: Band, alpha: Expr) -> bool:
    """Whether atoms that pile up at the top of a band keep the ratio below its limit there.

    They do if the next atom always outweighs what t**alpha lacks, which Bernoulli's inequality bounds.
    """
    if run.last is not S.Infinity or is_infinite(run.first) or abs(run.first) < _FIRST_TAIL_RANK:
        return False
    branch, x = run.branch, run.branch.x
    next_atom, lack = substitute(branch.density, x, x + branch.way), band.high - branch.margin
    try:
        lead = LowerBound(next_atom / lack, x, branch.far, -branch.way, TrendOfAtoms)
        with ctx.workprec(BITS):
            needed = enclose(band.top / band.high) * enclose(alpha).max(1)
            return bool(lead.beyond(branch.way * (run.first - 1)) > needed)
    except Unsupported:
        return False
