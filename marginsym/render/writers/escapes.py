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


def katex_text(text: str) -> str:
    """Text as it may stand in KaTeX's \\text, which takes any letter."""
    return "".join(_TEXT.get(letter, letter) for letter in one_line(text))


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
    return re.sub(r"[\\`*_\[\]<>|$&#~]", lambda found: "\\" + found[0], one_line(text))
