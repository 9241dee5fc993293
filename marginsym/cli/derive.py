"""`marginsym derive`: from a model as text to its whole analysis, or to the worked answer of one question."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any

from marginsym.cli.options import add_model_arguments, add_question_arguments, given_keys, model_keys, option_for
from marginsym.cli.output import as_json, save_plot, show, show_json
from marginsym.errors import InvalidInput, Unsupported
from marginsym.questions.arguments import OF_MODELS

_EXAMPLES = """examples:
  marginsym derive "1/2 + x^2/8" --law "x ~ Uniform(-1, 1)"
  marginsym derive x --law "x ~ Uniform(0, 1)" --rule "x >= 0.7" --ask excess_risk
  marginsym derive --class0 "x ~ Normal(-1, 1)" --class1 "x ~ Normal(1, 1)" --prior 1/3 --format latex
  marginsym derive --class "a: x ~ N(0, 1)" --class "b: x ~ N(2, 1)" --class "c: x ~ N(5, 1)" --ask confusion
"""

_ON_THE_ROC_CURVE = ("roc", "auc", "neyman_pearson", "minimax")


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add_model_arguments(parser)
    question = parser.add_argument_group("the question")
    question.add_argument(
        "--ask",
        metavar="QUESTION",
        help="one question in place of the whole analysis; 'marginsym questions' lists them",
    )
    add_question_arguments(question, OF_MODELS)
    question.add_argument("--plot", metavar="FILE", type=str.strip, help="also save a figure, such as eta.pdf")


def run(options: Namespace) -> int:
    """The options are the keys of one exercise."""
    from marginsym.grading.sheets.posing import pose
    from marginsym.render.derivation import explain

    exercise = model_keys(options) | given_keys(options, ["ask", *OF_MODELS])
    ask, question, arguments, problem = pose(exercise, spelt=option_for)
    if problem is None and options.plot is not None:
        raise InvalidInput("--plot needs a model")
    derivation = explain(question, **arguments)
    if options.format == "json":
        conditions = True if problem is None else problem.model.conditions
        show_json(_report({ask: derivation.result} if ask else derivation.result, conditions))
    else:
        show(derivation, options)
    if problem is not None and options.plot is not None:
        model, rule = problem.model, None if ask == "best_rule" else arguments.get("rule")
        save_plot(model.plot_roc() if ask in _ON_THE_ROC_CURVE else model.plot(rule), options.plot)
    return 0


def _report(answers: Mapping[str, Any], conditions: object) -> dict[str, object]:
    left_out = {name: str(answer) for name, answer in answers.items() if isinstance(answer, Unsupported)}
    report = {name: as_json(answer) for name, answer in answers.items() if name not in left_out}
    return {**report, "conditions": str(conditions), "unsupported": left_out}
