"""From the keys of an exercise to its model, its question and that question's arguments."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import marginsym
from marginsym.errors import InvalidInput, brief
from marginsym.exact.given import meant
from marginsym.grading.sheets import layout
from marginsym.grading.sheets.problems import ModelReading, read_argument, read_problem, read_seconds
from marginsym.grading.sheets.questions import (
    OF_A_MODEL,
    WHOLE_ANALYSIS,
    WITHOUT_A_MODEL,
    check_arguments,
    question_name,
)
from marginsym.reading import read_number


class Exercise(NamedTuple):
    """`question` is what `check` and `explain` take: a method, a function or, for a whole analysis, the model."""

    ask: str
    question: Any
    arguments: dict[str, Any]
    problem: ModelReading | None


def problem_of(*entries: tuple[str, Any]) -> ModelReading:
    """The model with these keys and texts. They come as pairs, so that a cache can hold them."""
    texts = dict(entries)
    seconds, table = read_seconds(texts.pop("time_limit", None), "the time limit"), texts.pop("table", None)
    return read_problem(laws=texts.pop("law", ()), table=table and dict(table), time_limit=seconds, **texts)


def pose(
    exercise: Mapping[str, Any], problems: Callable[..., ModelReading] = problem_of, spelt: Callable[[str], str] = str
) -> Exercise:
    """Read all of an exercise but its answer. A message names a key as it is `spelt`."""
    ask = _ask(exercise)
    keys = (*layout.ARGUMENT_KEYS, *layout.MODEL_KEYS) if ask in WITHOUT_A_MODEL else layout.ARGUMENT_KEYS
    given = {key: value for key, value in exercise.items() if key in keys}
    check_arguments(ask, given, spelt)
    if ask in WITHOUT_A_MODEL:
        problem, question = None, getattr(marginsym, ask)
    else:
        problem = problems(*_model_texts(exercise))
        question = problem.model if ask == WHOLE_ANALYSIS else getattr(problem.model, ask)
    arguments = {}
    for key, value in given.items():
        try:
            arguments[key] = _argument(key, value, problem)
        except InvalidInput as error:
            raise InvalidInput(f"{spelt(key)}: {error}") from None
    return Exercise(ask, question, arguments, problem)


def _ask(exercise: Mapping[str, Any]) -> str:
    if "ask" not in exercise:
        return WHOLE_ANALYSIS
    ask, known = question_name(layout.as_text("ask", exercise["ask"])), OF_A_MODEL + WITHOUT_A_MODEL
    if ask not in known:
        advice = layout.suggestion(ask, known) or f"; the questions are {', '.join(known)}"
        raise InvalidInput(f"unknown question '{brief(ask, 40)}'{advice}")
    return ask


def _text(key: str, value: object) -> str:
    """A number that a program printed means what it would mean in Python, so 0.3333333333333333 is 1/3."""
    return str(meant(float(value))) if layout.is_a_double(value) else layout.as_text(key, value)  # type: ignore[arg-type]


def _model_texts(exercise: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key in (key for key in layout.MODEL_KEYS if key in exercise):
        value = exercise[key]
        if key == "table":
            yield key, tuple((k, (_text(key, p), _text(key, eta))) for k, (p, eta) in layout.as_table(value).items())
        else:
            yield key, tuple(layout.as_texts(key, value)) if key in layout.MODEL_LISTS else _text(key, value)


def _argument(key: str, value: Any, problem: ModelReading | None) -> object:
    if key == "ties":
        return layout.as_flag("it", value)
    if key == "rule" and isinstance(value, dict):
        return value
    if key in ("bound", "assume"):
        # `sample_size` reads its own texts, which share their symbols.
        return _text(key, value) if key == "bound" else layout.as_texts(key, value)
    if key == "labels":
        return list(map(read_number, layout.as_signs(key, value)))
    if key == "votes":
        if not isinstance(value, dict):
            raise InvalidInput('it must give each rule its predictions, as in { h1 = [1, -1], h2 = "+ +" }')
        return {name: _argument("labels", row, problem) for name, row in value.items()}
    if key in layout.ARGUMENT_LISTS:
        return [_argument("number", one, problem) for one in (value if isinstance(value, list) else [value])]
    text = layout.as_set(key, value) if key == "rule" and isinstance(value, list) else _text(key, value)
    return read_argument(key, text, problem)
