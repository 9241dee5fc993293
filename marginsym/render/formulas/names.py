"""The letters of a document: which its symbols have taken, and which are left for the notation and for new names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import is_dataclass, replace
from functools import cached_property

from sympy import Basic, Symbol

from marginsym.exact.calculus import symbols_of
from marginsym.render.alphabet import LETTER_NAMED
from marginsym.render.notation import Notation
from marginsym.render.tree.elision import MOST_ITEMS, abridged
from marginsym.steps import Table

# For each role: the placeholder under which a symbol stands for that very thing, and letters to fall back on.
_ROLES = {"eta": ("eta", "ηpρ"), "margin": ("M", "MmΛ"), "exponent": ("alpha", "αβν")}


class Contents:
    """The SymPy objects within all that is to be printed."""

    def __init__(self, subject: object) -> None:
        self._placed = list(_formulas(subject))
        self.formulas = [formula for _, formula in self._placed]

    @cached_property
    def letters(self) -> set[str]:
        """The names of the free symbols, with Greek ones as letters."""
        return {_letter(symbol) for formula in self.formulas for symbol in symbols_of(formula)}

    def without_clashes(self, notation: Notation) -> Notation:
        """The notation, with another letter wherever a symbol already has that name."""
        for role, (placeholder, spare) in _ROLES.items():
            own = getattr(notation, role)
            if own in self.letters and not self._has(placeholder, own):
                taken = self.letters | {getattr(notation, other) for other in _ROLES}
                notation = replace(notation, **{role: next((letter for letter in spare if letter not in taken), own)})
        return notation

    def _has(self, placeholder: str, letter: str) -> bool:
        return any(key == placeholder and value.is_Symbol and _letter(value) == letter for key, value in self._placed)

    def free_letter(self, letters: Iterable[str]) -> str:
        """The first of the letters that no symbol uses with an index."""
        return next((letter for letter in letters if letter.isalpha() and letter not in self._indexed), "ξ")

    @cached_property
    def _indexed(self) -> set[str]:
        names = {symbol.name for formula in self.formulas for symbol in formula.atoms(Symbol)}
        return {name.rstrip("0123456789[]_") for name in names if name.rstrip("]")[-1:].isdigit()}


def _formulas(value: object, key: object = None) -> Iterator[tuple[object, Basic]]:
    """Each SymPy object within a value, with the name of its placeholder."""
    if isinstance(value, Basic):
        yield key, value
    elif isinstance(value, Mapping):
        for name, part in value.items():
            yield from _formulas(part, name)
    elif isinstance(value, list | tuple | set | frozenset):
        for part in value:
            yield from _formulas(part)
    elif isinstance(value, Table):
        yield from _formulas(abridged(value.rows, MOST_ITEMS))
    elif is_dataclass(value):
        yield from _formulas([getattr(value, name) for name in value.__dataclass_fields__])


def _letter(symbol: Symbol) -> str:
    return LETTER_NAMED.get(symbol.name, symbol.name)
