"""`marginsym questions`: what `--ask` and a sheet's `ask` may name."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from marginsym.cli.options import option_for
from marginsym.cli.output import show_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "An option in brackets may be left out."


def run(options: Namespace) -> int:
    from marginsym.registry import function_questions, model_questions

    groups = {"about a model": model_questions(), "without a model": function_questions()}
    if options.format == "json":
        show_json(
            [
                {"name": name, "group": group, "arguments": own.arguments, "summary": own.summary}
                for group, questions in groups.items()
                for name, own in questions.items()
            ]
        )
        return 0
    for group, questions in groups.items():
        print(f"Questions {group}:")
        for name, own in questions.items():
            shown = (
                option_for(key) if is_needed else f"[{option_for(key)}]" for key, is_needed in own.arguments.items()
            )
            print(" ", name, *shown, f"\n      {own.summary}")
    return 0
