"""The blackboard markup of `marginsym.steps`, read into boxes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from marginsym.render.alphabet import LARGE, PLUSES, PRODUCTS, RELATIONS, SMALL_FRACTIONS, SUBSCRIPTS, SUPERSCRIPTS
from marginsym.render.formulas.conditional import INDEXED, Condition
from marginsym.render.formulas.names import Lettering, glyph_of, is_a_letter
from marginsym.render.formulas.tokens import END, WORDS, Token, tokens_of
from marginsym.render.notation import MEASURES, Notation
from marginsym.render.tree import boxes
from marginsym.render.tree.boxes import (
    OPERANDS,
    Element,
    Elements,
    Fenced,
    Fraction,
    Glyph,
    Kind,
    Radical,
    Scripted,
    kind,
    number,
)
from marginsym.render.tree.fractions import lightened, snug

_FULL_SIZE = str.maketrans({small: full for table in (SUPERSCRIPTS, SUBSCRIPTS) for full, small in table.items()})
_CLOSERS = {"(": ")]", "[": "])", "{": "}", "⌈": "⌉", "⌊": "⌋", "⟨": "⟩", "|": "|", "‖": "‖"}
_KINDS: list[tuple[dict[str, str], Kind]] = [
    (RELATIONS, "relation"),
    (PLUSES, "plus"),
    (PRODUCTS, "times"),
    (LARGE, "large"),
]


@dataclass(frozen=True)
class _Value:
    """What a placeholder stands for. It gets brackets once its neighbours are known."""

    row: Elements


_Item = Element | _Value


@dataclass(frozen=True)
class Style:
    """How one passage of a document writes the letters of its templates."""

    notation: Notation
    letters: Lettering
    condition: Condition | None = None
    # Those of the model, in place of ⊖ and ⊕.
    labels: tuple[Elements, ...] = ()


def read(template: str, value: Callable[[str], Elements], style: Style) -> Elements:
    """The boxes of a formula, where `value` gives those of each placeholder."""
    return _without_echoes(_Reader(tokens_of(template), value, style).row(""))


class _Reader:
    def __init__(self, tokens: Sequence[Token], value: Callable[[str], Elements], style: Style) -> None:
        self.tokens, self.value, self.style = [*reversed(tokens)], value, style
        self.integrating = False

    def peek(self) -> Token:
        return self.tokens[-1] if self.tokens else END

    def at(self, signs: str) -> bool:
        return self.peek().sort == "sign" and self.peek().text in signs

    def row(self, closers: str) -> Elements:
        items: list[_Item] = []
        while self.tokens and not (self.at(closers) and (closers not in "|‖" or _ends_operand(items))):
            token = self.tokens.pop()
            if token.sort in ("quoted", "word"):
                items += self._words(token, items)
                continue
            if token.spaced > 1 and items:
                items.append(boxes.QUAD if token.spaced == 2 else boxes.WIDE)
            item = self._with_scripts(self._item(token, items))
            condition = self.style.condition
            items += self._conditional(token.text, item, condition) if condition and token.sort == "sign" else [item]
        return _stack_fractions(items)

    def _conditional(self, sign: str, item: _Item, condition: Condition) -> list[_Item]:
        """The item that starts with this sign and, if they take the condition, the brackets after it."""
        primes = [Glyph(self.tokens.pop().text)] if self.at("′") else []
        if condition.reaches(sign) and self.at("([") and not self.peek().spaced:
            brackets = self._fenced(self.tokens.pop().text, opens_term=False)
            assert isinstance(brackets, Fenced)
            return [item, *primes, replace(brackets, body=condition.in_brackets(sign, brackets.body, bool(primes)))]
        is_an_event = sign == "{" and isinstance(item, Fenced) and boxes.has(item.body, "relation")
        if (sign in INDEXED or is_an_event) and not isinstance(item, _Value):
            item = condition.as_an_index(item)
        return [item, *primes]

    def _words(self, token: Token, items: list[_Item]) -> list[_Item]:
        after_comma = bool(items) and _kind(items[-1]) == "comma"
        apart = bool(items) and (token.spaced > 1 or (after_comma and bool(token.spaced)))
        tied = ("relation", "plus", "comma", "gap", "times", "words")
        before = " " if token.spaced and items and not apart and _kind(items[-1]) not in tied else ""
        following = self.peek()
        after = " " if following.spaced == 1 and following.text not in RELATIONS | PLUSES else ""
        text = Glyph(re.sub(" +", " ", before + (token.text.lstrip() if apart else token.text) + after), "words")
        return [*([boxes.QUAD] if apart else []), self._with_scripts(text)]

    def _item(self, token: Token, items: list[_Item]) -> _Item:
        text = token.text
        if token.sort == "value":
            return _Value(self.value(text))
        if token.sort in ("number", "function"):
            return Glyph(text, "number" if token.sort == "number" else "function")
        if token.sort in ("quoted", "word"):
            return Glyph(text, "words")
        if text == "|" and self._is_unpaired(token):
            return boxes.GIVEN
        if text in _CLOSERS:
            return self._fenced(text, opens_term=not items or _kind(items[-1]) not in {*OPERANDS, "slash"})
        if text == "√" and self.tokens:
            grouped = self.at("(")
            first = self.tokens.pop()
            body = self.row(")") if grouped else _row(self._item(first, []))
            del self.tokens[len(self.tokens) - grouped :]
            return Radical(body)
        if text in SMALL_FRACTIONS:
            return Fraction(number(SMALL_FRACTIONS[text][0]), number(SMALL_FRACTIONS[text][1]), small=True)
        if text == "ⅆ" or (text == "d" and self._is_differential(token)):
            return Glyph("d", "differential")
        return self._in_notation(text) or self._sign(text, items)

    def _is_differential(self, d: Token) -> bool:
        before_a_name = self.peek().sort == "value" or self.peek().text.isalpha()
        return self.integrating and bool(d.spaced) and not self.peek().spaced and before_a_name

    def _is_unpaired(self, bar: Token) -> bool:
        return bool(bar.spaced and self.peek().spaced) or not any(token.text == "|" for token in self.tokens)

    def _fenced(self, left: str, opens_term: bool) -> _Item:
        body = self.row(_CLOSERS[left])
        if not self.tokens:
            return _Value((Glyph(left), *body))
        right, following = self.tokens.pop().text, self.peek()
        is_factor = following.sort in ("value", "function") or following.text.isalpha() or self.at("([|∫Σ∑√")
        # The brackets of (2/γ)√n only hold the fraction together.
        if left == "(" and opens_term and is_factor and len(body) == 1 and isinstance(body[0], Fraction):
            return body[0]
        return Fenced(left, snug(_without_echoes(body)), right)

    def _in_notation(self, text: str) -> _Item | None:
        notation, letters = self.style.notation, self.style.letters
        if text in "⊕⊖":
            if self.style.labels:
                return _Value(self.style.labels[text == "⊕"])
            if notation.labels == "0/1":
                return Glyph("1" if text == "⊕" else "0", "number")
            return _Value((Glyph("+" if text == "⊕" else "−", "sign"), *number(1)))
        if text in "PE" and not self.peek().spaced and (self.at("([{") or self.peek().starts_a_subscript):
            sign = MEASURES[notation.probability][text == "E"]
            return Glyph(MEASURES[r"\mathbb{P}"][text == "E"] if letters.is_theirs(sign) else sign, "function")
        if text == "e" and not self.peek().starts_a_subscript:
            return self._exponential() if letters.is_theirs(text) else Glyph(text)
        return Glyph(text) if text in "oO" and self.at("(") else None

    def _exponential(self) -> _Value:
        """A power of e, where a symbol has that name."""
        is_raised = self.at("^")
        del self.tokens[len(self.tokens) - is_raised :]
        return _Value((Glyph("exp", "function"), *boxes.bracketed(self._script() if is_raised else number(1))))

    def _sign(self, text: str, items: list[_Item]) -> Glyph:
        self.integrating |= text in "∫∬∭∮"
        if text in "+−±∓" and not (_ends_operand(items) or (items and _kind(items[-1]) == "words" == self.peek().sort)):
            return Glyph(text, "sign")
        if text in ",;.":
            return Glyph(text, "comma")
        if text in "ΣΠ" and (self.at("_") or self.peek().sort == "below" or self._is_at_term()):
            return Glyph("∑" if text == "Σ" else "∏", "large")
        if text == "/":
            return boxes.SLASH
        if is_a_letter(text):
            return glyph_of(self.style.letters.ours(text))
        if text[1:] and is_a_letter(text[0]):  # a letter with an accent follows the bare one
            return Glyph(self.style.letters.ours(text[0]) + text[1:], "letter")
        return Glyph(text, next((sort for signs, sort in _KINDS if text in signs), "letter"))

    def _is_at_term(self) -> bool:
        """Whether a term follows after a space, as it does a sum's sign and not a covariance matrix."""
        following = self.peek()
        return following.spaced > 0 and (following.sort != "sign" or following.text.isalpha() or self.at("(|"))

    def _with_scripts(self, item: _Item) -> _Item:
        while self.peek().sort in ("above", "below") or (self.at("^_") and len(self.tokens) > 1):
            token = self.tokens.pop()
            if token.sort == "sign":
                script = self._script()
            else:
                script = read(token.text.translate(_FULL_SIZE), self.value, self.style)
            above = token.sort == "above" or token.text == "^"
            (item,) = boxes.scripted(_row(item), () if above else script, script if above else ())
        return item

    def _script(self) -> Elements:
        token = self.tokens.pop()
        row = _row(self._item(token, []))
        operand = self.peek().sort in ("number", "value") or self.peek().text.isalpha()
        if token.text == "−" and operand and not self.peek().spaced:
            row = _join([row[0], self._item(self.tokens.pop(), [])])
        return _bare(row) if token.sort == "sign" else row


def _without_echoes(row: Elements) -> Elements:
    """a = a = b as a = b, and a = a as a. Two values that SymPy tells apart may look the same in print."""
    ends = [-1, *(index for index, box in enumerate(row) if kind(box) in ("relation", "comma", "gap")), len(row)]
    for start, middle, stop in zip(ends, ends[1:], ends[2:], strict=False):
        if row[middle] == boxes.EQUALS and _terms(row[start + 1 : middle]) == _terms(row[middle + 1 : stop]):
            return _without_echoes(row[:middle] + row[stop:])
    return row


def _terms(side: Elements) -> Counter[Elements]:
    """The parts between the plus signs, whose order makes no difference."""
    cuts = [0, *(index for index, box in enumerate(side) if box == boxes.PLUS), len(side)]
    return Counter(side[start + bool(start) : stop] for start, stop in pairwise(cuts))


def _row(item: _Item) -> Elements:
    return item.row if isinstance(item, _Value) else (item,)


def _bare(row: Elements) -> Elements:
    """The row without round brackets that only group it."""
    box = row[0] if len(row) == 1 else None
    grouped = isinstance(box, Fenced) and box.left + box.right == "()"
    return box.body if isinstance(box, Fenced) and grouped else row


def _kind(item: _Item) -> str:
    if not isinstance(item, _Value):
        return kind(item)
    if item.row and kind(item.row[0]) in ("relation", "plus", "comma", "gap"):
        return kind(item.row[0])
    return "words" if all(kind(box) == "words" for box in item.row) else "group"


def _ends_operand(items: list[_Item]) -> bool:
    if items and isinstance(items[-1], _Value):
        return bool(items[-1].row) or _ends_operand(items[:-1])
    if items and isinstance(items[-1], Glyph) and items[-1].kind == "words":
        return not re.search(rf"\b({WORDS}) *$", items[-1].text)
    return bool(items) and _kind(items[-1]) in ("letter", "number", "name", "group")


def _stack_fractions(items: list[_Item]) -> Elements:
    """The row with a stacked fraction for each slash whose reach is beyond doubt."""
    done: list[_Item] = []
    rest = items[::-1]
    while rest:
        item = rest.pop()
        if item == boxes.SLASH:
            top, bottom = _factors(done)[::-1], _factors(rest)
            whole = len(bottom) == 1 or (len(bottom) == 2 and _kind(bottom[0]) != "number" and _is_call(bottom[1]))
            chained = len(done) > len(top) and done[-len(top) - 1] == boxes.SLASH
            if top and whole and not chained and not (len(top) > 1 and boxes.is_open_ended(_join(top))):
                del done[-len(top) :], rest[-len(bottom) :]
                item = Fraction(lightened(_bare(_join(top))), lightened(_bare(_join(bottom))))
        done.append(item)
    return _join(done)


def _is_call(item: _Item) -> bool:
    return isinstance(item, Fenced) and item.left in "(["


def _factors(items: list[_Item]) -> list[_Item]:
    """The run of factors at the end of a list, from the last one back."""
    run: list[_Item] = []
    for item in reversed(items):
        if _kind(item) not in OPERANDS - {"large"} or _is_ranging(item):
            break
        run.append(item)
    return run


def _join(items: list[_Item]) -> Elements:
    """The items as one row, in which each value keeps its meaning."""
    row: list[Element] = []
    for index, item in enumerate(items):
        part = _row(item)
        after = items[index + 1] if index + 1 < len(items) else None
        if isinstance(item, _Value) and part:
            part = _placed(part, row, None if after is None else _kind(after))
        if row and part and _needs_dot(row[-1], part[0]):
            row.append(boxes.TIMES)
        match row[-1:], part[:1]:
            case [Glyph(before, "words")], [Glyph(text, "words")]:
                row[-1], part = Glyph(before + text, "words"), part[1:]
        row += part
    return tuple(row)


def _needs_dot(before: Element, box: Element) -> bool:
    """Whether a number follows another factor, with which it might read as one number or a mixed number."""
    return kind(before) in ("number", "letter", "group") and (kind(box) == "number" or isinstance(box, Fraction))


def _placed(value: Elements, row: list[Element], after: str | None) -> Elements:
    """A value with the brackets that it needs after `row`. A plus before a negative value is taken off the row."""
    if boxes.has(value, "relation", "comma") or kind(value[0]) == "plus":
        return value
    before = kind(row[-1]) if row else None
    is_sum, negative = boxes.has(value, "plus"), kind(value[0]) == "sign"
    multiplied = before in {*OPERANDS, "times", "slash", "sign"} or (bool(row) and row[-1] == boxes.MINUS)
    multiplies = after in {*OPERANDS, "times", "slash"}
    if (is_sum or negative) and multiplied and (is_sum or before != "large"):
        return boxes.bracketed(value)
    if (is_sum and (multiplies or after == "differential")) or (multiplies and boxes.is_open_ended(value)):
        return boxes.bracketed(value)
    if (before == "slash" and not boxes.is_unit(value)) or (before == "function" and _is_loose(row[-1], value)):
        return boxes.bracketed(value)
    if negative and row and row[-1] == boxes.PLUS:
        row.pop()
        return (boxes.MINUS if value[0] == boxes.NEGATIVE else boxes.PLUS, *value[1:])
    return value


def _is_loose(function: Element, argument: Elements) -> bool:
    simple = len(argument) == 1 and isinstance(argument[0], Glyph | Fenced)
    return not simple and not _is_ranging(function)


def _is_ranging(item: _Item) -> bool:
    """Whether this is sup or lim with a subscript, which reaches over a whole term."""
    return isinstance(item, Scripted) and isinstance(item.base, Glyph) and item.base.text in boxes.RANGING
