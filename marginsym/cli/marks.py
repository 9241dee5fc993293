"""The marks of a class as a report, as JSON or as CSV. Names and answers stay text in each."""

from __future__ import annotations

import csv
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from statistics import mean, median
from typing import NamedTuple

from marginsym.cli.output import show_json
from marginsym.errors import brief
from marginsym.grading.sheets.exercises import PosedQuestion
from marginsym.grading.sheets.marking import Script, Tally, tally_of
from marginsym.grading.sheets.spreadsheet import Submissions
from marginsym.grading.slips import SLIPS
from marginsym.render.alphabet import one_line
from marginsym.render.tree.parts import DocumentPart, Paragraph, Title
from marginsym.render.writers.latex import as_latex
from marginsym.render.writers.markdown import as_markdown

# More would no longer be the commonest.
_MOST_SLIPS = 3
# An answer is quoted so that it can be found, and a longer one would push its reason out of sight.
_WIDEST_ANSWER = 60
# What starts a formula in a spreadsheet, which may also part the cells at semicolons or tabs.
_FORMULA = re.compile(r"(^|[;\t])(?=\s*[-=+@＝＋－＠])")


class _Section(NamedTuple):
    heading: str
    lines: list[str]


def report_marks(
    questions: Sequence[PosedQuestion], scripts: Sequence[Script], submissions: Submissions, options: Namespace
) -> None:
    """JSON and CSV hold the marks alone, and the teacher's part goes to standard error, as faults always do."""
    summary = list(_for_the_teacher(questions, scripts, submissions.remarks))
    if options.format == "json":
        show_json([_record(questions, script) for script in scripts])
    elif options.format == "csv":
        rows = ([_inert(str(cell)) for cell in row] for row in _rows(questions, scripts))
        csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
    else:
        print(_written([*(_feedback(questions, script) for script in scripts), *summary], options))
    if options.format in ("json", "csv"):
        print(_as_text(summary), file=sys.stderr)
    for fault in submissions.faults:
        print("marginsym:", one_line(fault), file=sys.stderr)


def _number(points: Fraction) -> int | float:
    return int(points) if points.denominator == 1 else round(float(points), 6)


def _record(questions: Sequence[PosedQuestion], script: Script) -> dict[str, object]:
    marks = {
        question.name: {"status": mark.status, "points": _number(mark.points), "reason": mark.reason}
        for question, mark in zip(questions, script.marks, strict=True)
    }
    return {"student": script.student, "total": _number(script.total), "questions": marks}


def _rows(questions: Sequence[PosedQuestion], scripts: Sequence[Script]) -> Iterator[list[object]]:
    """The points come first, so that they can be pasted into a grade book."""
    names = [question.name for question in questions]
    yield ["student", "total", *names, *(f"{name} {noun}" for name in names for noun in ("answer", "status", "reason"))]
    for script in scripts:
        details = zip(script.answers, script.marks, strict=True)
        yield [
            *(script.student, _number(script.total), *(_number(mark.points) for mark in script.marks)),
            *(cell for answer, mark in details for cell in (answer, mark.status, mark.reason)),
        ]


def _inert(cell: str) -> str:
    """With an apostrophe, which a spreadsheet reads as "this is text", before what it would take for a formula."""
    return _FORMULA.sub(r"\1'", one_line(cell))


def _quoted(answer: str) -> str:
    return f"“{brief(answer, _WIDEST_ANSWER)}”"


def _feedback(questions: Sequence[PosedQuestion], script: Script) -> _Section:
    lines = [
        f"{question.name}: {_number(mark.points)} of {_number(question.points)}"
        f"{f' for {_quoted(answer)}' if answer else ''}. {mark.reason}"
        for question, answer, mark in zip(questions, script.answers, script.marks, strict=True)
    ]
    return _Section(f"{script.student}: {_number(script.total)} of {_full_marks(questions)}", lines)


def _full_marks(questions: Sequence[PosedQuestion]) -> int | float:
    return _number(sum((question.points for question in questions), Fraction(0)))


def _for_the_teacher(
    questions: Sequence[PosedQuestion], scripts: Sequence[Script], remarks: list[str]
) -> Iterator[_Section]:
    if not scripts:
        yield _Section("The class", ["The file has no students.", *remarks])
        return
    totals = [float(script.total) for script in scripts]
    overview = (
        f"{len(scripts)} student{'s' * (len(scripts) > 1)}. "
        f"Of {_full_marks(questions)} points, the mean is {round(mean(totals), 1):g} and the median {median(totals):g}."
    )
    yield _Section("The class", [overview, *remarks])
    tallies = {question.name: tally_of(scripts, place) for place, question in enumerate(questions)}
    for name, tally in tallies.items():
        share = f"{tally.right / len(scripts):.0%}"
        yield _Section(f"Question {name}: {share} right ({tally.right} of {len(scripts)})", list(_shortfalls(tally)))
    doubtful = [
        f"{name}, {_quoted(answer)} from {'; '.join(students)}: {mark.status}. {mark.reason}"
        for name, tally in tallies.items()
        for (answer, mark), students in tally.doubtful.items()
    ]
    yield _Section("Answers to look at, which have no points so far", doubtful or ["There are none."])


def _shortfalls(tally: Tally) -> Iterator[str]:
    if tally.statuses:
        yield f"The others: {', '.join(f'{count} {status}' for status, count in tally.statuses.most_common())}."
    for slip, count in tally.slips.most_common(_MOST_SLIPS):
        clause = next(known.clause for known in SLIPS if known.name == slip)
        yield f"{count} made the slip {slip}: {clause}."
    for answer, count in tally.wrong_answers.most_common(_MOST_SLIPS):
        if count > 1:
            yield f"{count} answered {_quoted(answer)}, which no known slip explains."


def _as_text(sections: Iterable[_Section]) -> str:
    return "\n\n".join("\n  ".join(map(one_line, [heading, *lines])) for heading, lines in sections)


def _written(sections: Iterable[_Section], options: Namespace) -> str:
    if options.format == "text":
        return _as_text(sections)
    parts: list[DocumentPart] = []
    for heading, lines in sections:
        parts += [Title((heading,)), *(Paragraph((line,), fresh=True) for line in lines)]
    return (as_markdown(parts) if options.format == "markdown" else as_latex(parts, None, options.standalone)).rstrip()
