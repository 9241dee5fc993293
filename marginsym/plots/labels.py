"""Formulas as labels that matplotlib can set."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from matplotlib.mathtext import MathTextParser
from sympy import Expr, Symbol

from marginsym.render.document.glossary import defining_clauses
from marginsym.render.formulas.values import ValuePrinter
from marginsym.render.notation import chosen
from marginsym.render.writers.tex_maths import LATEX
from marginsym.render.writers.text_maths import line
from marginsym.steps import maths

# In characters. A longer formula would push the legend out of the picture.
_LONGEST_LABEL = 30
# Each label is lettered as if it held all the letters of the picture, so that they agree.
_SHARED = maths("η M t")
_features: ContextVar[Sequence[Symbol]] = ContextVar("marginsym pictured features", default=())


@contextmanager
def lettered_for(features: Sequence[Symbol]) -> Iterator[None]:
    """Within this, our letters give way to those of the features."""
    token = _features.set(features)
    try:
        yield
    finally:
        _features.reset(token)


def formula(template: str, otherwise: str | None = None, /, **values: object) -> str:
    """Maths in the reader's notation. What is long, or needs a definition or real TeX, gives way to `otherwise`."""
    given = maths(template, **values)
    printer = ValuePrinter(chosen(), (given, _SHARED, _features.get()))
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
