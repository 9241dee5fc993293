"""The state of one reading, and what each part of the meaning may ask of the others."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from sympy import Basic, Expr, Set
from sympy.logic.boolalg import Boolean

from marginsym.reading.meaning.numerals import Numerals
from marginsym.reading.meaning.relations import SetOrCondition
from marginsym.reading.syntax.trees import Node, Unreadable, leaves
from marginsym.reading.syntax.vocabulary import name_key

# Nested sums multiply their lengths. Written out, they may be as long as the longest text.
_MAX_REPEATED = 20_000


class Builder(ABC):
    """Gives trees their meaning, and keeps the symbols and the decimals that it meets.

    `symbols` has the value of each name by its `name_key`, and grows as new names come up. `given` are the values that
    the caller supplied. Each method raises `Unreadable` if the node is not what it expects.
    """

    def __init__(self, symbols: Mapping[str, Expr]) -> None:
        self.symbols = dict(symbols)
        self.given = frozenset(symbols.values())
        self.numerals = Numerals()
        # The offsets of the integrals, endless sums and equations that stand for their values.
        self.unworked: set[int] = set()
        # The value of ±, while a set or an equation takes each in turn.
        self.plus_or_minus: int | None = None
        self._repeated = 0
        # The keys of variables whose sum, integral or family has ended.
        self._once_bound: set[str] = set()

    @abstractmethod
    def formula(self, node: Node) -> Expr:
        """A number or a formula. A constant must be real."""

    @abstractmethod
    def condition(self, node: Node) -> Boolean:
        """Comparisons, joined by and, or and not. Commas between them mean and."""

    @abstractmethod
    def points(self, entries: list[Node]) -> list[Basic]:
        """Numbers or tuples. An entry with ± gives two."""

    @abstractmethod
    def is_set(self, node: Node) -> bool:
        """Whether the node has the shape of a set. It builds nothing."""

    @abstractmethod
    def set(self, node: Node) -> SetOrCondition:
        """A set. One in the caller's own symbols, such as {x : x > 0}, comes as its condition."""

    @abstractmethod
    def plain_set(self, node: Node) -> Set:
        """As `set`, where a condition will not do, as after a sign of membership."""

    @abstractmethod
    def finite_set(self, entries: list[Node]) -> Set:
        """The listed points, and those that dots stand for."""

    @contextmanager
    def binding(self, variable: Node, value: Expr) -> Iterator[None]:
        """Give the variable of a sum, an integral or a family a value, while what stands under it is read."""
        key = name_key(variable)
        outer, self.symbols[key] = self.symbols.get(key), value
        yield
        if outer is None:
            del self.symbols[key]
            self._once_bound.add(key)
        else:
            self.symbols[key] = outer

    def repeat(self, node: Node, times: int) -> None:
        """Count a part that is to be read again and again against the limit of length."""
        self._repeated += times * len(leaves(node))
        if self._repeated > _MAX_REPEATED:
            raise Unreadable(
                node, f"written out, the sums are past the limit of {_MAX_REPEATED} numbers, names and signs"
            )
