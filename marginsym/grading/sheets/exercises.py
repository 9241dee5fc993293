"""Check or solve each exercise of a sheet. One that fails is reported, and does not stop the others."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from marginsym.errors import InvalidInput, Unsupported
from marginsym.grading.checker import check
from marginsym.grading.sheets import layout
from marginsym.grading.sheets.posing import pose, problem_of
from marginsym.grading.task import part_of
from marginsym.grading.verdict import Verdict
from marginsym.limits import guarded
from marginsym.reading import ModelReading
from marginsym.render.derivation import Derivation, explain

# The exercises on one model mostly stand together, and share what it has worked out.
_KEPT_MODELS = 64


@dataclass(frozen=True)
class Outcome:
    """`status` is that of the verdict, or else "solved", "invalid" or "unsupported"."""

    name: str
    status: str
    reason: str = ""
    verdict: Verdict | None = None
    result: Any = None
    derivation: Derivation | None = None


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
    if "answer" in exercise:
        verdict = check(_answer(exercise["answer"]), question, part=part, reveal=reveal and not with_steps, **arguments)
        is_shown = reveal and with_steps and verdict.status != "correct"
        solution = explain(question, **arguments) if is_shown else None
        return Outcome(name, verdict.status, verdict.reason, verdict, derivation=solution)
    derivation = explain(question, **arguments) if with_steps or not ask else None
    result = question(**arguments) if ask or derivation is None else derivation.result
    return Outcome(name, "solved", result=part_of(result, part), derivation=derivation)


def _answer(value: Any) -> object:
    if isinstance(value, list):
        return layout.as_set("answer", value)
    if isinstance(value, bool):
        return value
    return float(value) if layout.is_a_double(value) else layout.as_text("answer", value)
