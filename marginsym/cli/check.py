"""`marginsym check`: a verdict on each answer in a sheet, and a solution of each exercise that has none."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from marginsym.errors import InvalidInput

Item = TypeVar("Item")

_EXIT_STATUS = {"correct": 0, "rounded": 0, "solved": 0, "invalid": 2, "unsupported": 3}
_NOT_ACCEPTED = 1
# A shorter sheet is done before a counter could be read.
_LONG_SHEET = 10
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
    parser.add_argument("sheet", help="a TOML file of exercises, or - for standard input")
    answers = parser.add_mutually_exclusive_group()
    answers.add_argument("--reveal", action="store_true", help="give the right answer beside each that falls short")
    answers.add_argument("--solve", action="store_true", help="pass over the sheet's answers, and solve every exercise")
    marking = parser.add_argument_group("marking, where the sheet does not say")
    marking.add_argument("--digits", metavar="COUNT", help="significant digits of a rounded decimal (default: 2)")
    marking.add_argument("--tolerance", metavar="SHARE", help="count a number this close as rounded, such as 1%%")
    flag: dict[str, Any] = {"action": "store_const", "const": True}
    marking.add_argument("--whole", **flag, help="a formula must hold on the whole range, even if it states a part")
    marking.add_argument("--allow-open", **flag, help="accept an integral or an equation that is not worked out")


def run(options: Namespace) -> int:
    from marginsym.grading.sheets.layout import MARKING_KEYS, read_sheet

    marking = {key: value for key in MARKING_KEYS if (value := getattr(options, key)) is not None}
    exercises = [marking | exercise for exercise in read_sheet(_contents(options.sheet))]

    from marginsym.cli.report import report
    from marginsym.grading.sheets.exercises import outcomes

    if options.solve:
        exercises = [{key: value for key, value in one.items() if key != "answer"} for one in exercises]
    found = list(outcomes(_with_progress(exercises), options.reveal, options.format in ("latex", "markdown")))
    report(found, options)
    return max(_EXIT_STATUS.get(outcome.status, _NOT_ACCEPTED) for outcome in found)


def _contents(name: str) -> bytes:
    # The command puts a space before a value that starts with a minus.
    name = name[1:] if name.startswith(" -") else name
    try:
        return sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        raise InvalidInput(f"cannot read the sheet '{name}': {error.strerror}") from None


def _with_progress(items: list[Item]) -> Iterable[Item]:
    def counted() -> Iterator[Item]:
        line = ""
        for number, item in enumerate(items, 1):
            line = f"exercise {number} of {len(items)}"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
            yield item
        print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)

    return counted() if len(items) >= _LONG_SHEET and sys.stderr.isatty() else items
