"""`marginsym bound`: the VC margin bound beside other bounds, or any one question about bounds."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from marginsym.cli.options import add_question_arguments, given_keys, option_for
from marginsym.cli.output import as_json, save_plot, show, show_json
from marginsym.errors import InvalidInput, brief
from marginsym.questions.arguments import OF_FUNCTIONS

_NUMBERS = ("n", "target", "d", "gamma", "delta", "M", "margin_error")
_ONLY_WITH_ASK = tuple(key for key in OF_FUNCTIONS if key not in (*_NUMBERS, "eta") and not key.endswith("cost"))
_EXAMPLES = """Numbers may be written as 1e8, 10^8, 1/2, 0.05 or 5%.

examples:
  marginsym bound --n 1e8 --d 1 --gamma 1/2 --delta 0.05
  marginsym bound --n 1e8 --d 1 --gamma 1/2 --delta 0.05 --M 500 --proof --standalone
  marginsym bound --target 1 --d 1 --gamma 1/2 --delta 0.05
  marginsym bound --ask sample_size --bound "sqrt(ln(40)/(2n))" --target 0.05
  marginsym bound --ask adaboost --vote "a: + + - -" --vote "b: + - - +" --y "+ + - +" --rounds 2"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add_question_arguments(parser, _NUMBERS)
    parser.add_argument("--proof", action="store_true", help="derive each term, in place of the comparison")
    one = parser.add_argument_group("one question, with its arguments")
    one.add_argument("--ask", metavar="QUESTION", help="such as sample_size; 'marginsym questions' lists them")
    add_question_arguments(one, _ONLY_WITH_ASK)
    one.add_argument(
        "--plot", metavar="FILE", type=str.strip, help="also save the figure of a run or a VC margin bound"
    )


def run(options: Namespace) -> int:
    given = given_keys(options, [*_NUMBERS, *_ONLY_WITH_ASK])
    if options.ask is None:
        _vc_margin_bound(given, options)
    else:
        _one_question(given, options)
    return 0


def _one_question(given: dict[str, Any], options: Namespace) -> None:
    """The options are the keys of one exercise."""
    from marginsym.grading.sheets.posing import pose
    from marginsym.render.derivation import explain

    if "votes" in given:
        given["votes"] = _named_rules(given["votes"])
    ask, question, arguments, _ = pose({"ask": options.ask, **given}, spelt=option_for)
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
            raise InvalidInput(f"{option_for(key)} needs --ask, with a question such as sample_size or adaboost")
    if ("n" in texts) == ("target" in texts):
        raise InvalidInput("give either --n or --target, or a question with --ask")
    if missing := [option_for(key) for key in ("d", "gamma", "delta") if key not in texts]:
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
