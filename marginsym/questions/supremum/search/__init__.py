"""Branch and bound, for numbers. A range of levels is dropped once the ratio is proved low or monotone on it.

`jumps` cuts the bands at their atoms, and `slopes` bisects what is left, with the enclosures of `curves`. Both ask
`origin` about the levels next to 0. Near a singular point or in a tail, all three use the exact bounds of `trends`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from sympy import S

from marginsym.exact.series import Term
from marginsym.exact.signs.sign import is_infinite
from marginsym.questions.bands import Band
from marginsym.questions.supremum.peaks import Peak
from marginsym.questions.supremum.search.jumps import search_jumps
from marginsym.questions.supremum.search.origin import Origin
from marginsym.questions.supremum.search.record import Record
from marginsym.questions.supremum.search.slopes import search_slopes


class PeakSearch:
    """Adds to a record the peaks that may beat it. `first_terms()` gives two terms of F at 0, or one if that is all."""

    def __init__(self, bands: list[Band], record: Record, first_terms: Callable[[], Sequence[Term]]) -> None:
        self._bands, self._record = bands, record
        self._origin = Origin(bands[0], self._record, first_terms) if bands[0].low is S.Zero else None

    @property
    def peaks(self) -> list[Peak]:
        return self._record.peaks

    def add(self, peaks: Iterable[Peak]) -> None:
        for peak in peaks:
            self._record.add(peak)

    def through_the_jumps(self) -> list[Band]:
        """The bands that remain to be searched, none of which has a jump."""
        if any(is_infinite(peak.mass) for peak in self.peaks):
            return []
        return search_jumps(self._bands, self._record, self._origin)

    def along_the_slopes(self, bands: list[Band]) -> None:
        search_slopes(bands, self._record, self._origin)
