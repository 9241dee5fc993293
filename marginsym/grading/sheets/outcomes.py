"""Check or solve each question of a sheet. One that fails is reported, and does not stop the others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from marginsym.errors import InvalidInput, Unsupported
from marginsym.grading.checker import Checker
from marginsym.grading.parts import part_of
from marginsym.grading.sheets.exercises import PosedQuestion, in_keys, posed_question, shared_problems, typed_answer
from marginsym.grading.sheets.structure import SheetQuestion
from marginsym.grading.verdict import Verdict
from marginsym.limits import guarded
from marginsym.render.derivation import Derivation, explain
from marginsym.steps import Evaluated, step


@dataclass(frozen=True)
class ExerciseOutcome:
    """`status` is that of the verdict, or else "solved", "skipped", "invalid" or "unsupported".

    An answer `is_accepted` if it is correct or rounded, and is worked out or need not be.
    """

    name: str
    status: str
    reason: str = ""
    verdict: Verdict | None = None
    result: Any = None
    derivation: Derivation | None = None
    is_accepted: bool = False


def outcomes(
    questions: Iterable[SheetQuestion], reveal: bool, with_steps: bool, solve: bool
) -> Iterator[ExerciseOutcome]:
    """With `solve`, the sheet's answers are passed over."""
    problems = shared_problems()
    for question in questions:
        try:
            posed = posed_question(question.without_answer() if solve else question, problems)
            if "answer" in posed.keys:
                yield guarded(partial(_checked, posed, reveal, with_steps))
            else:
                yield guarded(partial(_solved, posed, with_steps))
        except InvalidInput as error:
            yield ExerciseOutcome(question.name, "invalid", str(error))
        except Unsupported as error:
            yield ExerciseOutcome(question.name, "unsupported", in_keys(error))


def _checked(posed: PosedQuestion, reveal: bool, with_steps: bool) -> ExerciseOutcome:
    answer = typed_answer("answer", posed.keys["answer"])
    verdict = Checker(posed.task()).verdict(answer, reveal and not with_steps)
    is_accepted = bool(verdict) and (verdict.worked_out or posed.allows_open)
    is_shown = reveal and with_steps and not (is_accepted and verdict.status == "correct")
    steps = solution(posed) if is_shown else None
    return ExerciseOutcome(
        posed.name, verdict.status, verdict.reason, verdict, derivation=steps, is_accepted=is_accepted
    )


def _solved(posed: PosedQuestion, with_steps: bool) -> ExerciseOutcome:
    call = posed.call
    if call is not None and call.ask and not with_steps:
        return ExerciseOutcome(posed.name, "solved", result=part_of(call.question(**call.arguments), posed.part))
    if (steps := solution(posed)) is None:
        return ExerciseOutcome(posed.name, "skipped", "it has neither ask nor key")
    return ExerciseOutcome(posed.name, "solved", result=part_of(steps.result, posed.part), derivation=steps)


def solution(posed: PosedQuestion) -> Derivation | None:
    """That of a key is its value. A question that has only its text has none."""
    if posed.key is not None:
        return Derivation(posed.key.right, (step("The answer is ${key}$.", key=Evaluated(posed.key.right)),))
    return posed.call and explain(posed.call.question, **posed.call.arguments)
