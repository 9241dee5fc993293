"""The exercises of a handout. Each model is stated once, and a later part uses what the earlier ones have shown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from sympy import Basic

from marginsym.exact.decimals import Decimals
from marginsym.exact.forms.portable import as_written
from marginsym.grading.parts import part_of
from marginsym.grading.sheets import layout
from marginsym.grading.sheets.exercises import PosedQuestion, model_in, naming, posed_questions, shared_problems
from marginsym.grading.sheets.handout.model import parameters_of, stated
from marginsym.grading.sheets.handout.statement import all_arguments, data_of, eta_of, margin_of, question_of
from marginsym.grading.sheets.handout.wording import OF_ETA, OF_THE_MARGIN
from marginsym.grading.sheets.outcomes import solution
from marginsym.grading.sheets.structure import Sheet, SheetExercise
from marginsym.limits import DEFAULT_SECONDS, guarded
from marginsym.model import Model, family_of
from marginsym.problems.problem import ByClasses
from marginsym.render.derivation import roles_of
from marginsym.render.document.authored import authored, authored_line
from marginsym.render.document.compose import laid_out_together, names_a_normal_law
from marginsym.render.document.detail import at_detail
from marginsym.render.document.setup import without_setup
from marginsym.render.formulas.names import Roles
from marginsym.render.notation import Notation
from marginsym.render.tree.parts import Paragraph, Part
from marginsym.render.writers.handout import Handout, PrintedExercise, PrintedQuestion
from marginsym.steps import Block, Evaluated, Heading, Role, Step, plays, step
from marginsym.steps.repeats import without_repeats

# A decimal in one of these does not say how the model was typed.
_NO_MATHS = ("name", "text", "points", "answer", "time_limit", *layout.MARKING_KEYS)


class _Written(NamedTuple):
    """A question before it is laid out. `given` leads up to its own text or, without one, to what is `asked`."""

    given: list[Block]
    asked: list[Block]
    working: list[Block]
    answer: list[Block]


class HandoutWriter:
    """Writes the exercises of one sheet in their order, and remembers where each model was stated."""

    def __init__(self, notation: Notation, with_solutions: bool) -> None:
        self._notation, self._with_solutions = notation, with_solutions
        self._problems = shared_problems()
        self._stated_in: dict[Model, str] = {}

    def handout(self, sheet: Sheet, exercises: Iterable[SheetExercise]) -> Handout:
        """`exercises` are those of the sheet."""
        title = ": ".join(filter(None, [sheet.title, "Solutions" * self._with_solutions]))
        return Handout(authored_line(title), authored(sheet.text), [self._exercise(one) for one in exercises])

    def _exercise(self, exercise: SheetExercise) -> PrintedExercise:
        questions = posed_questions(exercise.questions, self._problems)
        heading = f"Exercise {exercise.name}" if exercise.name[0].isdigit() else exercise.name
        keys = exercise.keys or questions[0].keys
        with naming(exercise.name):
            has_parts = bool(exercise.questions[0].label)
            own = guarded(partial(model_in, keys, self._problems)) if has_parts else questions[0].problem
            model = None if own is None else own.model
            introduction = authored(layout.as_text("text", keys.get("text", ""))) if has_parts else []
            setting = self._setting(model, keys, heading)
        printed: list[PrintedQuestion] = []
        pairs = zip(exercise.questions, questions, strict=True)
        for current, run in groupby(pairs, key=lambda pair: pair[1].model or model):
            labels, posed = zip(*((question.label, own) for question, own in run), strict=True)
            opening, bodies = self._on_one_model(current, posed, setting if not printed else [], current is not model)
            introduction = _continued(introduction, opening)
            printed += [
                PrintedQuestion(label, question.points, *body)
                for label, question, body in zip(labels, posed, bodies, strict=True)
            ]
        if not has_parts:
            introduction, printed = [], [replace(printed[0], statement=_continued(introduction, printed[0].statement))]
        return PrintedExercise(heading, introduction, printed)

    def _setting(self, model: Model | None, keys: Mapping[str, Any], heading: str) -> list[Block]:
        if model is None or not layout.as_flag("state_model", keys.get("state_model", True)):
            return []
        if self._stated_in.setdefault(model, heading) is not heading:
            return [step("Take the model of {place}.", place=self._stated_in[model])]
        return guarded(lambda: [*stated(model)], model.time_limit)

    def _on_one_model(
        self, model: Model | None, questions: Sequence[PosedQuestion], setting: list[Block], is_another: bool
    ) -> tuple[list[Part], list[tuple[list[Part], list[Part]]]]:
        """The setting, and the statement and the solution of each question."""
        context, written = _Context(model), []
        for question in questions:
            with naming(question.name):
                written.append(guarded(partial(context.written, question, self._with_solutions)))
        if is_another and model is not None:
            with naming(questions[0].name):
                own = self._setting(model, questions[0].keys, f"question {questions[0].name}")
            written[0].given[:0] = own and [step("Now take another model."), *own]
        solutions = _each_said_once(written, model, self._notation.detail)
        sections = [
            setting,
            *(blocks for one, own in zip(written, solutions, strict=True) for blocks in (*one[:2], own)),
        ]
        is_normal = context.is_normal or names_a_normal_law(setting)
        with naming(questions[0].name):
            work = partial(laid_out_together, sections, self._notation, _roles(model, questions), is_normal)
            opening, *rest = guarded(work, DEFAULT_SECONDS if model is None else model.time_limit)
        bodies = zip(questions, rest[0::3], rest[1::3], rest[2::3], strict=True)
        return opening, [(_continued(given, asked or authored(own.text)), steps) for own, given, asked, steps in bodies]


@dataclass
class _Context:
    """What the questions on one model have defined so far."""

    model: Model | None
    defined: list[list[Block]] = field(default_factory=list)
    rule: list[Block] = field(default_factory=list)
    is_normal: bool = False

    def written(self, question: PosedQuestion, with_solution: bool) -> _Written:
        call, is_ours = question.call, not question.text
        given = [*self._news(question)] if call is not None and is_ours else []
        asked = question_of(call, question.part) if call is not None and is_ours else []
        derivation = solution(question) if with_solution else None
        if derivation is None:
            return _Written(given, asked, [], [])
        blocks = [block for block in derivation.steps if isinstance(block, Block)]
        self.is_normal |= names_a_normal_law(blocks)
        if call is None:
            return _Written(given, asked, [], blocks)
        value = part_of(derivation.result, question.part) if question.part else derivation.result
        answer = step(
            "The answer is ${value}$.", value=Evaluated(as_written(value) if isinstance(value, Basic) else value)
        )
        return _Written(given, asked, _without_the_statement(blocks, self.model), [answer] if question.part else [])

    def _news(self, question: PosedQuestion) -> Iterator[Block]:
        assert question.call is not None
        ask, model = question.call.ask, question.model
        terms: list[list[Block]] = []
        if model is not None:
            has_eta = ask in OF_ETA or (ask in OF_THE_MARGIN and family_of(model).losses.is_zero_one)
            terms += [[eta_of(model)]] if has_eta and _is_by_classes(model) and len(model.labels) == 2 else []
            terms += [[margin_of(model)]] * (ask in OF_THE_MARGIN)
        for blocks in terms:
            if blocks not in self.defined:
                self.defined.append(blocks)
                yield from blocks
        # A later rule or loss takes over the letter, so only the last one is still known.
        if (data := [*data_of(question.call)]) and data != self.rule:
            self.rule = data
            yield from data


def _is_by_classes(model: Model | None) -> bool:
    return model is not None and isinstance(family_of(model).problem, ByClasses)


def _without_the_statement(blocks: Sequence[Block], model: Model | None) -> list[Block]:
    """What follows from the model stays: the threshold and, from class laws, all from Bayes' theorem on."""
    marked, is_derived = [], False
    for block in blocks:
        if isinstance(block, Step) and block.is_setup:
            is_derived |= _is_by_classes(model) and "η" in block.names and bool(block.text)
            if is_derived or plays(block, Role.SETS_THRESHOLD):
                block = replace(block, is_setup=False)
            elif "η" in block.names and (model is None or not _is_by_classes(model)):
                block = replace(block, names="")
        marked.append(block)
    return without_setup(marked)


def _each_said_once(written: Sequence[_Written], model: Model | None, detail: str) -> list[list[Block]]:
    """The solutions, without what an earlier one has said."""
    starts = [Heading("") for _ in written]
    blocks: list[Block] = [*guarded(partial(parameters_of, model))] if model else []
    for start, one in zip(starts, written, strict=True):
        blocks += [start, *at_detail(one.working, detail)]
    solutions: list[list[Block]] = [[] for _ in written]
    places, current = {id(start): own for start, own in zip(starts, solutions, strict=True)}, []
    for block in without_repeats(blocks):
        if id(block) in places:
            current = places[id(block)]
        else:
            current.append(block)
    return [own + one.answer for own, one in zip(solutions, written, strict=True)]


def _roles(model: Model | None, questions: Sequence[PosedQuestion]) -> Roles:
    features = () if model is None else model.features
    own = [roles_of(features, all_arguments(question.call)) for question in questions if question.call]
    maths = [{key: value for key, value in one.keys.items() if key not in _NO_MATHS} for one in questions]
    return Roles(
        frozenset(feature.name for feature in features),
        frozenset().union(*(roles.arguments for roles in own)),
        Decimals.typed_in(maths),
    )


def _continued(parts: Sequence[Part], more: Sequence[Part]) -> list[Part]:
    """The last paragraph of the one runs on into the first of the other."""
    if parts and more and isinstance(last := parts[-1], Paragraph) and isinstance(first := more[0], Paragraph):
        return [*parts[:-1], replace(last, prose=(*last.prose, " ", *first.prose)), *more[1:]]
    return [*parts, *more]
