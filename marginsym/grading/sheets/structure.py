"""A sheet as exercises, each with its questions. This sorts the keys, and reads none of their maths."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import Any

from marginsym.errors import InvalidInput
from marginsym.grading.sheets import layout

# What one question has for itself, and so cannot come from its exercise.
_OF_ONE_QUESTION = ("key", "answer")


@dataclass(frozen=True)
class SheetQuestion:
    """`name` is the full one, such as 1a. Its `label` is the a, and is empty where the exercise is its only question.

    `shared` are the keys of its exercise and sheet, which hold unless it has its `own`. A `fault` spoils it alone.
    """

    name: str
    label: str
    own: Mapping[str, Any]
    shared: Mapping[str, Any]
    fault: str = ""

    def without_answer(self) -> SheetQuestion:
        return replace(self, own={key: value for key, value in self.own.items() if key != "answer"})


@dataclass(frozen=True)
class SheetExercise:
    """`keys` are those that its questions share, and so are empty if it has no parts."""

    name: str
    questions: tuple[SheetQuestion, ...]
    keys: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Sheet:
    title: str
    text: str
    exercises: tuple[SheetExercise, ...]

    @property
    def questions(self) -> list[SheetQuestion]:
        return [question for exercise in self.exercises for question in exercise.questions]


def read_sheet(data: bytes, marking: Mapping[str, Any] | None = None) -> Sheet:
    """`marking` has the marking keys that hold where the sheet does not say.

    >>> sheet = read_sheet(b'[[exercise]] \\n question = [{ key = 1 }, { key = 2 }] \\n [[exercise]] \\n key = 0.30')
    >>> [(question.name, question.own["key"]) for question in sheet.questions]
    [('1a', 1), ('1b', 2), ('2', Decimal('0.30'))]
    """
    top = layout.read_toml(data)
    layout.check_keys(top, layout.TOP_KEYS, "; an exercise starts with [[exercise]]")
    if not (tables := _tables(top.get("exercise"))):
        raise InvalidInput("the sheet holds no exercises; each starts with a line [[exercise]]")
    shared = {**(marking or {}), **{key: top[key] for key in layout.MARKING_KEYS if key in top}}
    title, text = (layout.as_text(key, top.get(key, "")).strip() for key in ("title", "text"))
    return Sheet(title, text, tuple(_exercise(table, number, shared) for number, table in enumerate(tables, 1)))


def _tables(value: object) -> list[dict[str, Any]]:
    """One table or an array of them. Anything else has none."""
    tables: list[Any] = value if isinstance(value, list) else [value]
    return tables if all(isinstance(table, dict) for table in tables) else []


def _name(table: Mapping[str, Any], otherwise: str) -> str:
    return str(table.get("name", "")).strip() or otherwise


def _exercise(table: dict[str, Any], number: int, of_the_sheet: Mapping[str, Any]) -> SheetExercise:
    name = _name(table, str(number))
    if not (parts := _tables(table.get("question"))):
        return SheetExercise(name, (SheetQuestion(name, "", table, of_the_sheet),))
    keys = {key: value for key, value in table.items() if key != "question"}
    shared = {**of_the_sheet, **{key: value for key, value in keys.items() if key not in ("name", "text", "points")}}
    labels = [_name(part, _letters(place)) for place, part in enumerate(parts)]
    fault = _fault(keys, parts)
    questions = (
        SheetQuestion(name + label, label, own, shared, fault) for label, own in zip(labels, parts, strict=True)
    )
    return SheetExercise(name, tuple(questions), keys)


def _letters(place: int) -> str:
    """a to z, then aa, bb and so on."""
    rounds, index = divmod(place, len(ascii_lowercase))
    return ascii_lowercase[index] * (rounds + 1)


def _fault(keys: Mapping[str, Any], parts: list[dict[str, Any]]) -> str:
    if misplaced := [key for key in _OF_ONE_QUESTION if key in keys]:
        return f"{misplaced[0]} belongs to one of the exercise's questions, and not to the exercise"
    try:
        if "points" in keys and layout.as_points(keys) != sum(map(layout.as_points, parts)):
            return "the exercise's points are not the sum of its questions'; give points to each question"
    except InvalidInput as error:
        return str(error)
    return ""
