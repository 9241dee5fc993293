"""`marginsym theorem`: a theorem with its proof and, with the options of a model, its application to that."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from marginsym.cli.options import add_model_arguments, model_keys, option_for
from marginsym.cli.output import show, show_json

_EXAMPLES = """examples:
  marginsym theorem excess-risk --format latex
  marginsym theorem boundary "1/2 + x/(2 + 2x^4)" --law "x ~ Cauchy(0, 1)"
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument(
        "name", help="conditional-regret, excess-risk, ties, gap, boundary, plug-in, cover-hart or vc-margin"
    )
    add_model_arguments(parser)


def run(options: Namespace) -> int:
    """A theorem that does not apply is an answer like any other, so the status is 0."""
    from marginsym.grading.sheets.posing import pose
    from marginsym.theorems.question import theorem

    keys = model_keys(options)
    problem = pose(keys, spelt=option_for).problem if keys else None
    found = theorem(options.name, None if problem is None else problem.model)
    if options.format == "json":
        applies = found.applies if isinstance(found.applies, bool | None) else str(found.applies)
        show_json({"theorem": found.name, "applies": applies, "failed": found.failed, "text": found.text()})
    else:
        show(found, options)
    return 0
