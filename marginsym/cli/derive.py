"""`marginsym derive`: from a model as text to its whole analysis, or to the worked answer of one question."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any

from marginsym.cli.output import as_json, option_for, save_plot, show, show_json
from marginsym.errors import InvalidInput, Unsupported
from marginsym.grading.sheets.questions import OF_A_MODEL, question_name

_EXAMPLES = """examples:
  marginsym derive "1/2 + x^2/8" --law "x ~ Uniform(-1, 1)"
  marginsym derive x --law "x ~ Uniform(0, 1)" --rule "x >= 0.7" --ask excess_risk
  marginsym derive --class0 "x ~ Normal(-1, 1)" --class1 "x ~ Normal(1, 1)" --prior 1/3 --format latex
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    repeated: dict[str, Any] = {"action": "append", "default": []}
    model = parser.add_argument_group("the model")
    model.add_argument("eta", nargs="?", help="P(Y=1 | X=x), in plain, LaTeX or Unicode maths")
    model.add_argument("--eta", dest="named_eta", metavar="ETA", help="the same, as an option")
    model.add_argument("--law", **repeated, help="a law such as 'x ~ Uniform(-1, 1)'; repeat it for each feature")
    model.add_argument("--class0", **repeated, metavar="LAW", help="in place of eta, a law of X given Y=0")
    model.add_argument("--class1", **repeated, metavar="LAW", help="a law of X given Y=1")
    model.add_argument("--prior", help="P(Y=1), with --class0 and --class1 (default: 1/2)")
    model.add_argument("--false-positive-cost", metavar="COST", help="of predicting 1 when Y=0 (default: 1)")
    model.add_argument("--false-negative-cost", metavar="COST", help="of predicting 0 when Y=1 (default: 1)")
    model.add_argument("--assume", **repeated, metavar="FACT", help="such as 'a > 0' or 'k positive integer'")
    model.add_argument("--time-limit", metavar="SECONDS", help="for one question, or 'none' (default: 15)")
    question = parser.add_argument_group("the question")
    question.add_argument("--rule", help="where a rule predicts 1, such as 'x >= 0.7'; adds its risks")
    question.add_argument(
        "--ask",
        type=question_name,
        choices=OF_A_MODEL,
        metavar="QUESTION",
        help=f"one question in place of the whole analysis: {', '.join(OF_A_MODEL)}",
    )
    question.add_argument("--t", help="the level in P(M <= t), for margin_cdf (default: the symbol t)")
    question.add_argument("--alpha", help="the exponent, for tsybakov_constant")
    question.add_argument("--no-ties", dest="ties", action="store_const", const=False, help="leave out M = 0")
    question.add_argument("--terms", type=int, help="how many terms, for margin_asymptotic (default: 1)")
    question.add_argument("--p", help="the probability of disagreement, for least_excess_risk")
    question.add_argument("--k", help="the number of neighbours, for knn_risk")
    question.add_argument("--loss", help="hinge, exponential, logistic, squared or a formula, for surrogate_risk")
    question.add_argument("--plot", metavar="FILE", type=str.strip, help="also save a figure, such as eta.pdf")


def run(options: Namespace) -> int:
    """The options are the keys of one exercise."""
    if None not in (options.eta, options.named_eta):
        raise InvalidInput("eta is given twice")

    from marginsym.grading.sheets.layout import KEYS
    from marginsym.grading.sheets.posing import pose
    from marginsym.render.derivation import explain

    given = vars(options) | {"eta": options.named_eta if options.eta is None else options.eta}
    exercise = {key: value for key, value in given.items() if key in KEYS and value is not None}
    ask, question, arguments, problem = pose(exercise, spelt=option_for)
    assert problem is not None
    derivation = explain(question, **arguments)
    if options.format == "json":
        show_json(_report({ask: derivation.result} if ask else derivation.result, problem.model.conditions))
    else:
        show(derivation, options)
    if options.plot is not None:
        save_plot(problem.model.plot(), options.plot)
    return 0


def _report(answers: Mapping[str, Any], conditions: object) -> dict[str, object]:
    left_out = {name: str(answer) for name, answer in answers.items() if isinstance(answer, Unsupported)}
    report = {name: as_json(answer) for name, answer in answers.items() if name not in left_out}
    return {**report, "conditions": str(conditions), "unsupported": left_out}
