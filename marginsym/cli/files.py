"""The files that a subcommand reads, and the options that go with a sheet."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from marginsym.errors import InvalidInput

if TYPE_CHECKING:
    from marginsym.grading.sheets.structure import Sheet


def contents(name: str, noun: str) -> bytes:
    """Of a file, or for the name `-` of standard input."""
    # The command puts a space before a value that starts with a minus.
    name = name[1:] if name.startswith(" -") else name
    try:
        return sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        raise InvalidInput(f"cannot read {noun} '{name}': {error.strerror}") from None


def add_sheet_argument(parser: ArgumentParser) -> None:
    parser.add_argument("sheet", help="a TOML file of exercises, or - for standard input")


def add_marking_arguments(parser: ArgumentParser) -> None:
    marking = parser.add_argument_group("marking, where the sheet does not say")
    marking.add_argument("--digits", metavar="COUNT", help="significant digits of a rounded decimal (default: 2)")
    marking.add_argument("--tolerance", metavar="SHARE", help="count a number this close as rounded, such as 1%%")
    flag: dict[str, Any] = {"action": "store_const", "const": True}
    marking.add_argument("--whole", **flag, help="a formula must hold on the whole range, even if it states a part")
    marking.add_argument("--allow-open", **flag, help="accept an integral or an equation that is not worked out")


def sheet_of(options: Namespace) -> Sheet:
    from marginsym.grading.sheets.layout import MARKING_KEYS
    from marginsym.grading.sheets.structure import read_sheet

    marking = {key: value for key in MARKING_KEYS if (value := getattr(options, key, None)) is not None}
    return read_sheet(contents(options.sheet, "the sheet"), marking)
