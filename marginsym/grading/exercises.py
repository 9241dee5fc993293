"""Check or solve each exercise of a sheet. One that fails is reported, and does not stop the others."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from inspect import Parameter, signature
from typing import Any
from unicodedata import normalize

import marginsym
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.given import meant
from marginsym.grading import sheet
from marginsym.grading.checker import check
from marginsym.grading.task import part_of
from marginsym.grading.verdict import Verdict
from marginsym.limits import guarded
from marginsym.model import Model
from marginsym.reading import Problem, read_argument, read_problem, read_seconds
from marginsym.render.derivation import Derivation, explain

_FUNCTIONS = [
    "bayes_decision",
    "conditional_risk",
    "conditional_regret",
    "psi_transform",
    "vc_margin_bound",
    "vc_sample_size",
    "vc_bound",
    "rademacher_margin_bound",
    "adaboost_margin_bound",
    "sauer_bound",
    "margin_error",
]
_METHODS = [name for name, method in vars(Model).items() if hasattr(method, "worked")]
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
    problems = lru_cache(_KEPT_MODELS)(_problem)
    for number, exercise in enumerate(exercises, 1):
        name = str(exercise.get("name", number))
        try:
            yield guarded(partial(_outcome, name, exercise, problems, reveal, with_steps))
        except InvalidInput as error:
            yield Outcome(name, "invalid", str(error))
        except Unsupported as error:
            yield Outcome(name, "unsupported", str(error).replace("time_limit=None", 'time_limit = "none"'))


def _outcome(
    name: str, exercise: Mapping[str, Any], problems: Callable[..., Problem], reveal: bool, with_steps: bool
) -> Outcome:
    sheet.check_keys(exercise, sheet.KEYS)
    ask = _ask(exercise)
    if ask in _FUNCTIONS:
        problem, question, keys = None, getattr(marginsym, ask), (*sheet.ARGUMENT_KEYS, *sheet.MODEL_KEYS)
    else:
        problem, keys = problems(*_model_texts(exercise)), sheet.ARGUMENT_KEYS
        question = getattr(problem.model, ask) if ask else problem.model
    given = {key: value for key, value in exercise.items() if key in keys}
    _check_arguments(ask, question if ask else question._worked_example, given)
    arguments = {key: _argument(key, value, problem) for key, value in given.items()}
    part = sheet.as_text("part", exercise["part"]) if "part" in exercise else None
    if "answer" in exercise:
        verdict = check(_answer(exercise["answer"]), question, part=part, reveal=reveal and not with_steps, **arguments)
        is_shown = reveal and with_steps and verdict.status != "correct"
        solution = explain(question, **arguments) if is_shown else None
        return Outcome(name, verdict.status, verdict.reason, verdict, derivation=solution)
    derivation = explain(question, **arguments) if with_steps or not ask else None
    result = question(**arguments) if ask or derivation is None else derivation.result
    return Outcome(name, "solved", result=part_of(result, part), derivation=derivation)


def _ask(exercise: Mapping[str, Any]) -> str:
    if "ask" not in exercise:
        if "answer" in exercise:
            raise InvalidInput('an answer needs its question, as in ask = "bayes_risk"')
        return ""
    ask, known = (
        "_".join(re.findall(r"\w+", normalize("NFKC", sheet.as_text("ask", exercise["ask"])).lower())),
        _METHODS + _FUNCTIONS,
    )
    if ask not in known:
        advice = sheet.suggestion(ask, known) or f"; the questions are {', '.join(known)}"
        raise InvalidInput(f"unknown question '{brief(ask, 40)}'{advice}")
    return ask


def _check_arguments(ask: str, question: Callable[..., Any], given: Mapping[str, Any]) -> None:
    parameters = signature(question).parameters
    for key in given:
        if key not in parameters:
            takes = f"it takes {', '.join(parameters)}" if parameters else "it takes no argument"
            raise InvalidInput(f"{key} does not go with {ask or 'a whole analysis'}; {takes}")
    if missing := [key for key, one in parameters.items() if one.default is Parameter.empty and key not in given]:
        raise InvalidInput(f"{ask} needs {' and '.join(missing)}")


def _text(key: str, value: object) -> str:
    """A number that a program printed means what it would mean in Python, so 0.3333333333333333 is 1/3."""
    return str(meant(float(value))) if sheet.is_a_double(value) else sheet.as_text(key, value)  # type: ignore[arg-type]


def _model_texts(exercise: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key in (key for key in sheet.MODEL_KEYS if key in exercise):
        value = exercise[key]
        if key == "table":
            yield key, tuple((k, (_text(key, p), _text(key, eta))) for k, (p, eta) in sheet.as_table(value).items())
        else:
            yield key, tuple(sheet.as_texts(key, value)) if key in sheet.MODEL_LISTS else _text(key, value)


def _problem(*entries: tuple[str, Any]) -> Problem:
    texts = dict(entries)
    seconds, table = read_seconds(texts.pop("time_limit", None), "time_limit"), texts.pop("table", None)
    return read_problem(laws=texts.pop("law", ()), table=table and dict(table), time_limit=seconds, **texts)


def _argument(key: str, value: Any, problem: Problem | None) -> object:
    if key == "ties" and isinstance(value, str):
        return {"true": True, "false": False}.get(value.strip().lower(), value)
    if key == "ties" or (key == "rule" and isinstance(value, dict)):
        return value
    if key in sheet.ARGUMENT_LISTS:
        return [_argument("number", one, problem) for one in (value if isinstance(value, list) else [value])]
    text = _braced(key, value) if key == "rule" and isinstance(value, list) else _text(key, value)
    try:
        return read_argument(key, text, problem)
    except InvalidInput as error:
        raise InvalidInput(f"{key}: {error}") from None


def _answer(value: Any) -> object:
    if isinstance(value, list):
        return _braced("answer", value)
    if isinstance(value, bool):
        return value
    return float(value) if sheet.is_a_double(value) else sheet.as_text("answer", value)


def _braced(key: str, members: list[Any]) -> str:
    return f"{{{', '.join(sheet.as_texts(key, members))}}}"
