"""The exercises of a handout, laid out. Each model is stated once, and each name defined once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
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
from marginsym.render.tree.parts import Paragraph, Part
from marginsym.render.writers.handout import Handout, PrintedExercise, PrintedQuestion
from marginsym.steps import Block, step

# A decimal in one of these does not say how the model was typed.
_NO_MATHS = ("name", "text", "points", "answer", "time_limit", *layout.MARKING_KEYS)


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
            _, printed = self._on_one_model(
                questions[0].model, questions, questions[0].keys, heading, opens_a_part=True
            )
            return PrintedExercise(heading, [], printed)
        with naming(exercise.name):
            problem = guarded(partial(model_in, exercise.keys, self._problems))
            introduction = authored(layout.as_text("text", exercise.keys.get("text", "")))
        model = None if problem is None else problem.model
        runs = [(own, [*run]) for own, run in groupby(questions, key=lambda question: question.model or model)]
        # The exercise's own model opens it, even if its first part has another.
        first = runs.pop(0)[1] if runs[0][0] is model else []
        opening, printed = self._on_one_model(model, first, exercise.keys, heading, opens_a_part=False)
        for own, run in runs:
            printed += self._on_one_model(own, run, run[0].keys, f"question {run[0].name}", opens_a_part=True)[1]
        labelled = [replace(one, label=own.label) for one, own in zip(printed, exercise.questions, strict=True)]
        return PrintedExercise(heading, _continued(introduction, opening), labelled)

    def _on_one_model(
        self,
        model: Model | None,
        questions: Sequence[PosedQuestion],
        keys: Mapping[str, Any],
        place: str,
        opens_a_part: bool,
    ) -> tuple[list[Part], list[PrintedQuestion]]:
        """The model, unless it `opens_a_part`, and the questions. `keys` pose it, and `place` says where."""
        seconds = DEFAULT_SECONDS if model is None else model.time_limit
        statements, solutions = Statements(), Solutions(model, self._notation.detail)
        name = questions[0].name if questions else place
        with naming(name):
            sections = [guarded(partial(self._setting, model, keys, place), seconds)]
        for question in questions:
            with naming(question.name):
                sections.append(guarded(partial(statements.of, question), seconds))
                sections.append(guarded(partial(solutions.of, question)) if self._with_solutions else [])
        is_normal = solutions.has_a_normal_law or names_a_normal_law(sections[0])
        with naming(name):
            roles = _roles(model, questions, keys)
            opening, *rest = guarded(partial(laid_out_together, sections, self._notation, roles, is_normal), seconds)
        printed = [
            PrintedQuestion("", question.points, ours or authored(question.text), solution)
            for question, ours, solution in zip(questions, rest[0::2], rest[1::2], strict=True)
        ]
        if opens_a_part:
            return [], [replace(printed[0], statement=_continued(opening, printed[0].statement)), *printed[1:]]
        return opening, printed

    def _setting(self, model: Model | None, keys: Mapping[str, Any], place: str) -> list[Block]:
        if model is None:
            return []
        blocks, earlier = [*stated(model)], self._stated_in.get(model)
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


def _continued(parts: Sequence[Part], more: Sequence[Part]) -> list[Part]:
    """The last paragraph of the one runs on into the first of the other."""
    if parts and more and isinstance(last := parts[-1], Paragraph) and isinstance(first := more[0], Paragraph):
        return [*parts[:-1], replace(last, prose=(*last.prose, " ", *first.prose)), *more[1:]]
    return [*parts, *more]
