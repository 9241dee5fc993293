"""`marginsym bound`: the terms of the VC margin bound beside other bounds, or the sample that it needs."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from marginsym.cli.output import option_for, show, show_json
from marginsym.errors import InvalidInput

_NUMBERS = ("n", "target", "d", "gamma", "delta", "M", "margin_error")
_EXAMPLES = """Numbers may be written as 1e8, 10^8, 1/2, 0.05 or 5%.

examples:
  marginsym bound --n 1e8 --d 1 --gamma 1/2 --delta 0.05
  marginsym bound --n 1e8 --d 1 --gamma 1/2 --delta 0.05 --M 500 --proof --standalone
  marginsym bound --target 1 --d 1 --gamma 1/2 --delta 0.05"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    size = parser.add_mutually_exclusive_group(required=True)
    size.add_argument("--n", help="the number of training points")
    size.add_argument("--target", help="in place of --n: find the least n at which the bound is below this")
    parser.add_argument("--d", required=True, help="the VC dimension of the rules that vote")
    parser.add_argument("--gamma", required=True, help="the margin, in (0, 1]")
    parser.add_argument("--delta", required=True, help="the probability that the bound fails, in (0, 1)")
    parser.add_argument("--M", "--m", help="the vote length (default: the best)")
    parser.add_argument(
        "--margin-error", metavar="SHARE", help="the share of training margins that are at most gamma (default: 0)"
    )
    parser.add_argument("--proof", action="store_true", help="derive each term, in place of the comparison")


def run(options: Namespace) -> int:
    from marginsym.bounds.vc_margin import compare_bounds, vc_margin_bound, vc_sample_size
    from marginsym.render.derivation import explain

    given = {name: _number(name, text) for name in _NUMBERS if (text := getattr(options, name)) is not None}
    if "target" in given and ("M" in given or options.proof):
        raise InvalidInput("--target finds n and the best M, so it cannot go with --M or --proof")
    if options.format != "json":
        question = vc_sample_size if "target" in given else vc_margin_bound if options.proof else compare_bounds
        show(explain(question, **given), options)
    elif "target" in given:
        show_json({"vc_sample_size": str(vc_sample_size(**given))})
    else:
        show_json(_as_json(compare_bounds(**given)))
    return 0


def _number(name: str, text: str) -> object:
    from marginsym.reading import read_number

    try:
        return read_number(text)
    except InvalidInput as error:
        raise InvalidInput(f"{option_for(name)}: {error}") from None


def _as_json(bounds: dict[str, Any]) -> dict[str, Any]:
    """Exact values in SymPy syntax: the terms of the VC margin bound, and each total under its function's name."""
    main = bounds["vc_margin_bound"]
    values = {**main.terms, "total": main.total, **{name: bound.total for name, bound in bounds.items()}}
    return {
        **{name: str(value) for name, value in {"M": main.M, "vc_dimension": main.vc_dimension, **values}.items()},
        "vacuous": main.vacuous,
        "decimals": {name: float(value) for name, value in values.items()},
    }
