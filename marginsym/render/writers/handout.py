"""A sheet of exercises in each format: its title, and each exercise with its parts, points and solutions."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from marginsym.render.alphabet import one_line
from marginsym.render.tree.parts import DocumentPart, Paragraph, Prose, Title
from marginsym.render.writers.escapes import latex_text, markdown_text
from marginsym.render.writers.latex import as_latex, framed
from marginsym.render.writers.markdown import as_markdown
from marginsym.render.writers.text import COLUMNS, as_text

_INDENT = " " * 4


@dataclass(frozen=True)
class PrintedQuestion:
    """Without a `label`, it is the whole of its exercise."""

    label: str
    points: Fraction
    statement: Sequence[DocumentPart]
    solution: Sequence[DocumentPart]


@dataclass(frozen=True)
class PrintedExercise:
    heading: str
    introduction: Sequence[DocumentPart]
    questions: Sequence[PrintedQuestion]


@dataclass(frozen=True)
class Handout:
    title: Prose
    introduction: Sequence[DocumentPart]
    exercises: Sequence[PrintedExercise]

    def latex(self, environment: str | None, standalone: bool) -> str:
        """It needs only amsmath and amssymb."""
        title = _in_latex([Paragraph(self.title)])
        blocks = [
            title and f"\\begin{{center}}\n\\Large\\bfseries\\boldmath{{}}{title}\n\\end{{center}}",
            self.introduction and f"\\noindent\n{_in_latex(self.introduction)}",
            *(block for exercise in self.exercises for block in _exercise_in_latex(exercise)),
        ]
        return framed("\n\n".join(map(str, filter(None, blocks))), environment, standalone)

    def markdown(self) -> str:
        title = as_markdown([Paragraph(self.title)])
        blocks = [title and f"# {title}", as_markdown(self.introduction)]
        for exercise in self.exercises:
            blocks += [
                f"## {markdown_text(exercise.heading)} ({_in_words(*exercise.questions)})",
                as_markdown(exercise.introduction),
            ]
            for question in exercise.questions:
                label = question.label and f"**({markdown_text(question.label)})** *({_in_words(question)})*"
                blocks.append(_led(label, question.statement))
                blocks += [_led("**Solution.**", question.solution)] * bool(question.solution)
        return "\n\n".join(filter(None, blocks))

    def text(self) -> str:
        title = as_text([Paragraph(self.title)])
        blocks = [title and f"{title}\n{'=' * min(len(title), COLUMNS)}", as_text(self.introduction)]
        for exercise in self.exercises:
            blocks += [
                as_text([Title((f"{exercise.heading} ({_in_words(*exercise.questions)})",))]),
                as_text(exercise.introduction),
            ]
            blocks += map(_question_in_text, exercise.questions)
        return "\n\n".join(filter(None, blocks))

    def record(self) -> dict[str, object]:
        """For JSON, with each text in Markdown."""
        exercises = [
            {
                "heading": exercise.heading,
                "text": as_markdown(exercise.introduction),
                "questions": [
                    {"label": one.label, "points": float(one.points), "text": as_markdown(one.statement)}
                    | ({"solution": as_markdown(one.solution)} if one.solution else {})
                    for one in exercise.questions
                ],
            }
            for exercise in self.exercises
        ]
        title = as_markdown([Paragraph(self.title)])
        return {"title": title, "text": as_markdown(self.introduction), "exercises": exercises}


def _in_words(*questions: PrintedQuestion) -> str:
    points = sum(question.points for question in questions)
    return f"{float(points):g} point{'s' * (points != 1)}"


def _in_latex(parts: Sequence[DocumentPart]) -> str:
    return as_latex(parts, None, False)


def _exercise_in_latex(exercise: PrintedExercise) -> Iterator[str]:
    points = f"\\hfill{{\\normalfont\\normalsize {_in_words(*exercise.questions)}}}"
    yield f"\\subsection*{{{latex_text(exercise.heading)}{points}}}"
    first = exercise.questions[0]
    if not first.label:
        yield _in_latex([*exercise.introduction, *first.statement]) + _solution_in_latex(first.solution)
        return
    yield _in_latex(exercise.introduction)
    items = (
        f"\\item[({latex_text(question.label)})] \\textit{{({_in_words(question)})}}\n"
        + _in_latex(question.statement)
        + _solution_in_latex(question.solution)
        for question in exercise.questions
    )
    yield "\n".join([r"\begin{enumerate}", *items, r"\end{enumerate}"])


def _solution_in_latex(solution: Sequence[DocumentPart]) -> str:
    return f"\n\n\\smallskip\\noindent\\textbf{{Solution.}}\n{_in_latex(solution)}" if solution else ""


def _led(lead: str, parts: Sequence[DocumentPart]) -> str:
    """Markdown with some words at the start of its first paragraph."""
    return (" " if parts and isinstance(parts[0], Paragraph) else "\n\n").join(filter(None, [lead, as_markdown(parts)]))


def _opening_with(words: str, parts: Sequence[DocumentPart]) -> list[DocumentPart]:
    if parts and isinstance(first := parts[0], Paragraph):
        return [replace(first, prose=(f"{words} ", *first.prose)), *parts[1:]]
    return [Paragraph((words,)), *parts]


def _question_in_text(question: PrintedQuestion) -> str:
    solution = _opening_with("Solution.", question.solution) if question.solution else []
    if not question.label:
        return as_text([*question.statement, *solution])
    body = as_text([*_opening_with(f"({_in_words(question)})", question.statement), *solution], COLUMNS - len(_INDENT))
    return f"({one_line(question.label)}) {textwrap.indent(body, _INDENT).lstrip()}"
