"""What a run of letters means: a symbol, a function, a keyword, or several of them written together."""

from __future__ import annotations

import re
from collections.abc import Collection
from difflib import get_close_matches

from marginsym.errors import brief
from marginsym.reading.functions import FUNCTIONS, LETTER_FUNCTIONS, NEED_BRACKET, PAIR_FUNCTIONS, SYNONYMS
from marginsym.reading.syntax.trees import Unreadable
from marginsym.reading.syntax.vocabulary import (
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
Lexeme = tuple[str, str, int]

_CALLS = CONDITION_CALLS | SET_CALLS | OTHER_CALLS
# Without a bracket after them, these are products or symbols.
_NEED_BRACKET = _CALLS | NEED_BRACKET
_BRACKET = re.compile(r"\}?\s*(\{?\s*\\(left|[bB]igg?l?)\s*|\\[!,]\s*)?(\(|\[|\\?\{)")
_SCRIPT_THEN_BRACKET = re.compile(r"\}?((\s*[_^]\s*(\{[^{}]*\}|\([^()]*\)|[-−]?\d+))|[₋₀-₉⁻¹²³])*" + _BRACKET.pattern)
_SUBSCRIPT = re.compile(r"_\{\s*(?:\\(?:text|mathrm)\{(\w+)\}|(\\?\w+))\s*\}|_(\d+|\\?[A-Za-z]+|[^\W_])|([₀-₉]+)|(\d+)")
_BESSEL = re.compile(r"(_\d|_\{\d+\}|[₀-₉])" + _BRACKET.pattern)
_WHOLE = re.compile(r"[A-Za-z](?:\w*[^\W_])?(\.[A-Za-z]+|\[\d+\])?", re.ASCII)
_LETTERS = re.compile(r"\\?[A-Za-z]+|.")
# Splitting a word into names tries every substring of it.
_MAX_WORD_LENGTH = 40
# A line may start with any word, so after a line break only the rest of a command is suspect.
_LOST_BACKSLASH = re.compile(
    r"[\a\b\f\v](?=[a-z])|\r(?=ho|ight|floor|ceil|vert|brac|m\b)|\t(?=heta|au|an|imes|ilde|ext|frac|binom|o\b)"
    r"|\n(?=(?P<nu>u)(?![a-z]|\s*=)|e ?\d|e[qg]\b|ot(?:in|=)|abla|icefrac)"
)
_ESCAPE_LETTERS = dict(zip("\a\b\f\v\r\t\n", "abfvrtn", strict=True))


class Words:
    """Reads words, given the keys of the known symbols. With `naming`, any long word may be a new symbol."""

    def __init__(self, text: str, known: Collection[str], naming: bool, laws: Collection[str]) -> None:
        self.text, self.known, self.naming, self.laws = text, known, naming, laws

    def at(self, start: int, one_letter: bool) -> list[Lexeme]:
        """The tokens of the word that starts here."""
        whole = _WHOLE.match(self.text, start)
        if whole and not one_letter and not whole[0].isalpha():
            if found := self._meaning(whole[0], whole.end()):
                return [(*found, len(whole[0]))]
            stem, index, _ = whole[0].partition("[")
            if index and not self._function(stem, start + len(stem)):
                raise Unreadable(start, f"'{brief(whole[0], 30)}' is not a coordinate of a known vector")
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

    def _meaning(self, word: str, end: int) -> tuple[str, str] | None:
        """The token of a word that we know, which ends at `end`."""
        name = plain_name(word)
        lower = name.lower()
        is_law = lower in self.laws and lower not in FUNCTIONS and _BRACKET.match(self.text, end)
        if name_key(name) in self.known and not (is_law and len(name) > 1):
            return "NAME", name
        if is_law and (len(name) > 2 or name[0].isupper()):
            return "FUNCTION", lower
        if function := self._function(word, end):
            return "FUNCTION", function
        if lower in PROPERTIES:
            return "PROPERTY", lower
        return WORDS.get(lower) or (("NAME", name) if name in GREEK_NAMES else None)

    def _function(self, word: str, end: int) -> str | None:
        """The function that a word names here, given what follows `end`, or None."""
        name = plain_name(word)
        lower, bracket = name.lower(), _BRACKET.match(self.text, end)
        if bracket and name in PAIR_FUNCTIONS and not self.laws and _holds_comma(self.text, bracket.end()):
            return PAIR_FUNCTIONS[name]
        if name in ("I", "K") and _BESSEL.match(self.text, end):
            return f"bessel{name.lower()}"
        if name in LETTER_FUNCTIONS:
            # Typed as a Greek letter, γ(1 − t) is a product. Spelled out, it is SymPy's function.
            is_symbol = name in ("gamma", "beta") and word != name
            is_called = name == "Phi" or bool(_SCRIPT_THEN_BRACKET.match(self.text, end))
            return LETTER_FUNCTIONS[name] if is_called and not is_symbol else None
        if name in GREEK_NAMES or not (lower in FUNCTIONS or lower in SYNONYMS or lower in _CALLS):
            return None
        is_keyword = lower in WORDS and not (name.istitle() and self.text.startswith("(", end))
        is_product = len(name) == 2 and name.islower() and lower != "ln"
        is_called = bool(bracket) or lower not in _NEED_BRACKET
        return SYNONYMS.get(lower, lower) if is_called and not is_keyword and not is_product else None

    def _split(self, word: str, start: int) -> list[Lexeme]:
        """A word that we know, or else a product such as `ax` or `xsinx` with at most one new letter in it."""
        end = start + len(word)
        if found := self._meaning(word, end):
            return [(*found, len(word))]
        if len(word) == 1 and word != "\\":
            return [("NAME", plain_name(word), 1)]
        if word.isalpha() and len(word) <= _MAX_WORD_LENGTH:
            lexemes = self._product_of_names(start, end)
            new = {name for _, name, size in lexemes if size == 1 and not self._is_value(name)}
            # `sinn(x)` is a slip, and not sin(n)·x.
            is_slip = _BRACKET.match(self.text, end) and lexemes[-1][0] == "NAME" and new and len(word) > 2
            if self.naming and len(word) > 2 and len(new) > 1 and not _BRACKET.match(self.text, end):
                return [("NAME", word, len(word))]
            if (len(new) <= 1 or len(word) == 2) and not is_slip:
                return lexemes
        raise Unreadable(
            start, f"unknown {'name' if word.isalpha() else 'command'} '{brief(word, 30)}'{self._advice(word)}"
        )

    def _advice(self, word: str) -> str:
        """The end of the message about an unknown word."""
        name = plain_name(word[:_MAX_WORD_LENGTH]).lower()
        if name in ("prod", "lim"):
            return "; work it out, and give its value"
        if name in ("sum", "int", "integral", "iint"):
            return r"; write it as \sum_{k=0}^n or as \int_0^1 ... dx"
        if name == "over":
            return r"; write \frac{a}{b}"
        if name in _NEED_BRACKET:
            return "; the function takes its arguments in brackets"
        if close := get_close_matches(name, [*FUNCTIONS, *self.known, *self.laws], 1, cutoff=0.7):
            return f"; did you mean {close[0]}?"
        return "; write * between the factors of a product" if word.isalpha() else ""

    def _product_of_names(self, start: int, end: int) -> list[Lexeme]:
        """Letters split greedily into the longest known names. A letter that starts none is a new name."""
        lexemes: list[Lexeme] = []
        while start < end:
            for stop in range(end, start, -1):
                found = self._meaning(self.text[start:stop], stop)
                if found and found[0] in ("NAME", "FUNCTION") and found[1].isascii():
                    break
            else:
                found = "NAME", self.text[start]
            lexemes.append((*found, stop - start))
            start = stop
        return lexemes


def _holds_comma(text: str, start: int) -> bool:
    """Whether the bracket that opens just before `start` has a comma directly in it."""
    depth = 0
    for character in text[start:]:
        depth += (character in "([{") - (character in ")]}")
        if depth < 0 or (depth == 0 and character == ","):
            break
    else:
        return False
    return depth == 0


def check_backslashes(text: str, known: Collection[str]) -> None:
    r"""Refuse a text in which TOML or Python took the start of `\nu` or `\theta` for a control character.

    The rest of the command would be read as other names.
    """
    for found in _LOST_BACKSLASH.finditer(text):
        if not (found["nu"] and "u" in known and "nu" not in known):
            command = f"\\{_ESCAPE_LETTERS[found[0]]}" + re.split("[^a-z]", text[found.end() :])[0]
            raise Unreadable(
                found.start(), f"the backslash of {command} was taken for an escape; use a raw string, or double it"
            )
