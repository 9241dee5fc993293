"""From text to SymPy: all of the text is read, or `InvalidInput` names the column where reading stops."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Literal, TypeVar

from sympy import Basic, Expr

from marginsym.errors import InternalError, InvalidInput, OutOfTime, Unsupported, brief
from marginsym.limits import DEFAULT_SECONDS, guarded
from marginsym.reading.meaning.chains import first_side
from marginsym.reading.meaning.numerals import Decimal
from marginsym.reading.meaning.regions import region
from marginsym.reading.meaning.sets import Sets
from marginsym.reading.syntax.definitions import split_definitions
from marginsym.reading.syntax.grammar import parse
from marginsym.reading.syntax.left_side import without_left_side
from marginsym.reading.syntax.phrases import in_signs
from marginsym.reading.syntax.tokens import tokenise
from marginsym.reading.syntax.trees import Node, Unreadable, bare, first, is_condition, kind, leaves, listed
from marginsym.reading.syntax.vocabulary import name_key
from marginsym.reading.syntax.words import Words

MAX_CHARACTERS = 20_000

_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}

Expected = Literal["number", "formula", "region", "condition", "rule"]
Built = TypeVar("Built")


@dataclass(frozen=True)
class Reading:
    """What a text means, the decimals in it from left to right, and the symbols in it that were not known.

    >>> read("15.9%", "number")
    Reading(value=159/1000, decimals=(Decimal(value=159/1000, places=3),), new_symbols=())
    """

    value: Basic
    decimals: tuple[Decimal, ...]
    new_symbols: tuple[Expr, ...]


def read(text: str, expected: Expected = "formula", symbols: Iterable[Expr] = ()) -> Reading:
    r"""Read plain, LaTeX or Unicode maths. Names match the `symbols`, and any other name is a new plain symbol.

    | `expected` | the value |
    | --- | --- |
    | `"formula"` | an expression |
    | `"number"` | the same, but a comma between digits and outside brackets is a decimal point |
    | `"condition"` | a condition |
    | `"region"` | a set or a condition, whichever was written; numbers alone are the set of them |
    | `"rule"` | a set, a condition or an expression |

    A power such as `x**(1/3)` in the value stands for the real root, as it does throughout the package.

    >>> from sympy import Symbol
    >>> read(r"P(M \le t) = t(2 - t)", "formula", [Symbol("t")]).value
    t*(2 - t)
    >>> read("(-∞, 0] ∪ {½}", "region").value
    Union({1/2}, Interval(-oo, 0))
    >>> read("2 + * 3")
    Traceback (most recent call last):
    marginsym.errors.InvalidInput: cannot read '2 + * 3' at column 5: expected a number, a name or a bracket, but ...
    """

    def build(source: Source) -> Reading:
        builder = source.builder
        source.text = in_signs(source.text, expected, builder.symbols)
        source.take_definitions()
        source.text = without_left_side(source.text, builder.symbols, expected)
        tree = source.tree(decimal_comma=expected == "number")
        value = _meaning(builder, tree, expected)
        new = tuple(
            s for s in builder.symbols.values() if s.is_Symbol and s not in builder.given and s in value.free_symbols
        )
        return Reading(value, builder.numerals.take(tree), new)

    return reading(text, symbols, build)


def read_number(text: str) -> Expr:
    """One exact real number, as an option of the command takes it.

    >>> [read_number(text) for text in ("1e8", "10^8", "1/2", "0,05", "5%", "sqrt(2)")]
    [100000000, 100000000, 1/2, 1/20, 1/20, sqrt(2)]
    """

    def build(source: Source) -> Expr:
        if thousands := re.search(r"(?<![\d.,])[1-9]\d{0,2}(,)\d{3}(?![\d,])", text):
            raise Unreadable(thousands.start(1), "this comma could be a decimal point or mark thousands; leave it out")
        tree = source.tree(decimal_comma=True)
        value = source.builder.formula(tree)
        for leaf in leaves(tree):
            if kind(leaf) == "NAME" and name_key(leaf) in source.builder.symbols:
                raise Unreadable(leaf, f"expected a number, but found the symbol {leaf}")
        return value

    return reading(text, (), build)


class Source:
    """One text, and the builder that gives its tree a meaning."""

    def __init__(self, text: str, symbols: Iterable[Expr]) -> None:
        self.text = text.translate(_FULL_WIDTH)
        self.builder = Sets({name_key(str(symbol)): symbol for symbol in symbols})

    def tree(self, decimal_comma: bool = False, naming: bool = False, laws: Collection[str] = ()) -> Node:
        """With `naming`, any long word may be a new symbol. `laws` are the names that may be called as laws."""
        tokens = tokenise(Words(self.text, self.builder.symbols, naming, laws), decimal_comma)
        if not tokens:
            raise Unreadable(len(self.text), "there is nothing to read")
        return parse(tokens, self.text)

    def take_definitions(self) -> None:
        """Give each name in a closing `where u = …` its value, and leave only the text before it."""
        main, definitions = split_definitions(self.text, self.builder.symbols)
        trees = {}
        for name, text in definitions:
            self.text = text
            trees[name_key(name)] = self.tree()
        while trees:
            uses = {key: {name_key(n) for n in leaves(tree) if kind(n) == "NAME"} for key, tree in trees.items()}
            ready = next((key for key in trees if uses[key].isdisjoint(trees)), None)
            if ready is None:
                raise Unreadable(next(iter(trees.values())), "this definition depends on itself")
            self.builder.symbols[ready] = _meaning(self.builder, trees.pop(ready), "formula")
        self.text = main


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InvalidInput(f"cannot read '{brief(text, 40)}': it is past the limit of {MAX_CHARACTERS} characters")


def reading(text: str, symbols: Iterable[Expr], build: Callable[[Source], Built]) -> Built:
    """What `build` makes of the text. Every failure comes out as `InvalidInput`."""
    check_length(text)

    def work() -> Built:
        try:
            return build(Source(text, symbols))
        except Unreadable as error:
            raise InvalidInput(f"cannot read {_place(text, error.offset)}: {error}") from None

    try:
        return guarded(work, DEFAULT_SECONDS)
    except InternalError:
        raise
    except Unsupported as error:
        cause = "it takes too long to work out" if isinstance(error, OutOfTime) else error
        raise InvalidInput(f"cannot read '{_shown(text)}': {cause}") from None


def _meaning(builder: Sets, tree: Node, expected: Expected) -> Basic:
    if expected == "condition":
        return builder.condition(tree)
    if expected == "rule":
        entry = listed(tree)[0]
        has_cases = any(kind(leaf) in ("IF", "OTHERWISE") for leaf in leaves(tree))
        expected = "region" if not has_cases and (is_condition(entry) or builder.is_set(entry)) else "formula"
    if expected == "region":
        return region(builder, tree)
    if kind(tree) == "chain" and set(tree.children[1::2]) <= {"==", "≈"}:
        return first_side(builder, tree)
    return builder.formula(bare(tree) if is_condition(tree) and first(tree) != "[" else tree)


def _place(text: str, offset: int) -> str:
    # The command puts a space before a value that starts with a minus, so columns count from the first character.
    lines = text[:offset].lstrip().lstrip("\ufeff").split("\n")
    line = f"line {len(lines)}, " if len(lines) > 1 else ""
    start = max(0, offset - 50) if len(text) > 80 else 0
    return f"'{'...' * (start > 0)}{_shown(text[start:])}' at {line}column {len(lines[-1]) + 1}"


def _shown(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in brief(text.lstrip("\ufeff"), 80))
