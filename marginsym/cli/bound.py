"""`marginsym bound`: the VC margin bound beside other bounds, or any one question about bounds."""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace
from typing import Any

from marginsym.cli.output import as_json, option_for, save_plot, show, show_json
from marginsym.errors import InvalidInput, brief
from marginsym.grading.sheets.questions import question_name

_QUESTIONS = (
    "sample_size", "adaboost", "finite_class_bound", "vc_bound", "sauer_bound", "vc_margin_bound", "vc_sample_size",
    "vc_margin_bound_from_margins", "rademacher_margin_bound", "adaboost_margin_bound", "margin_error",
)  # fmt: skip
_NUMBERS = ("n", "target", "d", "gamma", "delta", "M", "margin_error")
_ONLY_WITH_ASK = ("bound", "assume", "size", "error", "errors", "margins", "rounds", "votes", "labels")
# The option --labels belongs to the notation.
_OPTIONS = {"votes": "--vote", "labels": "--y"}
_EXAMPLES = """Numbers may be written as 1e8, 10^8, 1/2, 0.05 or 5%.

examples:
  marginsym bound --n 1e8 --d 1 --gamma 1/2 --delta 0.05
  marginsym bound --n 1e8 --d 1 --gamma 1/2 --delta 0.05 --M 500 --proof --standalone
  marginsym bound --target 1 --d 1 --gamma 1/2 --delta 0.05
  marginsym bound --ask sample_size --bound "sqrt(ln(40)/(2n))" --target 0.05
  marginsym bound --ask adaboost --vote "a: + + - -" --vote "b: + - - +" --y "+ + - +" --rounds 2"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("--n", help="the number of training points; for sample_size, its name (default: n)")
    parser.add_argument("--target", help="in place of --n: find the least n at which the bound is below this")
    parser.add_argument("--d", help="the VC dimension of the rules that vote")
    parser.add_argument("--gamma", help="the margin, in (0, 1]")
    parser.add_argument("--delta", help="the probability that the bound fails, in (0, 1)")
    parser.add_argument("--M", "--m", help="the vote length (default: the best)")
    parser.add_argument(
        "--margin-error", metavar="SHARE", help="the share of training margins that are at most gamma (default: 0)"
    )
    parser.add_argument("--proof", action="store_true", help="derive each term, in place of the comparison")
    one = parser.add_argument_group("one question, with its arguments")
    one.add_argument("--ask", type=question_name, choices=_QUESTIONS, metavar="QUESTION", help=", ".join(_QUESTIONS))
    one.add_argument("--bound", metavar="FORMULA", help="a formula in n, for sample_size")
    one.add_argument("--assume", action="append", metavar="FACT", help="such as '0 < delta < 1', for sample_size")
    one.add_argument("--size", help="the number of rules, for finite_class_bound")
    one.add_argument("--error", metavar="SHARE", help="the training error of a single rule (default: 0)")
    one.add_argument("--errors", type=_entries, metavar="LIST", help="of AdaBoost's rounds, such as '1/4, 0.3'")
    one.add_argument("--margins", type=_entries, metavar="LIST", help="the training margins")
    one.add_argument("--rounds", help="of AdaBoost")
    one.add_argument("--vote", dest="votes", action="append", metavar="RULE", help="a weak rule, such as 'h1: + + -'")
    one.add_argument("--y", dest="labels", metavar="LABELS", help="the labels of the sample, such as '+ - -'")
    one.add_argument(
        "--plot", metavar="FILE", type=str.strip, help="also save the figure of a run or a VC margin bound"
    )


def run(options: Namespace) -> int:
    given = {key: value for key in (*_NUMBERS, *_ONLY_WITH_ASK) if (value := getattr(options, key)) is not None}
    if options.ask is None:
        _vc_margin_bound(given, options)
    else:
        _one_question(given, options)
    return 0


def _option(key: str) -> str:
    return _OPTIONS.get(key) or option_for(key)


def _entries(text: str) -> list[str]:
    """With semicolons between them, the numbers may have decimal commas."""
    return re.split(r"\s*;\s*" if ";" in text else r"\s*,\s*" if "," in text else r"\s+", text.strip())


def _one_question(given: dict[str, Any], options: Namespace) -> None:
    """The options are the keys of one exercise."""
    from marginsym.grading.sheets.posing import pose
    from marginsym.render.derivation import explain

    if "votes" in given:
        given["votes"] = _named_rules(given["votes"])
    ask, question, arguments, _ = pose({"ask": options.ask, **given}, spelt=_option)
    derivation = explain(question, **arguments)
    if options.plot is not None and not hasattr(derivation.result, "plot"):
        raise InvalidInput(f"{ask} has no figure; --plot goes with adaboost and the VC margin bound")
    if options.format == "json":
        show_json({ask: _fields(derivation.result)})
    else:
        show(derivation, options)
    if options.plot is not None:
        save_plot(derivation.result.plot(), options.plot)


def _named_rules(texts: list[str]) -> dict[str, str]:
    """A rule without a name is h1, h2 and so on, by its place."""
    rules = {}
    for number, text in enumerate(texts, start=1):
        name, _, predictions = (part.strip() for part in text.rpartition(":"))
        if (name := name or f"h{number}") in rules:
            raise InvalidInput(f"--vote: two rules have the name {brief(name, 40)}")
        rules[name] = predictions
    return rules


def _fields(result: Any) -> Any:
    """For JSON: the terms of a bound with its total, the lists of a run, or a plain answer."""
    from marginsym.bounds.boosting.run import AdaBoostRun
    from marginsym.bounds.results import Bound

    if isinstance(result, AdaBoostRun):
        names = "chosen", "errors", "alphas", "weights", "margins", "training_error"
        return as_json({name: getattr(result, name) for name in names})
    if isinstance(result, Bound):
        chosen = {name: getattr(result, name) for name in ("gamma", "M") if hasattr(result, name)}
        return as_json({**chosen, **result.terms, "total": result.total, "conditions": result.conditions})
    return as_json(result)


def _vc_margin_bound(texts: dict[str, Any], options: Namespace) -> None:
    from marginsym.bounds.vc_margin import compare_bounds, vc_margin_bound, vc_sample_size
    from marginsym.render.derivation import explain

    for key in (*texts, *["plot"] * (options.plot is not None)):
        if key not in _NUMBERS:
            raise InvalidInput(f"{_option(key)} needs --ask, with one of {', '.join(_QUESTIONS)}")
    if ("n" in texts) == ("target" in texts):
        raise InvalidInput("give either --n or --target, or a question with --ask")
    if missing := [_option(key) for key in ("d", "gamma", "delta") if key not in texts]:
        raise InvalidInput(f"the VC margin bound needs {' and '.join(missing)}")
    given = {name: _number(name, text) for name, text in texts.items()}
    if "target" in given and ("M" in given or options.proof):
        raise InvalidInput("--target finds n and the best M, so it cannot go with --M or --proof")
    if options.format != "json":
        question = vc_sample_size if "target" in given else vc_margin_bound if options.proof else compare_bounds
        show(explain(question, **given), options)
    elif "target" in given:
        show_json({"vc_sample_size": str(vc_sample_size(**given))})
    else:
        show_json(_comparison_as_json(compare_bounds(**given)))


def _number(name: str, text: str) -> object:
    from marginsym.reading import read_number

    try:
        return read_number(text)
    except InvalidInput as error:
        raise InvalidInput(f"{option_for(name)}: {error}") from None


def _comparison_as_json(bounds: dict[str, Any]) -> dict[str, Any]:
    """Exact values in SymPy syntax: the terms of the VC margin bound, and each total under its function's name."""
    main = bounds["vc_margin_bound"]
    values = {**main.terms, "total": main.total, **{name: bound.total for name, bound in bounds.items()}}
    return {
        **{name: str(value) for name, value in {"M": main.M, "vc_dimension": main.vc_dimension, **values}.items()},
        "vacuous": main.vacuous,
        "decimals": {name: float(value) for name, value in values.items()},
    }
