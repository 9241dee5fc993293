"""The letters of a document. The user's symbols and labels keep theirs, and each of ours gives way where it must."""

from __future__ import annotations

import re
import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from functools import cached_property
from typing import NamedTuple

from sympy import Basic, Dummy, Expr, Pow, Symbol

from marginsym.exact.decimals import Decimals
from marginsym.render.alphabet import GREEK, letter_named
from marginsym.render.formulas.ordering import sort_key
from marginsym.render.formulas.products import is_a_share_less_one
from marginsym.render.formulas.tokens import formulas_in, letters_in
from marginsym.render.notation import Notation
from marginsym.render.tree.boxes import Glyph, Kind
from marginsym.render.tree.elision import MOST_ITEMS, abridged
from marginsym.steps import OWN_LABELS, Heading, Letter, Maths, Step, Table
from marginsym.steps.letters import RandomVariable, unused

_NAME = re.compile(r"\\?([^\W\d_]+)(?:_?(\d+)|_\{?([^\W_]+)\}?|\[(\d+)\])?('*)")

# The letters that suit best in the place of one of ours. After them, any other of its case will do.
_SPARES = {
    "η": "ηpρ", "M": "MmΛ", "α": "αβν", "t": "uτs", "Δ": "DGΛ", "Φ": "ΨF", "ℓ": "LΛ", "φ": "χλ", "ψ": "χω",
    "C": "KA", "S": "TZ", "R": "LJ", "D": "AG", "B": "AN", "Q": "GF", "H": "GF", "Y": "VU", "T": "UN", "X": "ZU",
    "g": "hφ", "f": "pφh", "q": "ρhw", "r": "ρh", "p": "uvw", "s": "zv", "u": "vhw", "a": "cb", "k": "jmn",
    "x": "zu", "z": "wv", "j": "kmn", "i": "jk", "n": "mN", "m": "k", "d": "vk", "γ": "ρθ", "δ": "βν", "σ": "Aν",
    "μ": "mν", "L": "KT", "c": "bs", "λ": "hδ",
    # It goes undefined, so its spare must say what it is.
    "Γ": ["Gamma"],
}  # fmt: skip
# Everyone reads these as a constant, an operator or a digit, so they are never given another meaning.
_RESERVED = frozenset("deiloπEIOPΓΦΣΠ")
_SMALL = string.ascii_lowercase + "ξζχωνκλτβθ"
_CAPITALS = string.ascii_uppercase + "ΛΘΞΩΨ"


class Spelling(NamedTuple):
    """How a symbol's name reads, as in x₁′."""

    stem: str
    below: str = ""
    primes: int = 0
    is_coordinate: bool = False


def spelling(name: str) -> Spelling | None:
    """None if the name is only text. The coordinates of a vector count from 1, so X[0] has the index 1."""
    if not (found := _NAME.fullmatch(name)):
        return None
    stem, index = letter_named(found[1]), str(int(found[4]) + 1) if found[4] else found[2] or found[3] or ""
    if index and not (is_a_letter(stem) or index.isdigit()):
        return None
    return Spelling(stem, index, len(found[5]), bool(found[4]))


def is_a_letter(text: str) -> bool:
    return text in GREEK or bool(re.fullmatch("[A-Za-zℓ]", text))


def glyph_of(letter: str, otherwise: Kind = "name") -> Glyph:
    return Glyph(letter, "letter" if is_a_letter(letter) else otherwise)


@dataclass(frozen=True)
class Roles:
    """What the printer needs to know of the user's input, such as the names that leave a letter free for us too.

    A bound variable may bear the name of one of the `features`. Each of the `arguments` was passed for the very thing
    that we call by its letter, as t is in `margin_cdf(t)`. The `decimals` are those that the user typed.
    """

    features: frozenset[str] = frozenset()
    arguments: frozenset[str] = frozenset()
    decimals: Decimals = Decimals()  # noqa: RUF009


class Contents:
    """The SymPy objects, the user's texts and our templates within all that is to be printed."""

    def __init__(self, subject: object) -> None:
        self.formulas: list[Basic] = []
        self.texts: set[str] = set()
        self.templates: set[str] = set()
        self.labels: Sequence[object] = ()
        self._add(subject)

    def _add(self, value: object) -> None:
        if isinstance(value, Basic):
            self.formulas.append(value)
        elif isinstance(value, str):
            self.texts.add(value)
        elif isinstance(value, Mapping):
            self._add([*value, *value.values()])
        elif isinstance(value, list | tuple | set | frozenset):
            for part in value:
                self._add(part)
        elif isinstance(value, Maths):
            self.templates.add(value.template)
            self._add([*value.values.values()])
        elif isinstance(value, Step):
            self.templates |= {value.display, *formulas_in(value.text)}
            self.labels = labels if isinstance(labels := value.values.get(OWN_LABELS), tuple) else self.labels
            self._add([*value.values.values(), value.given])
        elif isinstance(value, Heading):
            self._add(Step(value.text, values=value.values))
        elif isinstance(value, Table):
            self._add([Step(text) if isinstance(text, str) else text for text in value.header])
            self._add([abridged(value.rows, MOST_ITEMS), value.given])
        elif hasattr(value, "_as_maths"):
            self._add(value._as_maths())
        elif is_dataclass(value):
            self._add([getattr(value, name) for name in value.__dataclass_fields__])

    @cached_property
    def turned_differences(self) -> frozenset[Expr]:
        """Such as x − 1, if a power of it follows a power of 1 − x."""
        first: dict[frozenset[Expr], Expr] = {}
        turned = set()
        for formula in dict.fromkeys(self.formulas):
            bases = (own.base for own in formula.atoms(Pow) if own.exp.is_Integer and abs(own.exp) > 1)
            for base in sorted((own for own in bases if own.is_Add and len(own.args) == 2), key=sort_key):
                if first.setdefault(frozenset([base, -base]), base) != base and not is_a_share_less_one(-base):
                    turned.add(base)
        return frozenset(turned)

    @cached_property
    def free_names(self) -> set[str]:
        free = {symbol for formula in set(self.formulas) for symbol in formula.free_symbols}
        return {symbol.name for symbol in free if isinstance(symbol, Symbol) and not isinstance(symbol, Letter | Dummy)}

    @cached_property
    def symbols(self) -> set[Symbol]:
        """The bound ones too."""
        found = {symbol for formula in set(self.formulas) for symbol in formula.atoms(Symbol)}
        return {symbol.meaning if isinstance(symbol, RandomVariable) else symbol for symbol in found}


class Lettering:
    """Gives each thing that we name a letter that nothing else in the document has."""

    def __init__(self, contents: Contents, notation: Notation, roles: Roles) -> None:
        self._parameters = {letter_named(name) for name in contents.free_names - roles.features}
        self._wishes = notation.wishes
        spelt = {symbol: found for symbol in contents.symbols if (found := spelling(symbol.name))}
        theirs = [
            found
            for symbol, found in spelt.items()
            if not isinstance(symbol, Letter | Dummy) and symbol.name not in roles.arguments
        ]
        self._adopted = {letter_named(name) for name in roles.arguments}
        self._scalars = {found.stem for found in theirs if found.below and not found.is_coordinate}
        vectors = {found.stem for found in theirs if found.is_coordinate}
        self._vectors = {stem: self._small(stem, vectors) for stem in vectors}
        # The user's letters that stand alone, and those that have an index.
        self._plain = {found.stem for found in theirs if not found.below} | {*filter(is_a_letter, contents.texts)}
        self._indexed = self._scalars | {*self._vectors.values()}
        written = {letter for template in contents.templates for letter in letters_in(template)}
        self._written_indexed = {letter for letter, has_index in written if has_index}
        self._ours_indexed = {found.stem for found in spelt.values() if found.below} | self._written_indexed
        unqualified = {letter for letter, _ in written}
        unqualified |= {found.stem for s, found in spelt.items() if isinstance(s, Letter) and not s.meaning}
        # No spare is a letter that something else in the document would like to have.
        self._wanted = unqualified | {found.stem for found in spelt.values()} | _RESERVED
        self._given: dict[tuple[str, object], str] = {}
        # A letter that the user passed chooses first, then the notation, and then the other letters of the templates.
        for symbol, found in spelt.items():
            wish = notation.bound_letters.get(symbol.meaning) if isinstance(symbol, Letter) else None
            if wish is not None and wish not in self._adopted and self._is_free(wish, has_index=False):
                self._given[found.stem, symbol.meaning] = wish
        for letter in sorted(unqualified, key=lambda own: (own not in self._adopted, own not in self._wishes, own)):
            self.ours(letter)

    def _small(self, stem: str, vectors: set[str]) -> str:
        is_free = len(stem) == 1 and stem.isascii() and stem.lower() not in self._scalars | vectors
        return stem.lower() if is_free else stem

    def of_a_vector(self, stem: str) -> str:
        """The letter of its coordinates, which is small if it can be: X has x₁ and x₂."""
        return self._vectors.get(stem, stem)

    def is_theirs(self, letter: str) -> bool:
        return letter in self._plain

    def is_a_parameter(self, letter: str) -> bool:
        return letter in self._parameters

    def ours(self, letter: str, meaning: object = "", has_index: bool = False) -> str:
        """What is printed for one of our letters. It is the same throughout the document."""
        if (letter, meaning) not in self._given:
            wish = letter if meaning or letter in self._adopted else self._wishes.get(letter, letter)
            if not self._is_free(wish, has_index or (not meaning and letter in self._written_indexed)):
                spares = [*_SPARES.get(letter, ""), *(_CAPITALS if letter.isupper() else _SMALL)]
                taken = (self._wanted - {letter}) | self._plain | self._indexed | {*self._given.values()}
                wish = unused(spares, taken)
            self._given[letter, meaning] = wish
        return self._given[letter, meaning]

    def claim(self, letter: str, meaning: object, has_index: bool) -> bool:
        """Whether this very letter can be had for that meaning. If so, it now has it."""
        if letter not in _RESERVED and self._is_free(letter, has_index):
            self._given[letter, meaning] = letter
        return (letter, meaning) in self._given

    def _is_free(self, letter: str, has_index: bool) -> bool:
        return letter not in self._plain | {*self._given.values()} and not (has_index and letter in self._indexed)

    def to_number(self, choices: Iterable[str]) -> str:
        """The first of the letters that has no index so far, for a series of names such as r₁ and r₂."""
        ours = {given for (letter, _), given in self._given.items() if letter in self._ours_indexed}
        return unused([*filter(is_a_letter, choices), *_SMALL[::-1]], self._indexed | self._ours_indexed | ours)
