"""From the keys of an exercise to its model, its question and that question's arguments."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from marginsym.errors import InvalidInput
from marginsym.exact.given import meant
from marginsym.grading.sheets import layout
from marginsym.grading.sheets.problems import ModelReading, read_argument, read_problem, read_seconds
from marginsym.grading.sheets.questions import WHOLE_ANALYSIS, check_arguments, function_asked, question_name
from marginsym.model import Model
from marginsym.questions.arguments import ARGUMENTS, Form
from marginsym.reading import read_number

_WHOLE = re.compile("0|-?[1-9][0-9]{0,17}")
_BY_LABEL = {
    "classes": '{ a = "x ~ Normal(0, 1)", b = "x ~ Normal(2, 1)" }',
    "posteriors": '{ a = "x", b = "1 - x" }',
    "loss_table": "{ treat = { ill = 0, well = 1 }, wait = { ill = 5, well = 0 } }",
}


class Exercise(NamedTuple):
    """`question` is what `check` and `explain` take: a method, a function or, for a whole analysis, the model."""

    ask: str
    question: Any
    arguments: dict[str, Any]
    problem: ModelReading | None

    @property
    def model(self) -> Model | None:
        return None if self.problem is None else self.problem.model


def problem_of(*entries: tuple[str, Any]) -> ModelReading:
    """The model with these keys and texts. They come as pairs, so that a cache can hold them."""
    texts = {key: _thawed(value) for key, value in entries}
    seconds = read_seconds(texts.pop("time_limit", None), "the time limit")
    return read_problem(laws=texts.pop("law", ()), loss=texts.pop("loss_table", None), time_limit=seconds, **texts)


def pose(
    exercise: Mapping[str, Any], problems: Callable[..., ModelReading] = problem_of, spelt: Callable[[str], str] = str
) -> Exercise:
    """Read all of an exercise but its answer. A message names a key as it is `spelt`."""
    if isinstance(exercise.get("loss"), dict):
        exercise = {"loss_table" if key == "loss" else key: value for key, value in exercise.items()}
    ask = question_name(layout.as_text("ask", exercise["ask"])) if "ask" in exercise else WHOLE_ANALYSIS
    function = function_asked(ask, any(key in exercise for key in layout.LAW_KEYS))
    keys = (*layout.ARGUMENT_KEYS, *layout.MODEL_KEYS) if function else layout.ARGUMENT_KEYS
    given = {key: value for key, value in exercise.items() if key in keys}
    check_arguments(ask, function, given, spelt)
    question: Any
    if function:
        problem, question = None, function.function
    else:
        problem = problems(*((key, _model_entry(key, exercise[key])) for key in layout.MODEL_KEYS if key in exercise))
        question = problem.model if ask == WHOLE_ANALYSIS else getattr(problem.model, ask)
    if problem is not None:
        problem.model.as_typed = [
            exercise[key] for key in (*layout.MODEL_KEYS, *given) if key in exercise and key != "time_limit"
        ]
    arguments = {}
    for key, value in given.items():
        try:
            arguments[key] = _argument(key, value, problem)
        except InvalidInput as error:
            raise InvalidInput(f"{spelt(key)}: {error}") from None
    return Exercise(ask, question, arguments, problem)


def _text(key: str, value: object) -> str:
    """A number that a program printed means what it would mean in Python, so 0.3333333333333333 is 1/3."""
    return str(meant(float(value))) if layout.is_a_double(value) else layout.as_text(key, value)  # type: ignore[arg-type]


class _Frozen(tuple[tuple[str, Any], ...]):
    """The items of a TOML table, in a form that has a hash."""


def _frozen(key: str, value: object) -> Any:
    if isinstance(value, dict):
        return _Frozen((name, _frozen(key, own)) for name, own in value.items())
    return tuple(_frozen(key, one) for one in value) if isinstance(value, list | tuple) else _text(key, value)


def _thawed(value: Any) -> Any:
    if isinstance(value, _Frozen):
        return {_label(name): _thawed(own) for name, own in value}
    return tuple(map(_thawed, value)) if isinstance(value, tuple) else value


def _model_entry(key: str, value: object) -> Any:
    if key == "half_margin":
        return layout.as_flag(key, value)
    if key in ("law", "class0", "class1", "assume"):
        return tuple(layout.as_texts(key, value))
    if key in _BY_LABEL and not isinstance(value, dict):
        raise InvalidInput(f"{key} must be a table, as in {key} = {_BY_LABEL[key]}")
    if key in (*_BY_LABEL, "prior", "table"):
        return _frozen(key, layout.as_table(value) if key == "table" else value)
    return _text(key, value)


def _argument(key: str, value: Any, problem: ModelReading | None) -> object:
    match ARGUMENTS[key].form, value:
        case Form.FLAG, _:
            return layout.as_flag("it", value)
        case Form.TEXT, _:
            return _text(key, value)
        case Form.TEXTS, _:
            return layout.as_texts(key, value)
        case Form.SIGNS, _:
            return list(map(read_number, layout.as_signs(key, value)))
        case Form.VOTES, dict():
            return {name: _argument("labels", row, problem) for name, row in value.items()}
        case Form.VOTES, _:
            raise InvalidInput('it must give each rule its predictions, as in { h1 = [1, -1], h2 = "+ +" }')
        case Form.NUMBERS, _:
            return [
                read_argument(key, _text(key, one), problem) for one in (value if isinstance(value, list) else [value])
            ]
        case Form.POINT, list():
            return tuple(_text(key, one) for one in value)
        case Form.RULE | Form.EVENT, list():
            return read_argument(key, layout.as_set(key, value), problem)
        case Form.RULE, dict():
            return {name: own if isinstance(own, bool) else _rule_entry(own) for name, own in _keyed(value).items()}
        case _, dict() if problem is not None:
            return {name: read_argument("t", _text(key, own), problem) for name, own in _keyed(value).items()}
    return read_argument(key, _text(key, value), problem)


def _keyed(table: Mapping[str, Any]) -> dict[Any, Any]:
    return {_label(name): own for name, own in table.items()}


def _label(name: str) -> int | str:
    """A key such as 2 is the number, as a label or a value of a table."""
    return int(name) if _WHOLE.fullmatch(name) else name


def _rule_entry(value: object) -> object:
    """An action's condition or values, or a value's action."""
    return layout.as_set("rule", value) if isinstance(value, list) else _label(layout.as_text("rule", value))
