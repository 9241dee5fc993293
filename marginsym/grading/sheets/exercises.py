"""A question of a sheet with all its keys read: what is asked, of which model, and how it is marked."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from sympy import S

from marginsym.errors import InvalidInput, Unsupported
from marginsym.grading.checker import task_of
from marginsym.grading.sheets import layout
from marginsym.grading.sheets.posing import Exercise, pose, problem_of
from marginsym.grading.sheets.problems import ModelReading
from marginsym.grading.sheets.questions import WHOLE_ANALYSIS, function_asked, question_name
from marginsym.grading.sheets.structure import SheetQuestion
from marginsym.grading.standard import DEFAULT_DIGITS, Standard, standard_of
from marginsym.grading.task import Task
from marginsym.limits import guarded
from marginsym.model import Model
from marginsym.reading import read, read_assumptions, read_number, read_word
from marginsym.reading.contacts import KINDS, TRUTHS
from marginsym.registry import model_questions

# The exercises on one model mostly stand together, and share what it has worked out.
_KEPT_MODELS = 64

Problems = Callable[..., ModelReading]


@dataclass(frozen=True)
class PosedQuestion:
    """It has either a `call` of the library, or a `key`, or only its text. `keys` are all that hold for it."""

    name: str
    keys: Mapping[str, Any]
    text: str
    points: Fraction
    standard: Standard
    allows_open: bool
    problem: ModelReading | None
    call: Exercise | None = None
    part: str | None = None
    key: Task | None = None

    @property
    def model(self) -> Model | None:
        return None if self.problem is None else self.problem.model

    @property
    def has_one_answer(self) -> bool:
        return self.key is not None or (self.call is not None and self.call.ask != WHOLE_ANALYSIS)

    def task(self) -> Task:
        """Solve a question that has one answer."""
        if self.key is not None:
            return self.key
        assert self.call is not None
        return task_of(self.call.question, (), self.call.arguments, self.part, self.standard)


def shared_problems() -> Problems:
    """Reads each model once."""
    return lru_cache(_KEPT_MODELS)(problem_of)


def posed_questions(questions: Iterable[SheetQuestion], problems: Problems | None = None) -> list[PosedQuestion]:
    """One that fails stops them all, and is named."""
    found, problems = [], problems or shared_problems()
    for question in questions:
        with naming(question.name):
            found.append(posed_question(question, problems))
    return found


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Start each refusal with the name of its question."""
    try:
        yield
    except (InvalidInput, Unsupported) as error:
        error.args = (f"question {name}: {in_keys(error)}",)
        raise


def in_keys(error: Exception) -> str:
    """The library's messages name its keywords as Python spells them."""
    return str(error).replace("time_limit=None", 'time_limit = "none"')


def posed_question(question: SheetQuestion, problems: Problems) -> PosedQuestion:
    return guarded(partial(_posed, question, problems))


def _posed(question: SheetQuestion, problems: Problems) -> PosedQuestion:
    for table in (question.shared, question.own):
        layout.check_keys(table, layout.QUESTION_KEYS)
    if question.fault:
        raise InvalidInput(question.fault)
    keys = _merged(question)
    if "ask" in keys and "key" in keys:
        raise InvalidInput("give either ask or key, but not both")
    if "answer" in keys and not keys.keys() & {"ask", "key"}:
        raise InvalidInput('an answer needs its question, as in ask = "bayes_risk"')
    text = layout.as_text("text", keys.get("text", "")).strip()
    allows_open = layout.as_flag("allow_open", keys.get("allow_open", False))
    posed = PosedQuestion(question.name, keys, text, layout.as_points(keys), _standard(keys), allows_open, None)
    # A part that has only its text is the author's own, where an exercise with a model is its whole analysis.
    if "key" not in keys and ("ask" in keys or not text or (_has_a_model(keys) and not question.label)):
        call, part = pose(keys, problems), layout.as_text("part", keys["part"]) if "part" in keys else None
        return replace(posed, problem=call.problem, call=call, part=part)
    if stray := [
        key for key in question.own if key in (*layout.ARGUMENT_KEYS, "part") and not _is_of_a_model(key, keys)
    ]:
        raise InvalidInput(f"{stray[0]} goes with ask")
    posed = replace(posed, problem=model_in(keys, problems))
    return replace(posed, key=_key(posed)) if "key" in keys else posed


def _is_of_a_model(key: str, keys: Mapping[str, Any]) -> bool:
    return key in layout.MODEL_KEYS or (key == "loss" and isinstance(keys[key], dict))


def _has_a_model(keys: Mapping[str, Any]) -> bool:
    return any(key in keys for key in layout.LAW_KEYS)


def model_in(keys: Mapping[str, Any], problems: Problems) -> ModelReading | None:
    """The model that some keys pose, whatever else they ask."""
    if not _has_a_model(keys):
        return None
    return pose({key: value for key, value in keys.items() if _is_of_a_model(key, keys)}, problems).problem


def _merged(question: SheetQuestion) -> dict[str, Any]:
    """Its own keys, and those of its exercise and sheet that it has a use for."""
    shared = {"loss_table" if key == "loss" and isinstance(v, dict) else key: v for key, v in question.shared.items()}
    own = question.own
    if "key" in own or "ask" in own:
        shared = {key: value for key, value in shared.items() if key not in ("ask", "part")}
    keys, taken = {**shared, **own}, {*layout.MODEL_KEYS}
    if "ask" in keys:
        ask = question_name(layout.as_text("ask", keys["ask"]))
        # A number of its own for eta makes conditional_risk the function, even within an exercise on a model.
        has_a_law = bool(keys.keys() & {*layout.LAW_KEYS}) and not ("eta" in own and "label" in own)
        function = function_asked(ask, has_a_law)
        taken = {*function.arguments} if function else taken | {*model_questions()[ask].arguments}
    unused = {*layout.MODEL_KEYS, *layout.ARGUMENT_KEYS} - taken
    return {key: value for key, value in keys.items() if key in own or key not in unused}


def _standard(keys: Mapping[str, Any]) -> Standard:
    numbers: dict[str, Any] = {"digits": DEFAULT_DIGITS, "tolerance": None}
    for key in numbers.keys() & keys.keys():
        try:
            numbers[key] = read_number(layout.as_text("it", keys[key]))
        except InvalidInput as error:
            raise InvalidInput(f"{key}: {error}") from None
    return standard_of(**numbers, whole=layout.as_flag("whole", keys.get("whole", False)))


def _key(posed: PosedQuestion) -> Task:
    """The author's answer, in the symbols of the model or of the assumptions, and under their conditions."""
    if posed.problem is not None:
        symbols, condition = posed.problem.symbols, posed.problem.model.conditions
    else:
        assumed = read_assumptions(layout.as_texts("assume", posed.keys.get("assume", [])))
        symbols, condition = assumed.symbols, assumed.condition
    try:
        text = str(typed_answer("it", posed.keys["key"]))
        right = _word(text)
        right = read(text, "rule", symbols).value if right is None else right
    except InvalidInput as error:
        raise InvalidInput(f"key: {error}") from None
    return replace(task_of(right, (), {}, None, posed.standard), condition=condition)


def _word(text: str) -> object:
    """Yes, no or a kind of contact. None for maths."""
    if text.strip().lower() in KINDS:
        return text
    with suppress(InvalidInput):
        if text.strip().isalpha() and (truth := read_word(text, TRUTHS)):
            return S(truth == "true")
    return None


def typed_answer(key: str, value: Any) -> object:
    """A TOML value as `check` takes it."""
    if isinstance(value, list):
        return layout.as_set(key, value)
    if isinstance(value, bool):
        return value
    return float(value) if layout.is_a_double(value) else layout.as_text(key, value)
