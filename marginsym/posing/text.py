"""Text in place of SymPy, read by the command's grammar."""

from __future__ import annotations

from collections.abc import Iterable
from types import ModuleType
from typing import Any

from sympy import Basic, Expr, Symbol

from marginsym import laws
from marginsym.exact.calculus import symbols_of


def parser() -> ModuleType:
    """The package `reading`. It takes a while to load, which a model without text need not wait for."""
    from marginsym import reading

    return reading


class Texts:
    """Reads several texts that share their symbols. Whatever is no text stays as it is, and adds its symbols."""

    def __init__(self, symbols: Iterable[Expr] = ()) -> None:
        self._symbols = list(symbols)
        self._unseen: list[object] = []
        self._laws: list[object] = []

    @property
    def symbols(self) -> tuple[Expr, ...]:
        for given in self._unseen:
            self._symbols += _symbols_in(given)
        self._unseen.clear()
        by_name = {str(symbol): symbol for symbol in reversed(self._symbols)}
        return tuple(reversed(by_name.values()))

    def value(self, given: Any, expected: str = "number") -> Any:
        if not isinstance(given, str):
            self._unseen.append(given)
            return given
        if expected == "number":
            parser().check_comma(given)
        found = parser().read(given, expected, self.symbols)
        self._symbols += found.new_symbols
        return found.value

    def laws(self, given: object) -> tuple[object, ...]:
        """One law, or a list of independent ones."""
        found: list[object] = []
        for law in given if isinstance(given, list | tuple) else [given]:
            if isinstance(law, str):
                read = parser().read_laws([law], self.symbols, [*self._laws, *found])
                self._symbols = list(read.symbols)
                found += read.laws
            else:
                self._unseen.append(_Law(law))
                found.append(law)
        self._laws += found
        return tuple(found)

    def assumptions(self, given: object) -> list[object]:
        """These may say what a symbol is, so they are read before all else."""
        parts = list(given) if isinstance(given, list | tuple) else [given]
        texts, others = ([part for part in parts if isinstance(part, str) == is_text] for is_text in (True, False))
        self._unseen += others
        if not texts:
            return others
        read = parser().read_assumptions(texts)
        self._symbols = [*read.symbols, *self._symbols]
        return [*others, read.condition]


class _Law:
    def __init__(self, law: object) -> None:
        self.law = law


def _symbols_in(given: object) -> list[Symbol]:
    if isinstance(given, _Law):
        labels = (label for own in laws.categories_of([given.law]).values() for label in own)
        names = (Symbol(str(label)) for label in labels if str(label).isidentifier())
        return [*laws.features(given.law), *sorted(laws.parameters(given.law), key=str), *names]
    return sorted(symbols_of(laws.in_features(given)[0]), key=str) if isinstance(given, Basic) else []
