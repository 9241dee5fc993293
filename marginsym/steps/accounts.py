"""The account of one case as passages, and the marks on them by which a later repeat is told."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from marginsym.steps.blocks import Maths, Role, Step, Table

# A step, with those that continue its sentence.
Passage = list[Any]
Account = list[Passage]

_COMMON = "is_common"
_SENTENCE_BREAK = re.compile(r"(?<=\.) (?=[A-Z])")


@dataclass(frozen=True)
class Extent:
    """Among the values of a supposition: the facts that define each of its cells. They play no part in equality."""

    facts: Sequence[frozenset[object]] = field(compare=False)


def supposing(sentence: Step, facts: Iterable[Iterable[object]]) -> Step:
    """The sentence as the opening of a case that covers the cells with these facts."""
    extent = Extent([*map(frozenset, facts)])
    return replace(sentence, values={**sentence.values, "extent": extent}, role=Role.OPENS_CASE)


def implies(supposition: Step, other: Step) -> bool:
    """Whether one supposition plainly lies within another."""
    narrow, wide = (sentence.values.get("extent") for sentence in (supposition, other))
    if supposition == other or not (isinstance(narrow, Extent) and isinstance(wide, Extent)):
        return supposition == other
    return all(any(fewer <= facts for fewer in wide.facts) for facts in narrow.facts)


def trimmed(formula: Any) -> Any:
    """A step or a formula without the values that it does not show."""
    text = formula.template if isinstance(formula, Maths) else formula.text + formula.display + formula.reminder
    return replace(formula, values={name: value for name, value in formula.values.items() if f"{{{name}}}" in text})


def is_captioned(passage: Passage) -> bool:
    """Whether it is a table, after whole sentences that may as well stand without it."""
    first, *others = passage
    in_words = isinstance(first, Step) and first.text.endswith(".") and not first.display
    return in_words and len(others) == 1 and isinstance(others[0], Table)


def parted(passage: Passage) -> Account:
    """The first sentence of a passage, such as a definition, and the rest."""
    first, *others = passage
    sentences = _SENTENCE_BREAK.split(first.text, maxsplit=1) if isinstance(first, Step) else ()
    if len(sentences) < 2:
        return [[first], others] if is_captioned(passage) else [passage]
    return [
        [trimmed(replace(first, text=sentences[0], display="", role=None))],
        [replace(first, text=sentences[1]), *others],
    ]


def marked(passage: Passage) -> Passage:
    """A passage that every case has, and which may therefore go before the cases."""
    first, *others = passage
    return [replace(first, values={**first.values, _COMMON: True}), *others]


def unmarked(passage: Passage) -> Passage:
    first, *others = passage
    if not isinstance(first, Step):
        return passage
    return [replace(first, values={name: value for name, value in first.values.items() if name != _COMMON}), *others]
