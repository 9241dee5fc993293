"""`marginsym mark`: each student's points on a sheet, and how the class fared."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter

from marginsym.cli import output
from marginsym.cli.files import add_marking_arguments, add_sheet_argument, contents, sheet_of
from marginsym.cli.progress import with_progress
from marginsym.errors import InvalidInput

FORMATS = (*output.FORMATS, "csv")
_ROWS_AT_FAULT = 2
_EXAMPLES = """The answers have a row for each student, with the name first, and a column for each question:

  student,1a,1b,2
  Ada,"min(1, 2√t)",11/24,0.16

examples:
  marginsym mark sheet.toml answers.csv
  marginsym mark sheet.toml answers.csv --format csv > marks.csv"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add_sheet_argument(parser)
    parser.add_argument("answers", help="a CSV file of the class's answers, or - for standard input")
    parser.add_argument("--student", metavar="HEADER", help="the column of the names (default: the first)")
    parser.add_argument("--encoding", help="of the answers, such as cp1250 (default: Unicode or Windows-1252)")
    parser.add_argument("--time-limit", dest="seconds", metavar="SECONDS", help="for one answer (default: 5)")
    add_marking_arguments(parser)


def run(options: Namespace) -> int:
    sheet, data = sheet_of(options), contents(options.answers, "the answers")

    from marginsym.cli.marks import report_marks
    from marginsym.grading.sheets.exercises import posed_questions
    from marginsym.grading.sheets.marking import SECONDS_FOR_AN_ANSWER, Marker, script_of
    from marginsym.grading.sheets.problems import read_seconds
    from marginsym.grading.sheets.spreadsheet import read_submissions

    posed = posed_questions(sheet.questions)
    questions = [question for question in posed if question.has_one_answer]
    names = [question.name for question in questions]
    if not names:
        raise InvalidInput("the sheet has nothing to mark; give a question ask or key")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InvalidInput(f"the sheet has more than one question {repeated[0]}; give each a name of its own")
    submissions = read_submissions(data, names, options.student, options.encoding)
    if by_hand := [question.name for question in posed if not question.has_one_answer]:
        submissions.remarks.append(f"These questions have no ask or key, and are left to you: {', '.join(by_hand)}.")
    seconds = read_seconds(options.seconds or str(SECONDS_FOR_AN_ANSWER), "--time-limit")
    markers = [Marker(question, seconds) for question in with_progress(questions, "solving question")]
    scripts = [script_of(row, markers) for row in with_progress(submissions.rows, "marking student")]
    report_marks(questions, scripts, submissions, options)
    return _ROWS_AT_FAULT if submissions.faults else 0
