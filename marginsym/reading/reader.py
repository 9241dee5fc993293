"""From text to SymPy: all of the text is read, or `InvalidInput` names the column where reading stops."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from sympy import Basic, Expr

from marginsym.errors import InternalError, InvalidInput, OutOfTime, Unsupported, brief
from marginsym.limits import DEFAULT_SECONDS, guarded
from marginsym.reading.meaning.formulas import CONSTANTS
from marginsym.reading.meaning.numerals import Decimal, Numerals
from marginsym.reading.meaning.operators import root_in_words
from marginsym.reading.meaning.regions import region
from marginsym.reading.meaning.sets import SetBuilder
from marginsym.reading.syntax.definitions import TypedDefinition, split_definitions
from marginsym.reading.syntax.grammar import parse
from marginsym.reading.syntax.left_side import without_left_side
from marginsym.reading.syntax.phrases import THOUSANDS, without_wording
from marginsym.reading.syntax.tokens import tokenise
from marginsym.reading.syntax.trees import (
    Node,
    Unreadable,
    bare,
    first,
    is_balanced,
    is_condition,
    kind,
    leaves,
    listed,
)
from marginsym.reading.syntax.vocabulary import coordinate_names, name_key
from marginsym.reading.syntax.words import Words, check_backslashes

# Pages more than any typed answer, and short enough for the patterns that scan the whole text.
MAX_CHARACTERS = 20_000
# Our own answers may hold very long integers. Python's arithmetic on longer ones would outlast the time limit.
MAX_WITH_LONG_NUMBERS = 200_000
_LONG_NUMBER = re.compile(r"[0-9]{20,}")

# East Asian keyboards type these twins of the ASCII characters.
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}

Expected = Literal["number", "formula", "region", "condition", "rule"]
Built = TypeVar("Built")


@dataclass(frozen=True)
class Reading:
    """What a text means, the decimals in it from left to right, and the symbols in it that were not known.

    `label` is the opening that was passed over, such as `The risk is` or `P(M ≤ t) =`. A text `is_unworked` if it
    leaves an integral, an endless sum or a root of an equation for the reader to work out.

    >>> read("15.9%", "number")
    Reading(value=159/1000, decimals=(Decimal(value=159/1000, places=3),), new_symbols=())
    """

    value: Basic
    decimals: tuple[Decimal, ...]
    new_symbols: tuple[Expr, ...]
    label: str = field(default="", repr=False)
    is_unworked: bool = field(default=False, repr=False)


def read(
    text: str,
    expected: Expected = "formula",
    symbols: Iterable[Expr] = (),
    *,
    in_space: bool = False,
    moved: Mapping[int, Expr] | None = None,
) -> Reading:
    r"""Read plain, LaTeX or Unicode maths. Names match the `symbols`, and any other name is a new plain symbol.

    | `expected` | the value |
    | --- | --- |
    | `"formula"` | an expression |
    | `"number"` | the same, but a comma between digits and outside brackets is a decimal point |
    | `"condition"` | a condition |
    | `"region"` | a set or a condition, whichever was written; numbers alone are the set of them |
    | `"rule"` | a set, a condition or an expression |

    A power such as `x**(1/3)` in the value stands for the real root, as it does throughout the package.
    With several features, `in_space`, `(0, 1)` alone is a point. `moved` has a factor for the decimals at some offsets.

    >>> from sympy import Symbol
    >>> read(r"P(M \le t) = t(2 - t)", "formula", [Symbol("t")]).value
    t*(2 - t)
    >>> read("(-∞, 0] ∪ {½}", "region").value
    Union({1/2}, Interval(-oo, 0))
    >>> read("2 + * 3")
    Traceback (most recent call last):
    marginsym.errors.InvalidInput: cannot read '2 + * 3' at column 5: expected a number, a name or a bracket, but ...
    """

    def build(source: SourceText) -> Reading:
        builder, typed = source.builder, source.text
        builder.numerals = Numerals(moved)
        source.text = without_wording(source.text, expected, builder.symbols)
        defined = source.take_definitions()
        source.text = without_left_side(source.text, builder.symbols, expected, defined)
        label = typed[: len(source.text) - len(source.text.lstrip())].strip()
        value = _meaning(builder, source.tree(decimal_comma=expected == "number"), expected, in_space, bool(label))
        new = tuple(s for s in source.symbols if s not in builder.given and s in value.free_symbols)
        return Reading(value, builder.numerals.decimals, new, label, bool(builder.unworked))

    return reading(text, symbols, build)


def read_number(text: str) -> Expr:
    """One exact real number, as an option of the command takes it.

    >>> [read_number(text) for text in ("1e8", "10^8", "1/2", "0,05", "5%", "sqrt(2)")]
    [100000000, 100000000, 1/2, 1/20, 1/20, sqrt(2)]
    """

    def build(source: SourceText) -> Expr:
        tree = source.tree(decimal_comma=True)
        value = source.builder.formula(tree)
        for leaf in leaves(tree):
            if kind(leaf) == "NAME" and name_key(leaf) in source.builder.symbols:
                raise Unreadable(leaf, f"expected a number, but found the symbol {leaf}")
        return value

    check_comma(text)
    return reading(text, (), build)


def check_comma(text: str) -> None:
    """Refuse 10,455 as a number, where no right answer can tell which was meant."""
    check_length(text)
    for found in THOUSANDS.finditer(text):
        if found[0].count(",") == 1 and "!" not in found[0] and not text.startswith(".", found.end()):
            place = _place(text, text.index(",", found.start()))
            if is_balanced(text[: found.start()]):
                raise InvalidInput(
                    f"cannot read {place}: this comma could be a decimal point or mark thousands; leave it out"
                )


class SourceText:
    """One text, and the builder that gives its tree a meaning."""

    def __init__(self, text: str, symbols: Iterable[Expr]) -> None:
        self.text = text.translate(_FULL_WIDTH)
        known = {name_key(str(symbol)): symbol for symbol in symbols}
        self.builder = SetBuilder(known | coordinate_names(known.values(), self.text) | known)
        check_backslashes(self.text, known)

    @property
    def symbols(self) -> tuple[Expr, ...]:
        """Those that were given and those that have come up, each once."""
        return tuple(dict.fromkeys(symbol for symbol in self.builder.symbols.values() if symbol.is_Symbol))

    def tree(self, decimal_comma: bool = False, naming: bool = False, laws: Collection[str] = ()) -> Node:
        """With `naming`, any long word may be a new symbol. `laws` are the names that may be called as laws."""
        tokens = tokenise(Words(self.text, self.builder.symbols, naming, laws), decimal_comma)
        if not tokens:
            raise Unreadable(len(self.text), "there is nothing to read")
        return parse(tokens, self.text)

    def take_definitions(self) -> set[str]:
        """Give each name in a closing `where u = …` its value, leave only the text before it, and list the names.

        A definition is read after those that it uses, in whatever order they were typed.
        """
        main, definitions = split_definitions(self.text, self.builder.symbols)
        pending = {name_key(one.name): (one, [self._tree_of(text) for text in one.texts]) for one in definitions}
        defined = set(pending)
        while pending:
            ready = next((key for key, (_, trees) in pending.items() if not _names(trees).keys() & pending), None)
            if ready is None:
                raise Unreadable(next(iter(pending.values()))[1][0], "this definition depends on itself")
            self.builder.symbols[ready] = self._defined(*pending.pop(ready), defined)
        self.text = main
        return defined

    def _tree_of(self, text: str) -> Node:
        """The tree of a part of the text, which has blanks before it to keep its columns."""
        self.text = text
        return self.tree()

    def _defined(self, definition: TypedDefinition, trees: list[Node], defined: set[str]) -> Expr:
        """The value of a name, from its formula or from its equation and interval."""
        if len(trees) == 1:
            return _meaning(self.builder, trees[0], "formula", False, False)
        equation, place = trees
        others = {*defined, *map(name_key, definition.arguments), *CONSTANTS}
        unknowns = {key: name for key, name in _names([equation]).items() if key not in others}
        if len(unknowns) != 1 and "x" not in unknowns:
            raise Unreadable(equation, "it is not clear for which name this equation is solved; call it x")
        return root_in_words(self.builder, equation, unknowns.get("x") or unknowns.popitem()[1], place)


def check_length(text: str) -> None:
    """Refuse a text past the limits of length, before any pattern is run on it."""
    for limit, counted in ((MAX_WITH_LONG_NUMBERS, text), (MAX_CHARACTERS, _LONG_NUMBER.sub("0" * 20, text))):
        if len(counted) > limit:
            raise InvalidInput(f"cannot read '{brief(text, 40)}': it is past the limit of {limit} characters")


def reading(text: str, symbols: Iterable[Expr], build: Callable[[SourceText], Built]) -> Built:
    """What `build` makes of the text. Every failure comes out as `InvalidInput`."""
    check_length(text)

    def work() -> Built:
        try:
            return build(SourceText(text, symbols))
        except Unreadable as error:
            raise InvalidInput(f"cannot read {_place(text, error.offset)}: {error}") from None

    try:
        return guarded(work, DEFAULT_SECONDS)
    except InternalError:
        raise
    except Unsupported as error:
        cause = "it takes too long to work out" if isinstance(error, OutOfTime) else error
        raise InvalidInput(f"cannot read '{_shown(text)}': {cause}") from None


def _names(trees: Iterable[Node]) -> dict[str, Node]:
    """The names in the trees, by their keys."""
    return {name_key(leaf): leaf for tree in trees for leaf in leaves(tree) if kind(leaf) == "NAME"}


def _meaning(builder: SetBuilder, tree: Node, expected: Expected, in_space: bool, is_named: bool) -> Basic:
    """The value of a whole text. It `is_named` if a left-hand side was passed over."""
    if expected == "condition":
        return builder.condition(tree)
    if expected == "rule":
        entry = listed(tree)[0]
        has_cases = any(kind(leaf) in ("IF", "OTHERWISE") for leaf in leaves(tree))
        expected = "region" if not has_cases and (is_condition(entry) or builder.is_set(entry)) else "formula"
    if expected == "region":
        return region(builder, tree, in_space, is_named)
    return builder.formula(bare(tree) if is_condition(tree) and first(tree) != "[" else tree)


def _place(text: str, offset: int) -> str:
    """The text near an offset, with its line and column, for a message."""
    # The command puts a space before a value that starts with a minus, so columns count from the first character.
    lines = text[:offset].lstrip().lstrip("\ufeff").split("\n")
    line = f"line {len(lines)}, " if len(lines) > 1 else ""
    start = max(0, offset - 50) if len(text) > 80 else 0
    return f"'{'...' * (start > 0)}{_shown(text[start:])}' at {line}column {len(lines[-1]) + 1}"


def _shown(text: str) -> str:
    """A text cut to fit a message, without control characters."""
    return "".join(character if character.isprintable() else "?" for character in brief(text.lstrip("\ufeff"), 80))
