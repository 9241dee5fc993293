"""The escapes that keep a user's text from being read as markup."""

from __future__ import annotations

import re
import unicodedata

from marginsym.render.alphabet import commands, one_line, sign_latex

_TEXT_ACCENTS = commands(
    "\u0300` \u0301' \u0302^ \u0303~ \u0304= \u0306u \u0307. \u0308\" \u030ar \u030bH \u030cv \u0327c"
)
_TEXT_COMMANDS = commands(
    "\\textbackslash ~textasciitilde ^textasciicircum <textless >textgreater |textbar $textdollar"
)
_TEXT = {sign: command + "{}" for sign, command in _TEXT_COMMANDS.items()} | {sign: "\\" + sign for sign in "&%#_{}"}
_TEXT |= {"[": "{[}", "]": "{]}", "`": "{`}", "*": "{*}"}
_PDFLATEX_TEXT = {
    sign: command + "{}" for sign, command in commands("ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi §S £pounds").items()
}
_PDFLATEX_TEXT |= {"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", '"': "''", "$": r"\$", "€": "EUR"}

# The braces keep a sign from being spaced as an operator, and a dollar from meeting the one that ends the formula.
_BROWSER_SIGNS = {
    sign: f"{{{command}}}"
    for sign, command in (
        commands("\\backslash ~sim ^hat{} `grave{} <lt >gt |vert *ast [lbrack ]rbrack $$ && %% ## __ {{ }}")
    ).items()
}
# KaTeX would join two hyphens into a dash, and two apostrophes into a quotation mark.
_BROWSER_PIECES = re.compile(f"([{re.escape(''.join(_BROWSER_SIGNS))}])|(?<=-)(?=-)|(?<=')(?=')")


def browser_words(text: str) -> str:
    """Words within maths, for KaTeX and MathJax. They share no escapes inside \\text, so signs stand outside it."""
    pieces = filter(None, _BROWSER_PIECES.split(one_line(text)))
    spelt = [_BROWSER_SIGNS.get(piece) or f"\\text{{{piece}}}" for piece in pieces]
    return spelt[0] if len(spelt) == 1 else "{" + "".join(spelt) + "}"


def latex_words(text: str) -> str:
    """Words within maths, for pdflatex."""
    return f"\\text{{{latex_text(text)}}}"


def latex_text(text: str) -> str:
    """Text that pdflatex sets with no package. A letter that its fonts lack shows as its code point."""
    return "{}".join("".join(map(_pdflatex_letter, part)) for part in re.split("(?<=-)(?=-)", one_line(text)))


def _pdflatex_letter(letter: str) -> str:
    if letter in _PDFLATEX_TEXT or letter.isascii():
        return _PDFLATEX_TEXT.get(letter) or _TEXT.get(letter, letter)
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and accents and all(accent in _TEXT_ACCENTS for accent in accents):
        for accent in accents:
            base = f"{_TEXT_ACCENTS[accent]}{{{base}}}"
        return base
    sign = sign_latex(letter)
    return f"\\ensuremath{{{sign}}}" if sign else f"{{[}}U+{ord(letter):04X}{{]}}"


def markdown_text(text: str) -> str:
    """Text in which Markdown finds no emphasis, link, tag, table cell or formula."""
    # MathJax reads the page after Markdown has removed the escapes, so what could open a formula is set as one.
    pieces = re.split(r"([$\\]+)", one_line(text))
    return "".join(
        f"${browser_words(piece)}$" if index % 2 else re.sub(r"[`*_\[\]<>|&#~]", r"\\\g<0>", piece)
        for index, piece in enumerate(pieces)
    )
