"""Assumptions on parameters: `a > 0`, `a, b in [0, 1]`, `k positive integer`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lark import Tree
from sympy import Symbol
from sympy.logic.boolalg import And, Boolean

from marginsym.errors import InvalidInput
from marginsym.reading.reader import SourceText, reading
from marginsym.reading.syntax.trees import Node, Unreadable, kind, listed
from marginsym.reading.syntax.vocabulary import name_key

_SET_PROPERTIES = {"ℝ": ["real"], "ℤ": ["integer"], "ℕ": ["positive", "integer"], "ℕ₀": ["nonnegative", "integer"]}
_SET_PROPERTIES |= {"R": _SET_PROPERTIES["ℝ"], "Z": _SET_PROPERTIES["ℤ"], "N": _SET_PROPERTIES["ℕ"]}


@dataclass(frozen=True)
class Assumptions:
    """The parameters, whose symbols carry what was declared of them, and the condition that says the rest."""

    symbols: tuple[Symbol, ...]
    condition: Boolean


def read_assumptions(texts: Sequence[str]) -> Assumptions:
    """Read assumptions, which all hold together.

    >>> assumed = read_assumptions(["k positive integer", "0 < a < 1/k"])
    >>> assumed.symbols[0].is_integer, assumed.condition
    (True, (a > 0) & (a < 1/k))
    """
    declared: dict[str, tuple[str, set[str]]] = {}
    for text in texts:
        for name, properties in reading(text, (), _declarations):
            declared.setdefault(name_key(name), (name, set()))[1].update(properties)
    symbols = [_symbol(name, properties) for name, properties in declared.values()]
    conditions = []
    for text in texts:
        condition, symbols = reading(text, symbols, _condition)
        conditions.append(condition)
    return Assumptions(tuple(symbols), And(*conditions))


def _symbol(name: str, properties: Iterable[str]) -> Symbol:
    try:
        return Symbol(name, **dict.fromkeys(properties, True))
    except ValueError:
        raise InvalidInput(f"{name} cannot be {' and '.join(sorted(properties))} at once") from None


def _statements(source: SourceText) -> list[Node]:
    """The statements of one text. In `a, b > 0`, a name alone borrows what is said of the next."""
    statements: list[Node] = []
    for entry in reversed(listed(source.tree(naming=True))):
        model = statements[-1] if statements else entry
        if kind(entry) == "NAME" and kind(model) in ("chain", "declaration") and kind(model.children[0]) == "NAME":
            statements.append(Tree(model.data, [entry, *model.children[1:]]))
        else:
            statements += reversed(entry.children[::2]) if kind(entry) == "both" else [entry]
    return statements[::-1]


def _properties(statement: Node) -> list[str]:
    """The SymPy assumptions that a statement declares of a name. They are empty for an ordinary condition."""
    if kind(statement) == "declaration":
        if kind(statement.children[0]) != "NAME":
            raise Unreadable(statement, "only a name can be declared; write a condition, such as a + b > 0")
        return list(map(str, statement.children[1:]))
    if kind(statement) == "chain" and kind(statement.children[0]) == "NAME" and statement.children[1::2] == ["∈"]:
        return _SET_PROPERTIES.get(statement.children[2], [])
    return []


def _declarations(source: SourceText) -> list[tuple[str, list[str]]]:
    """Each declared name of a text, with its properties."""
    return [(str(entry.children[0]), _properties(entry)) for entry in _statements(source) if _properties(entry)]


def _condition(source: SourceText) -> tuple[Boolean, list[Symbol]]:
    """What a text says besides its declarations, and all the symbols met so far."""
    condition = And(*(source.builder.condition(entry) for entry in _statements(source) if not _properties(entry)))
    return condition, list(source.symbols)
