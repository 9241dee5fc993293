"""The exercises of a handout, laid out. Each model is stated once, and each name defined once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

from marginsym.exact.decimals import Decimals
from marginsym.grading.sheets import layout
from marginsym.grading.sheets.exercises import PosedQuestion, model_in, naming, posed_questions, shared_problems
from marginsym.grading.sheets.handout.model import stated
from marginsym.grading.sheets.handout.solutions import Solutions
from marginsym.grading.sheets.handout.statement import Statements, all_arguments
from marginsym.grading.sheets.structure import Sheet, SheetExercise
from marginsym.limits import DEFAULT_SECONDS, guarded
from marginsym.model import Model
from marginsym.render.derivation import roles_of
from marginsym.render.document.authored import authored, authored_line
from marginsym.render.document.compose import laid_out_together, names_a_normal_law
from marginsym.render.formulas.names import Roles
from marginsym.render.notation import Notation
from marginsym.render.tree.parts import DocumentPart, Paragraph
from marginsym.render.writers.handout import Handout, PrintedExercise, PrintedQuestion
from marginsym.steps import Block, Step, step

# A decimal in one of these does not say how the model was typed.
_NO_MATHS = ("name", "text", "points", "answer", "time_limit", *layout.MARKING_KEYS)
_ANOTHER_MODEL = step("This part has a model of its own.")


class HandoutWriter:
    """Writes the exercises of one sheet in their order, and remembers where each model was stated."""

    def __init__(self, notation: Notation, with_solutions: bool) -> None:
        self._notation, self._with_solutions = notation, with_solutions
        self._problems = shared_problems()
        self._stated_in: dict[Model, str] = {}

    def handout(self, sheet: Sheet, exercises: Iterable[SheetExercise]) -> Handout:
        """`exercises` are those of the sheet, which the caller may count as they are taken."""
        title = (f"{sheet.title} (solutions)" if sheet.title else "Solutions") if self._with_solutions else sheet.title
        return Handout(authored_line(title), authored(sheet.text), [self._exercise(one) for one in exercises])

    def _exercise(self, exercise: SheetExercise) -> PrintedExercise:
        """Its text comes before its model. Where it has no parts, its text is the question, and comes after."""
        questions = posed_questions(exercise.questions, self._problems)
        heading = f"Exercise {exercise.name}" if exercise.name[0].isdigit() else exercise.name
        if not exercise.questions[0].label:
            return PrintedExercise(heading, [], [self._alone(questions[0], heading, [])])
        with naming(exercise.name):
            problem = guarded(partial(model_in, exercise.keys, self._problems))
            model = None if problem is None else problem.model
            introduction = authored(layout.as_text("text", exercise.keys.get("text", "")))
            setting = self._setting(model, exercise.keys, heading)
        # The others have letters of their own: they ask a function, or pose another model.
        is_shared = [one.model is model and (one.call is None or model is not None) for one in questions]
        opening, shared = self._together(model, [*compress(questions, is_shared)], setting, exercise.keys)
        printed = []
        for own, question, is_on_the_model in zip(exercise.questions, questions, is_shared, strict=True):
            lead = [_ANOTHER_MODEL] * (model is not None and question.model is not None)
            one = shared.pop(0) if is_on_the_model else self._alone(question, f"question {own.name}", lead)
            printed.append(replace(one, label=own.label))
        return PrintedExercise(heading, _continued(introduction, opening), printed)

    def _alone(self, question: PosedQuestion, place: str, lead: list[Step]) -> PrintedQuestion:
        """A question that starts with its own model, if it has one. The `lead` comes before that."""
        with naming(question.name):
            setting = self._setting(question.model, question.keys, place)
        opening, [printed] = self._together(question.model, [question], setting and [*lead, *setting], question.keys)
        return replace(printed, statement=_continued(opening, printed.statement))

    def _together(
        self, model: Model | None, questions: Sequence[PosedQuestion], setting: list[Block], keys: Mapping[str, Any]
    ) -> tuple[list[DocumentPart], list[PrintedQuestion]]:
        """The `setting` of the model that the `keys` pose, and some questions on it, with the same letters."""
        seconds = DEFAULT_SECONDS if model is None else model.time_limit
        statements, solutions, sections = Statements(), Solutions(model, self._notation.detail), [setting]
        for question in questions:
            with naming(question.name):
                sections.append(guarded(partial(statements.of, question), seconds))
                sections.append(guarded(partial(solutions.of, question)) if self._with_solutions else [])
        roles, is_normal = _roles(model, questions, keys), solutions.has_a_normal_law or names_a_normal_law(setting)
        with naming(", ".join(question.name for question in questions)):
            opening, *rest = guarded(partial(laid_out_together, sections, self._notation, roles, is_normal), seconds)
        return opening, [
            PrintedQuestion("", question.points, ours or authored(question.text), solution)
            for question, ours, solution in zip(questions, rest[0::2], rest[1::2], strict=True)
        ]

    def _setting(self, model: Model | None, keys: Mapping[str, Any], place: str) -> list[Block]:
        """The model is proved valid, even if the author states it."""
        if model is None:
            return []
        blocks, earlier = guarded(lambda: [*stated(model)], model.time_limit), self._stated_in.get(model)
        self._stated_in.setdefault(model, place)
        if not layout.as_flag("state_model", keys.get("state_model", True)):
            return []
        return blocks if earlier is None else [step("Take the model of {place}.", place=earlier)]


def _roles(model: Model | None, questions: Sequence[PosedQuestion], keys: Mapping[str, Any]) -> Roles:
    features = () if model is None else model.features
    own = [roles_of(features, all_arguments(question.call)) for question in questions if question.call]
    tables = [keys, *(question.keys for question in questions)]
    return Roles(
        frozenset(feature.name for feature in features),
        frozenset().union(*(roles.arguments for roles in own)),
        Decimals.typed_in([value for table in tables for key, value in table.items() if key not in _NO_MATHS]),
    )


def _continued(parts: Sequence[DocumentPart], more: Sequence[DocumentPart]) -> list[DocumentPart]:
    """The last paragraph of the one runs on into the first of the other."""
    if parts and more and isinstance(last := parts[-1], Paragraph) and isinstance(first := more[0], Paragraph):
        return [*parts[:-1], replace(last, prose=(*last.prose, " ", *first.prose)), *more[1:]]
    return [*parts, *more]
