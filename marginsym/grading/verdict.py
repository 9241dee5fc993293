"""What a comparison finds, and the verdict that is made of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sympy import Interval, Symbol

from marginsym.errors import Unsupported, brief
from marginsym.render.derivation import plain_text
from marginsym.steps import Maths, Typeset, maths

Status = Literal["correct", "rounded", "partial", "incorrect", "undecided"]


class Counterexample(NamedTuple):
    """The value of each symbol, and there the answer's value, which is None if it has none, and the right one.

    For sets, the two values say whether the point belongs.
    """

    point: Mapping[Any, Any]
    given: Any
    right: Any


@dataclass(frozen=True)
class Finding:
    """`reach` is the interval from 0 on which a formula is proved right. `fault` is a clause for the student.

    An answer that states its range has `valid_for`. One that `lacks_digits` would be rounded, if fewer were asked for.
    """

    status: Status
    witness: Counterexample | None = None
    reach: Interval | None = None
    fault: str = ""
    valid_for: Interval | None = None
    lacks_digits: bool = False


CORRECT, UNDECIDED = Finding("correct"), Finding("undecided")


def written(value: object) -> str:
    try:
        return plain_text(value)
    except Unsupported:
        return brief(value)


def differing(point: dict[Symbol, Any], is_extra: bool) -> Finding:
    """A missing point is not named, since it may be the whole answer."""
    place = ", ".join(f"{written(x)} = {brief(written(value), 40)}" for x, value in point.items())
    fault = f"it holds the point {place}, which does not belong" if is_extra else "it leaves out a point that belongs"
    return Finding("incorrect", Counterexample(point, is_extra, not is_extra), fault=fault)


@dataclass(frozen=True, repr=False)
class Verdict(Typeset):
    """The judgement of one answer. It is true if the answer is correct or rounded.

    >>> from sympy import Min, sqrt
    >>> from marginsym import check
    >>> verdict = check("2√t", Min(1, 2*sqrt(t)))
    >>> verdict
    <Verdict: partial, valid for 0 <= t <= 1/4>
    >>> verdict.valid_for, verdict.read_as, bool(verdict)
    (Interval(0, 1/4), 2*sqrt(t), False)
    """

    status: Status
    reason: str
    read_as: Any
    valid_for: Interval | None = None
    counterexample: Counterexample | None = None
    mistake: str | None = None
    worked_out: bool = True
    # The name of the variable in `valid_for`.
    level: Symbol | None = None

    def __bool__(self) -> bool:
        return self.status in ("correct", "rounded")

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}"

    def __repr__(self) -> str:
        parts: list[str] = [self.status]
        if (span := self.valid_for) is not None:
            parts.append(f"valid for 0 <= {self.level} {'<' if span.right_open else '<='} {span.end}")
        if not self.worked_out:
            parts.append("not worked out")
        return f"<Verdict: {', '.join([*parts, *filter(None, [self.mistake])])}>"

    def _as_maths(self) -> Maths:
        remark = f"is {self.status}" + (f" ({self.mistake})" if self.mistake else "")
        if self.valid_for is None:
            return maths("{answer}  {remark}", answer=self.read_as, remark=remark)
        return maths(
            '{answer}  {remark} ": it holds on " {reach}', answer=self.read_as, remark=remark, reach=self.valid_for
        )
