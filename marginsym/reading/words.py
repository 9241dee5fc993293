"""What a run of letters means: a symbol, a function, a keyword, or several of them written together."""

from __future__ import annotations

import re
from collections.abc import Collection
from difflib import get_close_matches

from marginsym.errors import brief
from marginsym.reading.functions import FUNCTIONS, LETTER_FUNCTIONS, SYNONYMS
from marginsym.reading.trees import Unreadable
from marginsym.reading.vocabulary import (
    CONDITION_CALLS,
    GREEK_NAMES,
    OTHER_CALLS,
    PROPERTIES,
    SET_CALLS,
    WORDS,
    name_key,
    plain_name,
)

# A terminal, its value, and how many characters it takes.
Piece = tuple[str, str, int]

_CALLS = CONDITION_CALLS | SET_CALLS | OTHER_CALLS
# Without a bracket after them, these are products or symbols.
_NEED_BRACKET = _CALLS | {"ei", "si", "ci", "mod", "pow", "root", "frac"}
_BRACKET = re.compile(r"\s*(\{?\s*\\(left|[bB]igg?l?)\s*|\\[!,]\s*)?(\(|\[|\\?\{)")
_SCRIPT_THEN_BRACKET = re.compile(r"((\s*[_^]\s*(\{[^{}]*\}|\([^()]*\)|[-−]?\d+))|[₋₀₁⁻¹²³])*" + _BRACKET.pattern)
_SUBSCRIPT = re.compile(r"_\{\s*(?:\\(?:text|mathrm)\{(\w+)\}|(\\?\w+))\s*\}|_(\d+|\\?[A-Za-z]+|[^\W_])|([₀-₉]+)|(\d+)")
_WHOLE = re.compile(r"[A-Za-z](?:\w*[^\W_])?(\.[A-Za-z]+|\[\d+\])?", re.ASCII)
_LETTERS = re.compile(r"\\?[A-Za-z]+|.")
_LONGEST_WORD = 40


class Words:
    """Reads words, given the keys of the known symbols. With `naming`, any long word may be a new symbol."""

    def __init__(self, text: str, known: Collection[str], naming: bool, laws: Collection[str]) -> None:
        self.text, self.known, self.naming, self.laws = text, known, naming, laws

    def at(self, start: int, one_letter: bool) -> list[Piece]:
        """The tokens of the word that starts here."""
        whole = _WHOLE.match(self.text, start)
        if whole and not one_letter and not whole[0].isalpha():
            if found := self._meaning(whole[0], whole.end()):
                return [(*found, len(whole[0]))]
            if whole[0].endswith("]") and not self._meaning(whole[0].partition("[")[0], whole.end(), functions=True):
                raise Unreadable(start, f"{brief(whole[0], 30)} is not a coordinate of a known vector")
        word = _LETTERS.match(self.text, start)[0]  # type: ignore[index]
        if one_letter and not word.startswith("\\"):
            return [("NAME", plain_name(word[0]), 1)]
        *before, final = self._split(word, start)
        script = _SUBSCRIPT.match(self.text, start + len(word))
        if script and final[0] == "NAME" and final[1].isalpha() and not (script[5] and word.startswith("\\")):
            name = final[1] + ("" if script[5] else "_") + plain_name(script[script.lastindex or 0])
            if script[5] and not self.naming and name_key(name) not in self.known and self._is_value(final[1]):
                raise Unreadable(script.start(), f"write {final[1]}^{script[5]} for a power, or {name_key(name)}")
            final = ("NAME", name, final[2] + len(script[0]))
        return [*before, final]

    def _is_value(self, name: str) -> bool:
        return name_key(name) in self.known or name in ("e", "pi")

    def _meaning(self, word: str, end: int, functions: bool = False) -> tuple[str, str] | None:
        """The token of a word that we know, which ends at `end`. With `functions`, only if it is a function."""
        name = plain_name(word)
        lower, bracket = name.lower(), _BRACKET.match(self.text, end)
        if not functions and name_key(name) in self.known and not (bracket and len(name) > 1 and lower in self.laws):
            return "NAME", name
        if bracket and lower in self.laws and lower not in FUNCTIONS and (len(name) > 2 or name[0].isupper()):
            return "FUNCTION", lower
        if name in LETTER_FUNCTIONS:
            is_symbol = name in ("gamma", "beta") and word != name
            if not is_symbol and (name == "Phi" or _SCRIPT_THEN_BRACKET.match(self.text, end)):
                return "FUNCTION", LETTER_FUNCTIONS[name]
        elif name not in GREEK_NAMES and (lower in FUNCTIONS or lower in SYNONYMS or lower in _CALLS):
            is_keyword = lower in WORDS and not (name.istitle() and self.text.startswith("(", end))
            is_product = len(name) == 2 and name.islower() and lower != "ln"
            if not is_keyword and not is_product and (bracket or lower not in _NEED_BRACKET):
                return "FUNCTION", SYNONYMS.get(lower, lower)
        if functions:
            return None
        if lower in PROPERTIES:
            return "PROPERTY", lower
        return WORDS.get(lower) or (("NAME", name) if name in GREEK_NAMES else None)

    def _split(self, word: str, start: int) -> list[Piece]:
        """A word that we know, or else a product such as `ax` or `xsinx` with at most one new letter in it."""
        end = start + len(word)
        if found := self._meaning(word, end):
            return [(*found, len(word))]
        if len(word) == 1 and word != "\\":
            return [("NAME", plain_name(word), 1)]
        if word.isalpha() and len(word) <= _LONGEST_WORD:
            pieces = self._pieces(start, end)
            new = [name for terminal, name, size in pieces if size == 1 and not self._is_value(name)]
            # `sinn(x)` is a slip, and not sin(n)·x.
            is_slip = _BRACKET.match(self.text, end) and pieces[-1][0] == "NAME" and new and len(word) > 2
            if self.naming and len(word) > 2 and len(new) > 1 and not _BRACKET.match(self.text, end):
                return [("NAME", word, len(word))]
            if (len(new) <= 1 or len(word) == 2) and not is_slip:
                return pieces
        close = get_close_matches(plain_name(word[:_LONGEST_WORD]).lower(), [*FUNCTIONS, *self.known, *self.laws], 1)
        advice = (
            f"; did you mean {close[0]}?" if close else "; write * between the factors of a product" * word.isalpha()
        )
        raise Unreadable(start, f"unknown {'name' if word.isalpha() else 'command'} '{brief(word, 30)}'{advice}")

    def _pieces(self, start: int, end: int) -> list[Piece]:
        pieces: list[Piece] = []
        while start < end:
            for stop in range(end, start, -1):
                found = self._meaning(self.text[start:stop], stop)
                if found and found[0] in ("NAME", "FUNCTION") and found[1].isascii():
                    break
            else:
                found = "NAME", self.text[start]
            pieces.append((*found, stop - start))
            start = stop
        return pieces
