"""The options of output that every subcommand has, and printing a derivation as they ask."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, Any

from marginsym.errors import InvalidInput, Unsupported, brief

if TYPE_CHECKING:
    from marginsym.render.derivation import Derivation

FORMATS = ("text", "latex", "markdown", "json")
# Each field of a `Notation`, with its option, the option's value and its help.
_NOTATION = {
    "eta": ("--eta-letter", "LETTER", "for P(Y=1 | X=x), such as p (default: eta)"),
    "margin": ("--margin-letter", "LETTER", "for the margin, such as delta (default: M)"),
    "exponent": ("--exponent-letter", "LETTER", "for Tsybakov's exponent (default: alpha)"),
    "risk": ("--risk-letter", "LETTER", "for the risk, such as L (default: R)"),
    "rule": ("--rule-letter", "LETTER", "for a rule, such as h (default: g)"),
    "numbers": ("--numbers", "STYLE", "as-typed or fractions (default: as-typed)"),
    "probability": ("--probability", "SIGN", r"P, Pr or \mathbb{P} (default: P)"),
    "labels": ("--labels", "LABELS", "0/1 or +-1 (default: 0/1)"),
    "detail": ("--detail", "LEVEL", "full, brief or result (default: full)"),
    "environment": ("--environment", "NAME", "a LaTeX environment to wrap the derivation in, such as example"),
}


def add_output_arguments(parser: ArgumentParser, formats: tuple[str, ...]) -> None:
    output = parser.add_argument_group("output")
    output.add_argument("--format", type=_format, choices=formats, help="default: text")
    output.add_argument("--standalone", action="store_true", help="print a whole LaTeX document, not a fragment")
    notation = parser.add_argument_group("notation")
    for field, (flag, value, summary) in _NOTATION.items():
        notation.add_argument(flag, dest=f"notation_{field}", metavar=value, help=summary)
    notation.add_argument(
        "--no-setup", dest="notation_setup", action="store_const", const=False, help="leave out the model's statement"
    )
    notation.add_argument(
        "--letter", action="append", default=[], metavar="NAME=LETTER", help="a letter of a bound, such as gamma=rho"
    )


def _format(name: str) -> str:
    return {"tex": "latex", "md": "markdown", "txt": "text"}.get(name.lower(), name.lower())


def settle_format(options: Namespace) -> None:
    """Fill in the format, which `--standalone` alone implies."""
    if options.standalone and options.format not in (None, "latex"):
        raise InvalidInput(f"--standalone makes a LaTeX document, so it cannot go with --format {options.format}")
    options.format = options.format or ("latex" if options.standalone else "text")


def notation_changes(options: Namespace) -> dict[str, Any]:
    given = {field: getattr(options, f"notation_{field}") for field in (*_NOTATION, "setup")}
    changes = {field: value for field, value in given.items() if value is not None}
    for setting in options.letter:
        name, _, letter = setting.partition("=")
        changes[name.strip()] = letter
    return changes


def show(derivation: Derivation, options: Namespace) -> None:
    """Print a derivation as text, LaTeX or Markdown. JSON is each subcommand's own."""
    changes = notation_changes(options)
    if options.format == "latex":
        text = derivation.latex(options.standalone, **changes)
    elif options.format == "markdown":
        text = derivation.markdown(**changes)
    else:
        text = derivation.text(**changes)
    print(text.rstrip("\n"))


def show_json(data: object) -> None:
    print(json.dumps(data, indent=2, ensure_ascii=False))


def save_plot(figure: Any, path: str) -> None:
    try:
        figure.savefig(path)
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot save the plot as '{brief(path)}': {brief(error, 200)}") from None


def as_json(answer: Any) -> Any:
    """A string in SymPy syntax. Contacts are objects, and a table's values are a sorted list."""
    if answer is None or isinstance(answer, Unsupported):
        return None
    if isinstance(answer, list):
        return list(map(as_json, answer))
    if isinstance(answer, frozenset):
        return sorted(map(str, answer))
    if is_dataclass(answer):
        answer = {field.name: getattr(answer, field.name) for field in fields(answer)}
    return {name: as_json(value) for name, value in answer.items()} if isinstance(answer, dict) else str(answer)
