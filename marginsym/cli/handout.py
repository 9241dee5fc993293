"""`marginsym handout`: a sheet for the students, or the same with worked solutions."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from marginsym.cli.files import add_sheet_argument, sheet_of
from marginsym.cli.output import notation_changes, show_json
from marginsym.cli.progress import with_progress

_EXAMPLES = r"""A sheet is a TOML file:

  title = "Margins"

  [[exercise]]
  eta = "1/2 + x^2/8"
  law = "x ~ Uniform(-1, 1)"
  question = [
    { ask = "margin_cdf", points = 2 },
    { ask = "bayes_risk", text = 'How often does the best rule err?' },
  ]

examples:
  marginsym handout sheet.toml --standalone > handout.tex
  marginsym handout sheet.toml --solutions --standalone > solutions.tex"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add_sheet_argument(parser)
    parser.add_argument("--solutions", action="store_true", help="follow each question with its worked solution")


def run(options: Namespace) -> int:
    sheet = sheet_of(options)

    from marginsym.grading.sheets.handout.sheet import HandoutWriter
    from marginsym.limits import guarded
    from marginsym.render.notation import chosen

    notation = chosen(**notation_changes(options))
    handout = HandoutWriter(notation, options.solutions).handout(sheet, with_progress(sheet.exercises, "exercise"))
    if options.format == "json":
        show_json(guarded(handout.record))
    elif options.format == "latex":
        print(guarded(lambda: handout.latex(notation.environment, options.standalone)).rstrip("\n"))
    else:
        print(guarded(handout.markdown if options.format == "markdown" else handout.text))
    return 0
