import ast
import json
import random
import runpy
import shutil
import string
from functools import cache
from pathlib import Path

import pytest
from sympy import Symbol

import marginsym
from marginsym.theorems.question import THEOREMS

ROOT = Path(__file__).parents[2]
SCRIPTS = sorted((ROOT / "derivations").glob("*.py"))
BUILDER = runpy.run_path(str(ROOT / "derivations" / "notes" / "build.py"))
TYPESET = runpy.run_path(str(ROOT / ".ci" / "typeset.py"))

needs_tex = pytest.mark.skipif(shutil.which("pdflatex") is None, reason="pdflatex is missing")
needs_typesetters = pytest.mark.skipif(not TYPESET["has_typesetters"](), reason="KaTeX or MathJax is missing")
each_script = pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)


@cache
def printed(script):
    return BUILDER["run"](script)[0]


def document(body):
    return rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{body}\end{{document}}"


@each_script
def test_a_script_has_a_title_and_prints_a_fragment_through_the_public_interface(script):
    tree = ast.parse(script.read_text("utf-8"))
    assert len(ast.get_docstring(tree).splitlines()) == 1
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("marginsym"):
            assert node.module == "marginsym"
            assert {alias.name for alias in node.names} <= set(marginsym.__all__)
    assert "$" in printed(script)
    assert r"\documentclass" not in printed(script)


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("quadratic", r"2\sqrt{t}"),
        ("quartic", "(4t)^{1/4}"),
        ("cubic", "(2t)^{1/3}"),
        ("threshold_rule", r"\frac{1}{25}"),
        ("remote_margins", r"2t^{1/3}/\pi"),
        ("conditional_risk", "0.73 - 0.27 = 0.46"),
    ],
)
def test_a_script_reaches_the_result_found_on_paper(name, result):
    assert result in printed(ROOT / "derivations" / f"{name}.py")


@needs_tex
def test_the_fragments_need_only_amsmath_and_amssymb(tmp_path):
    source = tmp_path / "all.tex"
    source.write_text(document("\n\n".join(map(printed, SCRIPTS))), "utf-8")
    assert "Output written on all.pdf" in BUILDER["pdflatex"](source)


def test_the_course_has_every_theorem_in_four_chapters_and_no_formula_displayed_by_hand():
    outline = (ROOT / "derivations" / "notes" / "outline.tex").read_text("utf-8")
    assert outline.count(r"\section{") == 4 and r"\[" not in outline
    assert all(outline.count(rf"\theoremof{{{name}}}") == 1 for name in THEOREMS)
    assert all(rf"\derivation{{{script.stem}}}" in outline for script in SCRIPTS)


def test_the_outline_names_only_scripts_that_exist():
    outline = (ROOT / "derivations" / "notes" / "outline.tex").read_text("utf-8")
    placed = [
        line.split("{")[1].split("}")[0] for line in outline.splitlines() if line.startswith((r"\deriv", r"\fig"))
    ]
    assert placed
    assert set(placed) <= {script.stem for script in SCRIPTS}


@needs_tex
def test_the_builder_draws_figures_and_keeps_a_script_that_is_not_placed(tmp_path):
    pytest.importorskip("matplotlib")
    stray = tmp_path / "stray.py"
    stray.write_text('"""50% of a & b"""\nprint("$1 + 1 = 2$")\n')
    outline = (ROOT / "derivations" / "notes" / "outline.tex").read_text("utf-8").split(r"\maketitle")[0]
    outline += "\\tableofcontents\n\\derivation{cubic}\n\\figureof{cubic}{A crossing.}\n\\end{document}"
    notes = BUILDER["build"]([ROOT / "derivations" / "cubic.py", stray], outline, tmp_path / "out")
    contents = notes.with_suffix(".toc").read_text()
    assert contents.index("A cubic crossing") < contents.index("Further examples") < contents.index(r"50\% of a \& b")
    assert "cubic-figure.pdf" in notes.with_suffix(".log").read_text("latin-1")


def test_without_tex_the_builder_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match="texlive-latex-recommended"):
        BUILDER["require_tex"]()


def test_the_notebook_is_stored_without_outputs():
    cells = json.loads((ROOT / "derivations" / "tour.ipynb").read_text("utf-8"))["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert code
    assert all(not cell["outputs"] and cell["execution_count"] is None for cell in code)


@needs_tex
@pytest.mark.parametrize(
    ("body", "fault"),
    [(r"\noindent\rule{349pt}{1pt}", None), (r"\noindent\rule{351pt}{1pt}", "Overfull"), ("$x^2^3$", "Double super")],
)
def test_the_typesetting_check_sees_wide_lines_and_errors(tmp_path, body, fault):
    source = tmp_path / "case.tex"
    source.write_text(document(body))
    assert [fault in found for found in TYPESET["tex_faults"](source)] == [True] * bool(fault)


def browser_faults(markdown):
    return TYPESET["browser_faults"]([TYPESET["Outcome"]("case", [], markdown)])


@needs_typesetters
def test_the_typesetting_check_parses_each_formula_in_each_typesetter():
    count, faults = browser_faults("It costs \\$5, $x^2$ or $\\text{\\textless{}3}$.\n\n$$\n\\nonsense\n$$")
    assert count == 3
    assert [fault.split(": ")[1] for fault in faults if "textless" in fault] == ["MathJax", "MathJax with textmacros"]
    assert sum("nonsense" in fault for fault in faults) == 3


@needs_typesetters
def test_any_label_typesets_in_a_browser():
    rng = random.Random(0)
    signs = string.punctuation + " aé1ßЖ中€≤α—“"
    labels = {*signs, *("".join(rng.choices(signs, k=5)) for _ in range(200)), r"\begin{x}", r"\(x\)", "$5-$10"}
    pages = []
    for label in labels:
        model = marginsym.Model.from_table({label: (0.5, 0.9), "other": (0.5, 0.2)})
        named = marginsym.explain(marginsym.conditional_risk, Symbol(label), 1)
        pages += [marginsym.explain(model.bayes_region).markdown(), model._repr_latex_(), named.markdown()]
    count, faults = browser_faults("\n\n".join(pages))
    assert count > len(pages) and faults == []
