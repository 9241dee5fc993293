"""`marginsym check`: a verdict on each answer in a sheet, and a solution of each exercise that has none."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from marginsym.cli.files import add_marking_arguments, add_sheet_argument, sheet_of
from marginsym.cli.progress import with_progress

_EXIT_STATUS = {"correct": 0, "rounded": 0, "solved": 0, "skipped": 0, "invalid": 2, "unsupported": 3}
_NOT_ACCEPTED = 1
_EXAMPLES = r"""A sheet is a TOML file:

  [[exercise]]
  name = "3.1"
  eta = "1/2 + x^2/8"
  law = "x ~ Uniform(-1, 1)"
  ask = "margin_cdf"
  answer = '\min(1, 2\sqrt{t})'

examples:
  marginsym check sheet.toml
  marginsym check sheet.toml --solve --standalone > solutions.tex"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add_sheet_argument(parser)
    answers = parser.add_mutually_exclusive_group()
    answers.add_argument("--reveal", action="store_true", help="give the right answer beside each that falls short")
    answers.add_argument("--solve", action="store_true", help="pass over the sheet's answers, and solve every exercise")
    add_marking_arguments(parser)


def run(options: Namespace) -> int:
    questions = sheet_of(options).questions

    from marginsym.cli.report import report
    from marginsym.grading.sheets.outcomes import outcomes

    with_steps = options.format in ("latex", "markdown")
    found = list(outcomes(with_progress(questions, "exercise"), options.reveal, with_steps, options.solve))
    report(found, options)
    return max(_EXIT_STATUS.get(outcome.status, _NOT_ACCEPTED) for outcome in found)
