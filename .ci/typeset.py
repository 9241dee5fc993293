"""Typeset the whole analysis of every model in the conformance cases, with pdflatex and with KaTeX.

    npm install --prefix build/katex --no-audit --no-fund katex@0.16.22
    python .ci/typeset.py CONFORMANCE_DIR [--only TEXT]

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
KATEX = BUILD / "katex" / "node_modules" / "katex"
SLACK_POINTS = 5
FORMULA = re.compile(r"\\.|\$\$(?P<display>.+?)\$\$|\$(?P<inline>(?:\\.|[^\\$])+)\$|(?P<stray>\$)", re.DOTALL)
PARSE = """
const katex = require(process.argv[1]);
for (const [name, formula, displayMode] of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
  try { katex.renderToString(formula, {displayMode, strict: "error"}); }
  catch (error) { console.log(`${name}: ${error.message.replaceAll("\\n", " ")}`); }
}
"""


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


def katex_faults(outcomes: list[Outcome]) -> tuple[int, list[str]]:
    """The number of formulas, and a line for each that does not parse."""
    found = [(o.name, match) for o in outcomes for match in FORMULA.finditer(o.markdown or "") if match.lastgroup]
    formulas = [(name, match[match.lastgroup], match.lastgroup == "display") for name, match in found]
    done = subprocess.run(
        ["node", "-e", PARSE, KATEX], input=json.dumps(formulas), stdout=subprocess.PIPE, encoding="utf-8", check=True
    )
    return len(formulas), done.stdout.splitlines()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="CONFORMANCE_DIR")
    parser.add_argument("--only", default="", metavar="TEXT", help="take the cases whose id contains this text")
    options = parser.parse_args()
    if not (shutil.which("pdflatex") and shutil.which("node") and KATEX.is_dir()):
        parser.error("this needs pdflatex, node and KaTeX; --help says how to install KaTeX")
    cases = [
        {**case, "id": f"{path.stem}-{case['id']}"}
        for path in sorted(options.folder.glob("*.toml"))
        for case in tomllib.loads(path.read_text("utf-8"))["case"]
        if "m" in case and options.only in f"{path.stem}-{case['id']}"
    ]
    if not cases:
        parser.error(f"found no models in {options.folder}")
    (BUILD / "typeset").mkdir(parents=True, exist_ok=True)
    with multiprocessing.Pool() as pool:
        outcomes = pool.map(partial(typeset, options.folder / "run.py"), cases, chunksize=1)
    count, unparsed = katex_faults(outcomes)
    faults = [f"{outcome.name}: {fault}" for outcome in outcomes for fault in outcome.faults] + unparsed
    derived = sum(outcome.markdown is not None for outcome in outcomes)
    print(*faults, f"{len(cases)} models, {derived} derivations, {count} formulas: {len(faults)} faults", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
