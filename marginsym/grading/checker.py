"""`check`: from an answer and a question to a verdict."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from sympy import Basic, Rational, Symbol

from marginsym.answering import require_fitting_call
from marginsym.errors import Unsupported
from marginsym.exact.balls.large import bits_of
from marginsym.exact.forms.portable import portable
from marginsym.exact.signs.sign import known_sign
from marginsym.grading.answers import Answer, understood
from marginsym.grading.diagnosis import Diagnosis
from marginsym.grading.judge import judge, merit
from marginsym.grading.lists import Entries, verdict_on_list, worst_of
from marginsym.grading.names import foreign_symbols
from marginsym.grading.quantities import names_another
from marginsym.grading.reasons import reason
from marginsym.grading.rules import as_another_minimiser, is_a_whole_rule, verdict_on_action
from marginsym.grading.slips import Slip
from marginsym.grading.standard import DEFAULT_DIGITS, Standard, standard_of
from marginsym.grading.support import mass_in_error
from marginsym.grading.task import Task, is_a_set, posed
from marginsym.grading.verdict import CORRECT, UNDECIDED, Counterexample, Finding, Verdict, differing
from marginsym.grading.working import is_worked_out
from marginsym.laws.rebuilding import in_labels
from marginsym.limits import MAX_BITS, guarded, unless_refused
from marginsym.registry import AnswerKind


def check(
    answer: object,
    question: object,
    /,
    *args: Any,
    part: str | None = None,
    reveal: bool = False,
    digits: int = DEFAULT_DIGITS,
    tolerance: object = None,
    whole: bool = False,
    **kwargs: Any,
) -> Verdict:
    """Judge an answer, as text or as a SymPy object, against a question with its arguments, or against a value.

    `part` names a field of the result, a term of a bound or an entry of a dict. `reveal` gives the answer away.
    A decimal needs `digits` significant digits to count as rounded, and so does any number within the relative
    `tolerance`. With `whole`, a formula must hold on the whole range, even if it states a smaller one.

    >>> from marginsym import Model
    >>> m = Model(1/2 + x**2/8, Uniform(x, -1, 1))
    >>> check("min(1, 2√t)", m.margin_cdf, t)
    <Verdict: correct>
    >>> check("2 sqrt(2t)", m.margin_cdf, t)
    <Verdict: incorrect, half-margin>
    >>> print(check("0.46", m.bayes_risk, reveal=True))
    rounded: This is the right answer, rounded; the answer is 11/24.
    """
    standard = guarded(lambda: standard_of(digits, tolerance, whole))
    return Checker(task_of(question, args, kwargs, part, standard)).verdict(answer, reveal)


def task_of(question: Any, args: tuple[Any, ...], kwargs: dict[str, Any], part: str | None, standard: Standard) -> Task:
    """Solve the question."""
    if hasattr(question, "worked"):
        require_fitting_call(question, args, kwargs)
    return replace(guarded(lambda: posed(question, args, kwargs, part)), standard=standard)


class Checker:
    """Judges any number of answers to one question.

    A comparison that outlasts `seconds`, or else the question's own time limit, is undecided. To read an answer or to
    word its verdict for longer than `seconds` raises `OutOfTime`.
    """

    def __init__(self, task: Task, seconds: float | None = None) -> None:
        self.task, self._seconds = task, seconds
        self._diagnosis = Diagnosis(task)
        self._of_entries: dict[object, Checker] = {}

    def verdict(self, answer: object, reveal: bool = False) -> Verdict:
        task, seconds = self.task, self._seconds
        if isinstance(task.right, Entries):
            found = verdict_on_list(answer, task.right, lambda one, right: self._of(right).verdict(one, reveal), reveal)
            if not found and task.kind is AnswerKind.MINIMISER and not task.is_an_entry:
                return guarded(lambda: as_another_minimiser(found, task), seconds or task.time_limit)
            return found
        if task.is_a_choice_of_action:
            return guarded(lambda: verdict_on_action(answer, task, reveal), seconds)
        if guarded(lambda: is_a_whole_rule(answer, task), seconds):
            verdicts = [checker._on_one_value(answer, reveal) for checker in self._of_actions.values()]
            return worst_of(verdicts, [f"The region of {action}" for action in self._of_actions])
        return self._on_one_value(answer, reveal)

    @cached_property
    def _of_actions(self) -> dict[object, Checker]:
        actions = self.task.family.losses.actions
        return {action: Checker(guarded(partial(self.task.for_action, action)), self._seconds) for action in actions}

    def _on_one_value(self, answer: object, reveal: bool) -> Verdict:
        task, seconds = self.task, self._seconds
        readings = guarded(lambda: understood(answer, task), seconds)
        given, found, slip = readings[0], UNDECIDED, None
        with unless_refused():
            given, found = guarded(lambda: _best(readings, task), seconds or task.time_limit)
        if guarded(lambda: names_another(given.label, task), seconds):
            fault = "its left-hand side names another quantity than the one that is asked for"
            is_explicable = found.status == "incorrect"
            found = Finding("incorrect", found.witness if is_explicable else None, fault=fault)
        else:
            is_explicable = found.status in ("incorrect", "partial")
        if is_explicable and not found.lacks_digits and not foreign_symbols(given.value, task):
            with unless_refused():
                slip = self._diagnosis.slip_behind(given, found, seconds or task.time_limit)
        return guarded(lambda: _verdict(found, given, task, slip, reveal), seconds)

    def _of(self, entry: object) -> Checker:
        if entry not in self._of_entries:
            self._of_entries[entry] = Checker(replace(self.task, right=entry, is_an_entry=True), self._seconds)
        return self._of_entries[entry]


def _verdict(found: Finding, given: Answer, task: Task, slip: Slip | None, reveal: bool) -> Verdict:
    worked_out = is_worked_out(given, task)
    if task.model is not None and (categories := task.family.problem.categories):
        found, given, task = _in_labels(found, given, task, categories)
    return Verdict(
        found.status,
        reason(found, given, task, slip.clause if slip else "", worked_out, reveal),
        _printable(given.value),
        found.reach if found.status == "partial" else found.valid_for,
        found.witness and Counterexample(*map(_printable, found.witness)),
        slip and slip.name,
        worked_out,
        task.level,
    )


def _in_labels(
    found: Finding, given: Answer, task: Task, categories: Mapping[Symbol, tuple[Hashable, ...]]
) -> tuple[Finding, Answer, Task]:
    """With the label of each categorical feature in place of its position, by which it was compared."""
    if not isinstance(task.right, Basic):
        return found, given, task
    if witness := found.witness:
        point = {x: categories[x][v] if x in categories else v for x, v in witness.point.items()}
        is_set = is_a_set(task.right)
        found = differing(point, witness.given) if is_set else replace(found, witness=witness._replace(point=point))
    own, right = (in_labels(value, categories) for value in (given.value, task.right))
    return found, replace(given, value=own), replace(task, right=right)


def _printable(value: Any) -> Any:
    """Python prints no integer of thousands of digits. Any other value stays as it was written."""
    is_long = isinstance(value, Basic) and any(bits_of(number) > MAX_BITS for number in value.atoms(Rational))
    return portable(value) if is_long else value


def _errs_nowhere(also: Answer | None, task: Task) -> bool:
    return also is None or mass_in_error(also.value, task) == 0


def _best(readings: list[Answer], task: Task) -> tuple[Answer, Finding]:
    """The reading that fares best, and of those the first."""
    judged = []
    for reading in readings:
        found = UNDECIDED
        astray = mass_in_error(reading.value, task)
        with suppress(Unsupported):
            found = CORRECT if astray == 0 and _errs_nowhere(reading.also, task) else judge(reading, task)
        if found.status == "undecided" and astray is not None and known_sign(astray) == 1:
            found = Finding("incorrect", fault="it differs from the right region with a positive probability")
        if found.status == "correct":
            return reading, found
        judged.append((reading, found))
    return max(judged, key=lambda pair: (merit(pair[1]), pair[1].lacks_digits))
