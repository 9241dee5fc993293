"""Check or solve each exercise of a sheet. One that fails is reported, and does not stop the others."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from marginsym.errors import InvalidInput, Unsupported
from marginsym.grading.checker import check
from marginsym.grading.parts import part_of
from marginsym.grading.sheets import layout
from marginsym.grading.sheets.posing import pose, problem_of
from marginsym.grading.sheets.problems import ModelReading
from marginsym.grading.verdict import Verdict
from marginsym.limits import guarded
from marginsym.reading import read_number
from marginsym.render.derivation import Derivation, explain

# The exercises on one model mostly stand together, and share what it has worked out.
_KEPT_MODELS = 64


@dataclass(frozen=True)
class Outcome:
    """`status` is that of the verdict, or else "solved", "invalid" or "unsupported".

    An answer `is_accepted` if it is correct or rounded, and is worked out or need not be.
    """

    name: str
    status: str
    reason: str = ""
    verdict: Verdict | None = None
    result: Any = None
    derivation: Derivation | None = None
    is_accepted: bool = False


def outcomes(exercises: Iterable[Mapping[str, Any]], reveal: bool, with_steps: bool) -> Iterator[Outcome]:
    problems = lru_cache(_KEPT_MODELS)(problem_of)
    for number, exercise in enumerate(exercises, 1):
        name = str(exercise.get("name", "")).strip() or str(number)
        try:
            yield guarded(partial(_outcome, name, exercise, problems, reveal, with_steps))
        except InvalidInput as error:
            yield Outcome(name, "invalid", str(error))
        except Unsupported as error:
            yield Outcome(name, "unsupported", str(error).replace("time_limit=None", 'time_limit = "none"'))


def _outcome(
    name: str, exercise: Mapping[str, Any], problems: Callable[..., ModelReading], reveal: bool, with_steps: bool
) -> Outcome:
    layout.check_keys(exercise, layout.KEYS)
    if "answer" in exercise and "ask" not in exercise:
        raise InvalidInput('an answer needs its question, as in ask = "bayes_risk"')
    ask, question, arguments, _ = pose(exercise, problems)
    part = layout.as_text("part", exercise["part"]) if "part" in exercise else None
    options, allows_open = _marking(exercise), layout.as_flag("allow_open", exercise.get("allow_open", False))
    if "answer" in exercise:
        options |= {"part": part, "reveal": reveal and not with_steps}
        verdict = check(_answer(exercise["answer"]), question, **options, **arguments)
        is_accepted = bool(verdict) and (verdict.worked_out or allows_open)
        is_shown = reveal and with_steps and not (is_accepted and verdict.status == "correct")
        solution = explain(question, **arguments) if is_shown else None
        return Outcome(name, verdict.status, verdict.reason, verdict, derivation=solution, is_accepted=is_accepted)
    derivation = explain(question, **arguments) if with_steps or not ask else None
    result = question(**arguments) if ask or derivation is None else derivation.result
    return Outcome(name, "solved", result=part_of(result, part), derivation=derivation)


def _marking(exercise: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `check`."""
    options: dict[str, Any] = {"whole": layout.as_flag("whole", exercise.get("whole", False))}
    for key in exercise.keys() & {"digits", "tolerance"}:
        try:
            options[key] = read_number(layout.as_text("it", exercise[key]))
        except InvalidInput as error:
            raise InvalidInput(f"{key}: {error}") from None
    return options


def _answer(value: Any) -> object:
    if isinstance(value, list):
        return layout.as_set("answer", value)
    if isinstance(value, bool):
        return value
    return float(value) if layout.is_a_double(value) else layout.as_text("answer", value)
