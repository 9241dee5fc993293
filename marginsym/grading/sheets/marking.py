"""The marks of a class. Each question is solved once, and each distinct answer to it is judged once."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from marginsym.errors import InvalidInput, OutOfTime, Unsupported, brief
from marginsym.grading.checker import Checker
from marginsym.grading.diagnosis import evaluated
from marginsym.grading.sheets.exercises import PosedQuestion, naming
from marginsym.grading.sheets.spreadsheet import Submission
from marginsym.limits import guarded

# A classroom answer takes milliseconds. This leaves room for a hard one on a busy machine.
SECONDS_FOR_AN_ANSWER = 5
_SHARES = {"correct": Fraction(1), "rounded": Fraction(1), "partial": Fraction(1, 2)}
_NEED_A_LOOK = ("unreadable", "undecided")
# Course platforms export a dash for no answer.
_BLANKS = ("", "-", "–", "—")
# A spreadsheet turns 1/4 into a date, which could then be read as a quotient or a difference.
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(
    rf"(?:\d\d?([/.-])\d\d?\1(?:19|20)\d\d|(?:19|20)\d\d-\d\d-\d\d)(?:[ T][\d:]+)?|\d\d?[-. ]+{_MONTH}|{_MONTH}[- ]\d+",
    re.IGNORECASE,
)


class Mark(NamedTuple):
    """`status` is that of a verdict, or "blank" or "unreadable". `slip` names a known one."""

    status: str
    points: Fraction
    reason: str
    slip: str | None = None
    is_accepted: bool = False


class Script(NamedTuple):
    """One student's answers with their marks, in the order of the questions."""

    student: str
    answers: tuple[str, ...]
    marks: tuple[Mark, ...]

    @property
    def total(self) -> Fraction:
        return sum((mark.points for mark in self.marks), Fraction(0))


class Marker:
    """Marks the answers to one question, which it solves at once."""

    def __init__(self, question: PosedQuestion, seconds: float | None = SECONDS_FOR_AN_ANSWER) -> None:
        self.question = question
        with naming(question.name):
            task = question.task()
            guarded(partial(evaluated, task.right), task.time_limit)
        self._checker = Checker(task, seconds)
        self._marks = dict.fromkeys(_BLANKS, _nothing("blank", "No answer was given."))

    def mark(self, answer: str) -> Mark:
        if answer not in self._marks:
            self._marks[answer] = self._judged(answer)
        return self._marks[answer]

    def _judged(self, answer: str) -> Mark:
        if _DATE.fullmatch(answer):
            return _nothing("unreadable", "This looks like a date, which a spreadsheet may have made of a fraction.")
        try:
            verdict = self._checker.verdict(answer)
        except InvalidInput as error:
            return _nothing("unreadable", _sentence(error))
        except OutOfTime:
            return _nothing("undecided", "This took too long to judge.")
        except Unsupported as error:
            return _nothing("undecided", _sentence(error))
        counts = verdict.worked_out or self.question.allows_open
        points = self.question.points * _SHARES.get(verdict.status, 0) * counts
        return Mark(verdict.status, points, verdict.reason, verdict.mistake, bool(verdict) and counts)


def _nothing(status: str, reason: str) -> Mark:
    return Mark(status, Fraction(0), reason)


def _sentence(error: Exception) -> str:
    text = brief(error, 300)
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."


def script_of(row: Submission, markers: Sequence[Marker]) -> Script:
    if row.fault:
        spoilt = _nothing("unreadable", f"The row was not marked: {row.fault}.")
        return Script(row.student, ("",) * len(markers), (spoilt,) * len(markers))
    marks = tuple(marker.mark(answer) for marker, answer in zip(markers, row.answers, strict=True))
    return Script(row.student, row.answers, marks)


@dataclass(frozen=True)
class Tally:
    """How a class fared on one question. `doubtful` has the students who gave each answer that needs a look."""

    right: int
    statuses: Counter[str]
    slips: Counter[str]
    wrong_answers: Counter[str]
    doubtful: dict[tuple[str, Mark], list[str]]


def tally_of(scripts: Sequence[Script], place: int) -> Tally:
    """Of the question at that place. `wrong_answers` are those that no known slip explains."""
    given = [(script.student, script.answers[place], script.marks[place]) for script in scripts]
    doubtful = defaultdict(list)
    for student, answer, mark in given:
        if mark.status in _NEED_A_LOOK and answer:
            doubtful[answer, mark].append(student)
    return Tally(
        sum(mark.is_accepted for _, _, mark in given),
        Counter("not worked out" if _is_open(mark) else mark.status for _, _, mark in given if not mark.is_accepted),
        Counter(mark.slip for _, _, mark in given if mark.slip),
        Counter(answer for _, answer, mark in given if mark.status == "incorrect" and not mark.slip),
        doubtful,
    )


def _is_open(mark: Mark) -> bool:
    return mark.status in ("correct", "rounded") and not mark.is_accepted
