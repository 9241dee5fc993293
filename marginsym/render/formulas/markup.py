"""The blackboard markup of `marginsym.steps`, read into boxes."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from marginsym.render.alphabet import LARGE, PLUSES, PRODUCTS, RELATIONS, SMALL_FRACTIONS, SUBSCRIPTS, SUPERSCRIPTS
from marginsym.render.notation import MEASURES, Notation
from marginsym.render.tree import boxes
from marginsym.render.tree.boxes import (
    OPERANDS,
    Box,
    Fenced,
    Fraction,
    Glyph,
    Kind,
    Radical,
    Row,
    Scripted,
    kind,
    number,
)
from marginsym.render.tree.fractions import lightened, snug

_FUNCTIONS = (
    "(?:arc?)?(?:sin|cos|tan|cot)h?|lim(?:inf|sup)?|(?:arg)?(?:min|max)|ess ?(?:inf|sup)|supp?|inf|erfc?|exp|log|ln"
    "|sign|sgn|dist|det|dim|vol|mod|Var|Cov"
)
_WORDS = "for|if|as|and|or|where|when|with|otherwise|all|every|since|odd|even|on"
_TOKEN = re.compile(
    r"""(?P<brace>\{\{|\}\})|\{(?P<value>\w+)\}|"(?P<quoted>[^"]*)"|(?P<space>\s+)|(?P<number>[0-9]+(?:\.[0-9]+)?)"""
    rf"|(?P<above>[{''.join(SUPERSCRIPTS.values())}]+)|(?P<below>[{''.join(SUBSCRIPTS.values())}]+)"
    rf"|(?<![^\s(])(?P<word>{_WORDS})(?=[\s.,)]|$)|(?P<function>{_FUNCTIONS})"
    r"|(?P<sign><=|>=|!=|:=|\.\.\.|.[\u0300-\u036f\u20d7]*)"
)
_SPELLINGS = {"-": "−", "–": "−", "<=": "≤", ">=": "≥", "!=": "≠", ":=": "≔", "...": "…", "'": "′"}
_FULL_SIZE = str.maketrans({small: full for table in (SUPERSCRIPTS, SUBSCRIPTS) for full, small in table.items()})
_CLOSERS = {"(": ")]", "[": "])", "{": "}", "⌈": "⌉", "⌊": "⌋", "⟨": "⟩", "|": "|", "‖": "‖"}
_KINDS: list[tuple[dict[str, str], Kind]] = [
    (RELATIONS, "relation"),
    (PLUSES, "plus"),
    (PRODUCTS, "times"),
    (LARGE, "large"),
]


@dataclass(frozen=True)
class _Token:
    sort: str
    text: str
    spaced: int  # The number of spaces before it.


@dataclass(frozen=True)
class _Value:
    """What a placeholder stands for. It gets brackets once its neighbours are known."""

    row: Row


_Item = Box | _Value


def read(template: str, value: Callable[[str], Row], notation: Notation) -> Row:
    """The boxes of a formula, where `value` gives those of each placeholder."""
    tokens, spaced = [], 0
    for found in _TOKEN.finditer(unicodedata.normalize("NFC", template)):
        sort = str(found.lastgroup)
        if sort == "space":
            spaced = len(found[0])
            continue
        text = found[sort]
        if sort in ("brace", "sign"):
            sort, text = "sign", text[0] if sort == "brace" else _SPELLINGS.get(text, text)
        tokens.append(_Token(sort, text, spaced))
        spaced = 0
    return _Reader(tokens, value, notation).row("")


class _Reader:
    def __init__(self, tokens: list[_Token], value: Callable[[str], Row], notation: Notation) -> None:
        self.tokens, self.value, self.notation = tokens[::-1], value, notation
        self.integrating = False

    def peek(self) -> _Token:
        return self.tokens[-1] if self.tokens else _Token("end", "", 0)

    def at(self, signs: str) -> bool:
        return self.peek().sort == "sign" and self.peek().text in signs

    def row(self, closers: str) -> Row:
        items: list[_Item] = []
        while self.tokens and not (self.at(closers) and (closers not in "|‖" or _ends_operand(items))):
            token = self.tokens.pop()
            if token.sort in ("quoted", "word"):
                items += self._words(token, items)
                continue
            if token.spaced > 1 and items:
                items.append(boxes.QUAD if token.spaced == 2 else boxes.WIDE)
            items.append(self._with_scripts(self._item(token, items)))
        return _stack_fractions(items)

    def _words(self, token: _Token, items: list[_Item]) -> list[_Item]:
        after_comma = bool(items) and _kind(items[-1]) == "comma"
        apart = bool(items) and (token.spaced > 1 or (after_comma and bool(token.spaced)))
        tied = ("relation", "plus", "comma", "gap", "times", "words")
        before = " " if token.spaced and items and not apart and _kind(items[-1]) not in tied else ""
        following = self.peek()
        after = " " if following.spaced == 1 and following.text not in RELATIONS | PLUSES else ""
        text = Glyph(re.sub(" +", " ", before + (token.text.lstrip() if apart else token.text) + after), "words")
        return [*([boxes.QUAD] if apart else []), self._with_scripts(text)]

    def _item(self, token: _Token, items: list[_Item]) -> _Item:
        text = token.text
        if token.sort == "value":
            return _Value(self.value(text))
        if token.sort in ("number", "function"):
            return Glyph(text, "number" if token.sort == "number" else "function")
        if token.sort in ("quoted", "word"):
            return Glyph(text, "words")
        if text == "|" and self._is_unpaired(token):
            return boxes.relation("∣")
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
        if text == "d" and self.integrating and token.spaced and not self.peek().spaced and _ends_operand(items):
            return Glyph("d", "differential" if self.peek().sort == "value" or self.peek().text.isalpha() else "letter")
        return self._in_notation(text) or self._sign(text, items)

    def _is_unpaired(self, bar: _Token) -> bool:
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
        return Fenced(left, snug(body), right)

    def _in_notation(self, text: str) -> _Item | None:
        notation = self.notation
        letters = {"η": notation.eta, "M": notation.margin, "α": notation.exponent}
        if text in letters:
            return Glyph(letters[text])
        if text in "⊕⊖":
            if notation.labels == "0/1":
                return Glyph("1" if text == "⊕" else "0", "number")
            return _Value((Glyph("+" if text == "⊕" else "−", "sign"), *number(1)))
        if text in "PE" and not self.peek().spaced and (self.at("([_{") or self.peek().sort == "below"):
            return Glyph(MEASURES[notation.probability][text == "E"], "function")
        return Glyph(text, "function") if text in "ΦΓ" else None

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
                script = read(token.text.translate(_FULL_SIZE), self.value, self.notation)
            above = token.sort == "above" or token.text == "^"
            (item,) = boxes.scripted(_row(item), () if above else script, script if above else ())
        return item

    def _script(self) -> Row:
        token = self.tokens.pop()
        row = _row(self._item(token, []))
        operand = self.peek().sort in ("number", "value") or self.peek().text.isalpha()
        if token.text == "−" and operand and not self.peek().spaced:
            row = _join([row[0], self._item(self.tokens.pop(), [])])
        return _bare(row) if token.sort == "sign" else row


def _row(item: _Item) -> Row:
    return item.row if isinstance(item, _Value) else (item,)


def _bare(row: Row) -> Row:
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
        return not re.search(rf"\b({_WORDS}) *$", items[-1].text)
    return bool(items) and _kind(items[-1]) in ("letter", "number", "name", "group")


def _stack_fractions(items: list[_Item]) -> Row:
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


def _join(items: list[_Item]) -> Row:
    """The items as one row, in which each value keeps its meaning."""
    row: list[Box] = []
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


def _needs_dot(before: Box, box: Box) -> bool:
    """Whether a number follows another factor, with which it might read as one number or a mixed number."""
    return kind(before) in ("number", "letter", "group") and (kind(box) == "number" or isinstance(box, Fraction))


def _placed(value: Row, row: list[Box], after: str | None) -> Row:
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


def _is_loose(function: Box, argument: Row) -> bool:
    simple = len(argument) == 1 and isinstance(argument[0], Glyph | Fenced)
    return not simple and not _is_ranging(function)


def _is_ranging(item: _Item) -> bool:
    """Whether this is sup or lim with a subscript, which reaches over a whole term."""
    return isinstance(item, Scripted) and isinstance(item.base, Glyph) and item.base.text in boxes.RANGING
