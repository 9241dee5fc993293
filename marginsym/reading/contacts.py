"""Answers in words: the kind of a contact, yes or no, and lists such as `tangency of order 2 at 0; crossing at 1`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches

from sympy import Expr, FiniteSet

from marginsym.errors import InvalidInput, brief
from marginsym.reading.reader import Reading, read
from marginsym.reading.tables import without_markup

# What a text says of one contact: any of its "kind", "order" and "location".
ContactFields = dict[str, Reading | str]

# Each meaning, and its spellings.
KINDS = {
    "crossing": "crossing crossings cross crosses transversal transverse",
    "tangency": "tangency tangencies tangent tangential touch touches touching",
    "endpoint": "endpoint endpoints end-point end",
    "depends": "depends",
}
TRUTHS = {"true": "true yes vacuous", "false": "false no non-vacuous nonvacuous"}

# Words that may stand anywhere in a description, and say nothing.
_FILLERS = "a an the it its it's this that there is are has have of with and point contact contacts kind type both"
_FILLERS += " one single only"
_KIND = "|".join(word for words in KINDS.values() for word in words.split())
_KIND_OR_ORDER = rf"\b(?P<kind>{_KIND})\b|\b(?P<order>order)\b"
_ON_THE_LINE = re.compile(rf"{_KIND_OR_ORDER}|\b(?P<location>at\b(?:\s+\w\s*=)?|x\s*=)", re.I)
_IN_SPACE = re.compile(rf"{_KIND_OR_ORDER}|\b(?P<location>at|on|along)\b", re.I)
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]
_DEGREES = ["linear", "quadratic", "cubic", "quartic", "quintic"]
_ORDER_FIRST = re.compile(
    rf"\b(?:(?:(?P<digits>\d+)(?:st|nd|rd|th)|(?P<ordinal>{'|'.join(_ORDINALS)}))[- ]order"
    rf"|(?P<degree>{'|'.join(_DEGREES)})"
    rf"|(?:(?<=and )|(?<=, )|(?<=\ba )|(?<=\ban ))order[- ](?P<number>\d+)(?= \w+ at\b)) (?P<kind>{_KIND}|contact)\b",
    re.I,
)
_BARE_ORDER = re.compile(r"(?<!order )(?<!order: )(?<!order, )\bk ?= ?(?=\d)", re.I)
_NONE = re.compile(r"(?:there (?:is|are) )?(?:none|no contacts?)|∅|\\emptyset|\\varnothing|\[ ?\]|\{ ?\}", re.I)


def read_word(text: str, meanings: Mapping[str, str]) -> str | None:
    """The meaning of which the text is a spelling, or None if it is like none of them.

    >>> read_word("It is a Tangent.", KINDS)
    'tangency'
    """
    spelt = {word: meaning for meaning, words in meanings.items() for word in words.split()}
    plain = without_markup(text).casefold().replace("not vacuous", "nonvacuous")
    words = [word for word in re.findall(r"[\w-]+(?:'s)?", plain) if word not in _FILLERS.split()]
    found = {spelt.get(word) for word in words}
    if len(found) == 1 and None not in found:
        return found.pop()
    close = [match for word in words[:20] for match in get_close_matches(word, list(spelt), 1, cutoff=0.8)]
    if close or not words:
        raise InvalidInput(f"cannot read '{brief(text, 60)}': expected one word of {', '.join(meanings)}")
    return None


def read_contacts(text: str, symbols: Iterable[Expr] = (), in_space: bool = False) -> list[ContactFields]:
    """For each contact, what the text says of its `kind`, `order` and `location`. A repeated one starts the next.

    With several features, `in_space`, a location is a region.

    >>> [sorted(said) for said in read_contacts("a tangency of order 2 at x = 0, and a crossing at 1/2")]
    [['kind', 'location', 'order'], ['kind', 'location']]
    """
    plain = without_markup(text)
    if _NONE.fullmatch(plain):
        return []
    plain, where, definitions = plain.partition(" where ")
    plain = _BARE_ORDER.sub("order ", _ORDER_FIRST.sub(_kind_first, plain))
    found: list[ContactFields] = []
    for clause in filter(str.strip, plain.removeprefix("[<").replace(">]", "").replace(">, <", ";").split(";")):
        for fields in _fields(clause, _IN_SPACE if in_space else _ON_THE_LINE):
            said: ContactFields = {"kind": fields["kind"]} if "kind" in fields else {}
            if "order" in fields:
                said["order"] = read(fields["order"] + where + definitions, "formula", symbols)
            if "location" not in fields:
                found.append(said)
            elif in_space:
                found.append(said | {"location": read(fields["location"] + where + definitions, "region", symbols)})
            else:
                found += [
                    said | {"location": place} for place in _places(fields["location"], where + definitions, symbols)
                ]
    return found


def _kind_first(found: re.Match[str]) -> str:
    """`a second-order tangency` as `a tangency order 2`, so that the order is not taken for the previous contact's."""
    words, word = (_ORDINALS, found["ordinal"]) if found["ordinal"] else (_DEGREES, found["degree"])
    return f"{found['kind']} order {found['digits'] or found['number'] or words.index(word.lower()) + 1}"


def _fields(clause: str, pattern: re.Pattern[str]) -> list[dict[str, str]]:
    """For each contact in a clause, its kind and the texts of its order and location."""
    keywords = list(pattern.finditer(clause))
    if not keywords or not _is_filler(clause[: keywords[0].start()]):
        raise _unreadable(clause)
    found: list[dict[str, str]] = [{}]
    for keyword, end in zip(keywords, [*(other.start() for other in keywords[1:]), None], strict=True):
        field, rest = str(keyword.lastgroup), clause[keyword.end() : end]
        if field == "kind" and not _is_filler(rest):
            raise _unreadable(clause)
        if field in found[-1]:
            found.append({})
        found[-1][field] = str(read_word(keyword[0], KINDS)) if field == "kind" else _value_in(rest)
    # As in "crossings at x = 0 and x = 1", places alone share what was said before them.
    if len(found[0]) > 1 and all(fields.keys() == {"location"} for fields in found[1:]):
        return [found[0] | fields for fields in found]
    return found


def _places(text: str, definitions: str, symbols: Iterable[Expr]) -> list[Reading]:
    """One point of the line, or several, as in `±1` or `0, 1 and 2`."""
    text = re.sub(r"\b(?:the )?origin\b", "0", text)
    try:
        return [read(text + definitions, "formula", symbols)]
    except InvalidInput:
        # In 0,5 the comma may be a decimal point.
        with suppress(InvalidInput):
            listed = read(text + definitions, "region", symbols)
            if isinstance(listed.value, FiniteSet) and not re.search(r"\d,\d", text):
                return [replace(listed, value=point) for point in listed.value.args]
        raise


def _is_filler(text: str) -> bool:
    """Whether a text has nothing but filler words and punctuation."""
    return all(word in _FILLERS.split() for word in re.findall(r"[^\s,:()=]+", text.lower()))


def _is_connective(word: str) -> bool:
    return word in ",:(" or word.lower() in _FILLERS.split()


def _value_in(text: str) -> str:
    """The formula between two keywords, without the words and signs that join it to them."""
    text = re.sub(r"^\s*(?:[:=]|is\b|k\s*=)", "", text)
    words = re.findall(r"[,:(]|[^\s,:(]+|\s+", text)
    kept = [index for index, word in enumerate(words) if word.strip()]
    # Straight after a formula, `a` is a symbol and no article.
    while (
        len(kept) > 1 and _is_connective(last := words[kept[-1]]) and (last != "a" or _is_connective(words[kept[-2]]))
    ):
        kept.pop()
    value = "".join(words[: kept[-1] + 1]) if kept else ""
    # As in "crossing (order 3) at 1".
    return value[:-1] if value.endswith(")") and value.count(")") > value.count("(") else value


def _unreadable(clause: str) -> InvalidInput:
    return InvalidInput(f"cannot read '{brief(clause, 60)}': write a contact as in 'tangency of order 2 at 0'")
