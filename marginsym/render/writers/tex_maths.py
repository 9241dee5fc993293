"""Boxes spelt in LaTeX that needs only amsmath and amssymb, and that KaTeX and MathJax read too."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from marginsym.render.alphabet import sign_latex
from marginsym.render.tree import widths
from marginsym.render.tree.boxes import (
    Binomial,
    Brace,
    Element,
    Elements,
    Fenced,
    Fraction,
    Glyph,
    Lines,
    Matrix,
    Radical,
    Scripted,
    is_tall,
    kind,
)
from marginsym.render.tree.breaking import Breaker
from marginsym.render.tree.fractions import slashed
from marginsym.render.writers.escapes import browser_words, latex_words
from marginsym.render.writers.typed import typed_as_tex

_BUILT_IN = {"sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "arcsin", "arccos", "arctan"}
_BUILT_IN |= {"exp", "ln", "log", "min", "max", "sup", "inf", "lim", "liminf", "limsup", "det", "dim", "arg", "Pr"}
_GAPS = {1: "\\ ", 2: r"\quad", 4: r"\qquad"}
_SPACED = {"plus", "times", "relation", "gap"}
IN_PRINT = Breaker(widths.width)


@dataclass(frozen=True)
class TexWriter:
    # Sets upright text within maths.
    words: Callable[[str], str]

    def inline(self, row: Elements) -> str:
        return f"${self.row(slashed(row))}$"

    def fitted(self, row: Elements, room: float) -> str:
        """The row, broken into lines of at most so many points."""
        return self.row(IN_PRINT.fitted(row, room))

    def row(self, row: Elements, tight: bool = False) -> str:
        """`tight` leaves out the spaces around signs, as suits a script."""
        parts: list[str] = []
        for index, box in enumerate(row):
            spelt = self._box(box)
            if index:
                parts.append(_between(row[index - 1], box, parts[-1], spelt, tight))
            parts.append(spelt)
        return "".join(parts)

    def _box(self, box: Element) -> str:
        match box:
            case Glyph():
                return self._glyph(box)
            case Fraction(top, bottom, small):
                return f"\\{'tfrac' if small else 'frac'}{{{self.row(top)}}}{{{self.row(bottom)}}}"
            case Binomial(top, bottom):
                return f"\\binom{{{self.row(top)}}}{{{self.row(bottom)}}}"
            case Scripted(base, below, above):
                return self._box(base) + self._script("_", below) + self._script("^", above)
            case Radical(body):
                return f"\\sqrt{{{self.row(body)}}}"
            case Fenced():
                return self._fenced(box)
            case Brace(rows):
                cells = [f"{self._cell(formula)} & {self._cell(condition)}".rstrip(" &") for formula, condition in rows]
                return self.environment("cases", cells, any(is_tall(left + right) for left, right in rows))
            case Matrix():
                return self.environment("pmatrix", [" & ".join(map(self.row, entries)) for entries in box.rows])
            case Lines():
                return self.environment("aligned", self.lines(box))

    def environment(self, name: str, rows: list[str], roomy: bool = False) -> str:
        # After \\ or \begin{aligned}, a square bracket would be read as an option.
        guarded = ["{}" + row if row.startswith(("[", "*")) else row for row in rows]
        body = (" \\\\[2ex]\n" if roomy else " \\\\\n").join(guarded)
        return f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}"

    def lines(self, lines: Lines) -> list[str]:
        return [f"{self.row(head)} &{self.row(tail)}".lstrip() for head, tail in lines.rows]

    def _cell(self, row: Elements) -> str:
        shrinks = is_tall(row) and not isinstance(row[0], Brace)
        # With nothing before it, the sign that starts a continued line would be set as a unary one.
        continued = len(row) > 1 and kind(row[0]) == "gap"
        return ("\\displaystyle " if shrinks else "") + ("{}" if continued else "") + self.row(row)

    def _script(self, mark: str, row: Elements) -> str:
        spelt = self.row(slashed(row), tight=True)
        return spelt and (mark + spelt if len(spelt) == 1 and spelt != "'" else f"{mark}{{{spelt}}}")

    def _fenced(self, box: Fenced) -> str:
        left, right = self._sign(box.left), self._sign(box.right)
        body = self.row(box.body)
        # A bare bar is an ordinary sign to TeX, so a minus or an operator next to it would be spaced wrongly.
        if box.left == "‖" or (box.left == "|" and (is_tall(box.body) or body.startswith(("-", "\\")))):
            left, right = (r"\lVert", r"\rVert") if box.left == "‖" else (r"\lvert", r"\rvert")
        if is_tall(box.body):
            left, right = r"\left" + left, r"\right" + right
        return left + (" " if left[-1].isalpha() else "") + body + right

    def _sign(self, text: str) -> str:
        return sign_latex(text) or self.words(text)

    def _glyph(self, glyph: Glyph) -> str:
        text = glyph.text
        match glyph.kind:
            case "number":
                return text
            case "typed":
                return typed_as_tex(text, self._sign)
            case "gap":
                return _GAPS[len(text)]
            case "open" | "close":
                size = r"\bigg" if glyph.tall else r"\big"
                return size + ("l" if glyph.kind == "open" else "r") + self._sign(text)
            case "function" if text in _BUILT_IN:
                return "\\" + text
            case "function" if len(text) > 1 and re.fullmatch("[A-Za-z0-9 ]+", text):
                return "\\operatorname{" + text.replace(" ", "\\,") + "}"
            case "name" if text.isascii() and text.isalnum():
                return f"\\mathit{{{text}}}"
        is_text = glyph.kind in ("words", "name") or (glyph.kind == "function" and len(text) > 1)
        return self.words(text) if is_text else self._sign(text)


def _between(before: Element, box: Element, last: str, spelt: str, tight: bool) -> str:
    """Thin spaces where print needs them, and spaces that make the source easy to edit."""
    first, second = kind(before), kind(box)
    operand = second in ("letter", "number", "name")
    closed = isinstance(before, Radical) or (isinstance(before, Fenced) and before.left == "|")
    if second == "differential" and isinstance(before, Fenced) and is_tall(before.body):
        return " "
    if second == "differential" or (closed and operand):
        return r"\,"
    if "name" in (first, second) and operand and first in ("letter", "number", "name"):
        return r"\,"
    if spelt.startswith("'") and ((isinstance(before, Scripted) and before.above) or last.endswith("'")):
        return "{}"
    if first == "comma" and second != "gap" and not tight and is_tall((box,)):
        return "\\ "
    spaced = first in _SPACED or second in _SPACED or first in ("comma", "large")
    runs_on = spelt[:1].isalnum() and re.search(r"(\\[A-Za-z]+|[\^_].)$", last[-20:])
    return " " if runs_on or (spaced and not tight and second != "comma") else ""


LATEX, BROWSER = TexWriter(latex_words), TexWriter(browser_words)
