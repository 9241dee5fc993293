"""Audit the whole analysis of every model in some conformance files, and the derivation of each question in them.

    python .ci/audit.py CASES.toml [CASES.toml ...] [--only TEXT] [--jobs N]

It finds false equations, names without a definition and assumptions that are not stated, as tests/audit describes.
"""

import argparse
import ast
import multiprocessing
import runpy
import sys
import tomllib
from functools import partial
from pathlib import Path
from typing import Any

import marginsym

TESTS = Path(__file__).resolve().parents[1] / "tests"


def questions_in(case: dict[str, Any]) -> list[tuple[str, str]]:
    """The source of each question that a check asks of the model, and that of its arguments."""
    nodes = (node for check in case["checks"] for node in ast.walk(ast.parse(check["ask"])))
    calls = [node for node in nodes if isinstance(node, ast.Call) and not node.keywords]
    asked = [(ast.unparse(call.func), ast.unparse(ast.List(call.args))) for call in calls]
    return list(
        dict.fromkeys([("m", "[]"), *(own for own in asked if own[0].startswith("m.") and own[0].count(".") == 1)])
    )


def audited(runner: Path, case: dict[str, Any]) -> tuple[list[str], int, int]:
    """The faults, and the numbers of derivations and of equations that were checked."""
    sys.path[0] = str(TESTS)
    from audit import faults_of

    harness = runpy.run_path(str(runner))
    names, faults, derivations, checked = harness["namespace"](marginsym), [], [], 0
    for question, given in questions_in(case):
        try:
            names["m"] = names.get("m") or harness["evaluate"](case["m"], names)
            asked, arguments = (harness["evaluate"](source, names) for source in (question, given))
            if asked is names["m"] or hasattr(asked, "worked"):
                derivations.append((question, marginsym.explain(asked, *arguments), arguments))
        except marginsym.InternalError as error:
            faults.append(f"{case['id']}, {question}: {error}")
        # run.py judges whether a refusal or a TypeError is right, and a call in a comprehension lacks its arguments.
        except (marginsym.InvalidInput, marginsym.Unsupported, TypeError, NameError):
            continue
    for question, derivation, arguments in derivations:
        found, count = faults_of(derivation, names["m"], *arguments)
        faults, checked = faults + [f"{case['id']}, {question}: {fault}" for fault in found], checked + count
    print(*faults, sep="\n", end="\n" * bool(faults), flush=True)
    return faults, len(derivations), checked


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+", metavar="CASES.toml", help="run.py must lie beside the first")
    parser.add_argument("--only", default="", metavar="TEXT", help="take the cases whose id contains this text")
    parser.add_argument("--jobs", type=int, metavar="N", help="the number of processes (default: one for each core)")
    options = parser.parse_args()
    cases = [
        {**case, "id": f"{path.stem}-{case['id']}"}
        for path in options.files
        for case in tomllib.loads(path.read_text("utf-8"))["case"]
        if case.get("m", "").startswith("Model") and options.only in f"{path.stem}-{case['id']}"
    ]
    with multiprocessing.Pool(options.jobs) as pool:
        outcomes = pool.map(partial(audited, options.files[0].with_name("run.py")), cases, chunksize=1)
    faults, derivations, equations = (
        sum(column) for column in zip(*((len(f), d, e) for f, d, e in outcomes), strict=True)
    )
    print(f"{len(cases)} models, {derivations} derivations, {equations} equations checked: {faults} faults")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
