"""The `marginsym` command: its subcommands, their shared options, and its exit status.

A subcommand is a module with `add_arguments(parser)`, which imports nothing costly, and `run(options) -> int`.
It may have `FORMATS` of its own.
"""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from marginsym.cli.output import FORMATS, add_output_arguments, settle_format
from marginsym.errors import InvalidInput, Unsupported, brief

INVALID_INPUT = 2
UNSUPPORTED = 3
# What a shell reports of a program that SIGINT or SIGPIPE has ended.
INTERRUPTED = 130
PIPE_CLOSED = 141

_SUBCOMMANDS = {
    "derive": "analyse a model: threshold set, contacts, P(M <= t), Tsybakov's condition and risks",
    "questions": "list the questions that can be asked, with their arguments",
    "bound": "work out a generalisation bound, a sample size or a run of AdaBoost",
    "theorem": "state and prove a theorem, and check its hypotheses for a model",
    "check": "check the answers in a sheet of exercises, and solve those that have none",
    "handout": "print a sheet of exercises for the students, or with its solutions",
    "mark": "mark a class's answers to a sheet, from a spreadsheet",
}
_OPTIONS = {"time_limit=None": "--time-limit none", "time_limit": "--time-limit", "assume=": "--assume "}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InvalidInput(f"{message}; see '{self.prog} --help'")


class _Version(argparse.Action):
    """Unlike argparse's own action, this looks the version up only when it is asked for."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("marginsym", version("marginsym"))
        parser.exit()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = _run(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except InvalidInput as error:
        return _complain(error, INVALID_INPUT)
    except Unsupported as error:
        return _complain(f"unsupported: {_in_options(str(error))}", UNSUPPORTED)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain of the pipe then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except OSError as error:
        return _complain(error, INVALID_INPUT)
    except Exception as error:  # noqa: BLE001 - a fault of ours is still reported in one line
        return _complain(f"unsupported: the command failed ({type(error).__name__}: {brief(error)})", UNSUPPORTED)
    return status


def _run(arguments: Sequence[str]) -> int:
    parser = _parser()
    try:
        options = parser.parse_args([_shielded(argument) for argument in arguments] or ["--help"])
    except SystemExit:
        return 0
    settle_format(options)
    return options.run(options)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="marginsym",
        description="Exact margins, Tsybakov constants, risks and generalisation bounds, with their derivations.",
        epilog="Exit status: 0 for success, 1 for an answer that is neither correct nor rounded, 2 for invalid input, "
        "3 for a question that could not be answered.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in _SUBCOMMANDS.items():
        module = import_module(f"marginsym.cli.{name}")
        subparser = subparsers.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        module.add_arguments(subparser)
        add_output_arguments(subparser, getattr(module, "FORMATS", FORMATS))
        subparser.set_defaults(run=module.run)
    return parser


def _shielded(argument: str) -> str:
    """A leading space keeps argparse from taking a value such as `-x/2` for an option."""
    is_value = argument.startswith("-") and not argument.startswith("--") and argument != "-h"
    return f" {argument}" if is_value else argument


def _in_options(advice: str) -> str:
    """The library's messages name its keywords."""
    for keyword, option in _OPTIONS.items():
        advice = advice.replace(keyword, option)
    return advice


def _complain(message: object, status: int) -> int:
    print("marginsym:", *str(message).split(), file=sys.stderr)
    return status
