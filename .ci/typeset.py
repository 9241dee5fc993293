"""Typeset the whole analysis of every model in some conformance files, with pdflatex, KaTeX and MathJax.

    npm install --prefix build/typesetters --no-audit --no-fund katex@0.16.22 mathjax-full@3.2.2
    python .ci/typeset.py CASES.toml [CASES.toml ...] [--only TEXT]

The documents and their logs stay in build/typeset.
"""

import argparse
import json
import multiprocessing
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import marginsym

BUILD = Path(__file__).resolve().parents[1] / "build"
NODE_MODULES = BUILD / "typesetters" / "node_modules"
PARSER = Path(__file__).with_name("parse-formulas.js")
SLACK_POINTS = 5
FORMULA = re.compile(r"\\.|\$\$(?P<display>.+?)\$\$|\$(?P<inline>(?:\\.|[^\\$])+)\$|(?P<stray>\$)", re.DOTALL)


class Outcome(NamedTuple):
    name: str
    faults: list[str]
    # None if there is no derivation.
    markdown: str | None = None


def explained(source: str) -> str:
    """A few cases hold a bound in place of a model, and explain takes its function and arguments."""
    return f"explain({source})" if source.startswith("Model") else "explain(" + source.replace("(", ", ", 1)


def typeset(runner: Path, case: dict[str, Any]) -> Outcome:
    name, harness = case["id"], runpy.run_path(str(runner))
    try:
        derivation = harness["evaluate"](explained(case["m"]), harness["namespace"](marginsym))
        document, markdown = derivation.latex(standalone=True), derivation.markdown()
    except (marginsym.InvalidInput, marginsym.Unsupported) as error:
        allowed = {check.get("raises", "Unsupported" if check.get("may_refuse") else None) for check in case["checks"]}
        kinds = {kind.__name__ for kind in type(error).__mro__}
        return Outcome(name, [] if allowed & kinds else [f"no derivation: {error}"])
    source = BUILD / "typeset" / f"{name}.tex"
    source.write_text(document, "utf-8")
    return Outcome(name, tex_faults(source), markdown)


def tex_faults(source: Path) -> list[str]:
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", source.name]
    done = subprocess.run(command, cwd=source.parent, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        return ["pdflatex failed: " + " ".join(re.findall(r"^(?:!|l\.\d+) .*", done.stdout, re.MULTILINE))]
    overfull = re.finditer(r"Overfull \\hbox \(([\d.]+)pt.*", done.stdout)
    return [line[0] for line in overfull if float(line[1]) > SLACK_POINTS]


def has_typesetters() -> bool:
    return bool(shutil.which("node")) and all((NODE_MODULES / name).is_dir() for name in ("katex", "mathjax-full"))


def browser_faults(outcomes: list[Outcome]) -> tuple[int, list[str]]:
    """The number of formulas, and a line for each that KaTeX or MathJax does not read."""
    found = [(o.name, match) for o in outcomes for match in FORMULA.finditer(o.markdown or "") if match.lastgroup]
    formulas = [(name, match[match.lastgroup], match.lastgroup == "display") for name, match in found]
    done = subprocess.run(
        ["node", PARSER, NODE_MODULES], input=json.dumps(formulas), stdout=subprocess.PIPE, encoding="utf-8", check=True
    )
    return len(formulas), done.stdout.splitlines()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+", metavar="CASES.toml", help="run.py must lie beside the first")
    parser.add_argument("--only", default="", metavar="TEXT", help="take the cases whose id contains this text")
    options = parser.parse_args()
    if not (shutil.which("pdflatex") and has_typesetters()):
        parser.error("this needs pdflatex, node, KaTeX and MathJax; --help says how to install the last two")
    cases = [
        {**case, "id": f"{path.stem}-{case['id']}"}
        for path in options.files
        for case in tomllib.loads(path.read_text("utf-8"))["case"]
        if "m" in case and options.only in f"{path.stem}-{case['id']}"
    ]
    if not cases:
        parser.error("found no models in these files")
    (BUILD / "typeset").mkdir(parents=True, exist_ok=True)
    with multiprocessing.Pool() as pool:
        outcomes = pool.map(partial(typeset, options.files[0].with_name("run.py")), cases, chunksize=1)
    count, unparsed = browser_faults(outcomes)
    faults = [f"{outcome.name}: {fault}" for outcome in outcomes for fault in outcome.faults] + unparsed
    derived = sum(outcome.markdown is not None for outcome in outcomes)
    print(*faults, f"{len(cases)} models, {derived} derivations, {count} formulas: {len(faults)} faults", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
