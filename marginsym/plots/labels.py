"""Formulas as labels that matplotlib can set."""

from __future__ import annotations

import re

from matplotlib.mathtext import MathTextParser
from sympy import Expr

from marginsym.render.document.glossary import defining_clauses
from marginsym.render.formulas.values import ValuePrinter
from marginsym.render.notation import chosen
from marginsym.render.writers.tex_maths import LATEX
from marginsym.render.writers.text_maths import line
from marginsym.steps import maths

_LONGEST_LABEL = 30


def formula(template: str, otherwise: str | None = None, /, **values: object) -> str:
    """Maths in the reader's notation. What is long, or needs a definition or real TeX, gives way to `otherwise`."""
    given = maths(template, **values)
    printer = ValuePrinter(chosen(), given)
    row = printer.row(given)
    # Matplotlib's typesetter lacks the short name of one sign, and TeX's thin space before a function.
    typeset = re.sub(r"(?<=\w)(?=\\(ln|log|exp)\b)", r"\\,", LATEX.inline(row).replace(r"\le ", r"\leq "))
    text = line(row)
    if otherwise is not None and (len(text) > _LONGEST_LABEL or list(defining_clauses(printer))):
        return otherwise
    try:
        MathTextParser("path").parse(typeset)
    except ValueError:
        return text.replace("$", r"\$") if otherwise is None else otherwise
    return typeset


def threshold_label(threshold: Expr) -> str:
    return formula("η = {c}", "threshold", c=threshold)


def region_label() -> str:
    return f"Bayes rule predicts {formula('⊕')}"
