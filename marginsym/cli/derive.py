"""`marginsym derive`: from a model as text to its whole analysis, or to the worked answer of one question."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from inspect import Parameter, signature
from typing import Any

from marginsym.cli.output import as_json, show
from marginsym.errors import InvalidInput, Unsupported, brief

# Listed here so that --help need not load the engine.
_NAMES = (
    "threshold_set contacts tie_mass margin_gap margin_cdf margin_asymptotic margin_exponent tsybakov_constant "
    "bayes_region decision_boundary bayes_risk risk excess_risk disagreement least_excess_risk knn_risk surrogate_risk"
)
_QUESTIONS = _NAMES.split()
_FLAGS = {name: f"--{name}" for name in ("rule", "t", "alpha", "terms", "p", "k", "loss")} | {"ties": "--no-ties"}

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
        type=lambda name: name.lower().replace("-", "_"),
        choices=_QUESTIONS,
        metavar="QUESTION",
        help=f"one question in place of the whole analysis: {', '.join(_QUESTIONS)}",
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
    given = _question_options(options)
    if None not in (options.eta, options.named_eta):
        raise InvalidInput("eta is given twice")

    from marginsym.reading import read_argument, read_problem, read_seconds
    from marginsym.render.derivation import explain

    problem = read_problem(
        options.named_eta if options.eta is None else options.eta,
        options.law,
        class0=options.class0,
        class1=options.class1,
        prior=options.prior,
        false_positive_cost=options.false_positive_cost,
        false_negative_cost=options.false_negative_cost,
        assume=options.assume,
        time_limit=read_seconds(options.time_limit, "--time-limit"),
    )
    model = problem.model
    arguments = {name: read_argument(name, v, problem) if isinstance(v, str) else v for name, v in given.items()}
    derivation = explain(getattr(model, options.ask) if options.ask else model, **arguments)
    if options.format == "json":
        answers = {options.ask: derivation.result} if options.ask else derivation.result
        print(json.dumps(_report(answers, model.conditions), indent=2, ensure_ascii=False))
    else:
        show(derivation, options)
    if options.plot is not None:
        _save(model.plot(), options.plot)
    return 0


def _question_options(options: Namespace) -> dict[str, Any]:
    """The options that go to the question. None is ignored in silence."""
    from marginsym.model import Model

    takes = {question: signature(getattr(Model, question)).parameters for question in _QUESTIONS}
    parameters = takes.get(options.ask) or signature(Model._worked_example).parameters
    given = {name: getattr(options, name) for name in _FLAGS if getattr(options, name) is not None}
    for name, flag in _FLAGS.items():
        if name not in given and name in parameters and parameters[name].default is Parameter.empty:
            raise InvalidInput(f"--ask {options.ask} needs {flag}")
        if name in given and name not in parameters:
            raise InvalidInput(f"{flag} goes with --ask {' or '.join(q for q in _QUESTIONS if name in takes[q])}")
    return given


def _report(answers: Mapping[str, Any], conditions: object) -> dict[str, object]:
    left_out = {name: str(answer) for name, answer in answers.items() if isinstance(answer, Unsupported)}
    report = {name: as_json(answer) for name, answer in answers.items() if name not in left_out}
    return {**report, "conditions": str(conditions), "unsupported": left_out}


def _save(figure: Any, path: str) -> None:
    try:
        figure.savefig(path)
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot save the plot as '{brief(path)}': {brief(error, 200)}") from None
