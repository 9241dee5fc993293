"""Sets of a table's values, which are labels and never formulas: `{a, c}`, `rain and snow`, `∅`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from numbers import Number

from sympy import Basic, S, Symbol

from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.given import exact, exact_expression
from marginsym.exact.solving.pieces import value_at
from marginsym.reading.classifiers import as_cases
from marginsym.reading.reader import check_length, read, read_number
from marginsym.reading.syntax.phrases import without_lead_in
from marginsym.reading.syntax.trees import is_balanced
from marginsym.reading.syntax.vocabulary import WORDS

_LAYOUT = re.compile(
    r"[$\ufeff]|\\(?:left|right|quad|displaystyle)(?![A-Za-z])|\\(?:begin|end)\{aligned\}"
    r"|(?<=\\\\ )&|(?<=\\\\\n)&|(?<=\{aligned\}\s)&|\\\\|\\[ ,;!]|\\(?=[{}_&%#])"
)
_FONT = re.compile(r"\\(?:text[a-z]*|math(?:rm|it|sf|tt))\s*\{([^{}]*)\}")
_WRAPPED = re.compile(
    r"(?:[^={}]*(?:\{[^{}]*\}[^={}]*)?(?:=|∈|\\in\b)\s*)?(?:frozenset\s*\(\s*)?[{\[](.*)[}\]]\s*\)?", re.S
)
_NAMED = re.compile(r"^\w\s*=\s*")
_SEPARATOR = re.compile(r"[,;]\s*(?:and\s|or\s)?|\s(?:and|or|&)\s")
_WHERE_ONE = re.compile(
    r"\+?1 (?:if|for|when|on) (.*?)"
    r"(?:[,;]? (?:and )?(?:(?:else|otherwise) (?:0|[-−]1)|(?:0|[-−]1) (?:else|otherwise)))?\.?"
)
_NOTHING = {"", "∅", "ø", r"\emptyset", r"\varnothing", "set()", "frozenset()", "empty set", "the empty set"}
_NOTHING |= {word for word, token in WORDS.items() if token == ("NAME", "∅")}


def without_markup(text: str) -> str:
    """The words of a text, without dollars, LaTeX's fonts and spaces, or a final full stop."""
    check_length(text)
    plain = _FONT.sub(r" \1 ", _LAYOUT.sub(lambda match: " " * (len(match[0]) > 1), text))
    return " ".join(unicodedata.normalize("NFC", plain).split()).removesuffix(".").strip()


def read_labels(text: str, known: Collection[Hashable], others: bool = False) -> frozenset[Hashable]:
    """The values that a text lists or, if all are numbers, those that meet a condition on x.

    A label that is not `known` is refused or, with `others`, kept as text.

    >>> sorted(read_labels("{Rain, 'light snow'}", ["rain", "light snow", "sun"]))
    ['light snow', 'rain']
    >>> sorted(read_labels("x >= 2", [1, 2, 3]))
    [2, 3]
    """
    try:
        return _listed(text, known, others)
    except InvalidInput:
        with suppress(InvalidInput):
            cases = _WHERE_ONE.fullmatch(" ".join((as_cases(text, ()) or "").split()))
            return _listed(cases[1] if cases else without_lead_in(text), known, others)
        with suppress(InvalidInput):
            return _meeting(text, known)
        raise


def _meeting(text: str, known: Collection[Hashable]) -> frozenset[Hashable]:
    """The values that meet a condition on x. All must be numbers."""
    x = Symbol("x")
    condition = read(text, "condition", [x]).value
    numbers = {v: read_number(v) if isinstance(v, str) else exact_expression(v, "a value") for v in known}
    if symbols_of(condition) != {x} or any(map(symbols_of, numbers.values())):
        raise InvalidInput("expected a condition on x alone")
    return frozenset(value for value, number in numbers.items() if value_at(condition, x, number) is S.true)


def _listed(text: str, known: Collection[Hashable], others: bool) -> frozenset[Hashable]:
    """The values that a text lists. A label is matched exactly, then without quotes or case, then as a number."""
    exactly = {str(value): value for value in known}
    loosely: dict[object, list[Hashable]] = {}
    for value in known:
        loosely.setdefault(label_key(str(value)), []).append(value)

    def find(label: str) -> list[Hashable]:
        for spelling in (label, label.strip("'\"‘’“”`"), _NAMED.sub("", label)):
            if spelling in exactly:
                return [exactly[spelling]]
            if len(found := loosely.get(label_key(spelling), [])) == 1:
                return found
        return _by_value(_NAMED.sub("", label), known)

    def listed(inner: str) -> Iterator[Hashable]:
        if (found := find(inner)) or _NAMED.sub("", inner).lower() in _NOTHING:
            yield from found
            return
        for entry in split_entries(inner):
            if not (found := find(entry)) and not others:
                close = get_close_matches(entry, list(exactly), 1)
                advice = f"did you mean {close[0]}?" if close else f"its values are {brief(', '.join(exactly), 60)}"
                raise InvalidInput(f"'{brief(entry, 40)}' is not a value in the table; {advice}")
            yield from found or [entry]

    plain = without_markup(text)
    if not plain:
        raise InvalidInput("there is nothing to read; write {} for the empty set")
    wrapped = None if plain in exactly else _WRAPPED.fullmatch(plain)
    return frozenset(listed(wrapped[1].strip() if wrapped else plain))


def label_key(label: str) -> str:
    """What the loose spellings of a label share."""
    return re.sub("[\\s'\"‘’“”`]", "", label).casefold().replace("−", "-")


def _by_value(label: str, known: Collection[Hashable]) -> list[Hashable]:
    """A number may be spelt in another way, as 1/2 for 0.5."""
    numbers = [value for value in known if isinstance(value, Number | Basic)]
    with suppress(InvalidInput):
        typed = read(label).value if numbers else None
        return [value for value in numbers if exact(value, "a value") == typed][:1]
    return []


def split_entries(text: str, separators: re.Pattern[str] = _SEPARATOR) -> Iterator[str]:
    """The parts between the separators that stand outside brackets."""
    start = 0
    for separator in separators.finditer(text):
        entry = text[start : separator.start()]
        if is_balanced(entry):
            yield entry.strip()
            start = separator.end()
    if text[start:].strip():
        yield text[start:].strip()
