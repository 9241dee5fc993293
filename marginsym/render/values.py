"""Any value of a step as boxes. Implicit roots get names here, which last for one document."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

from mpmath import nstr
from sympy import CRootOf, Dummy, Expr, FiniteSet, Float, N, Rational, S
from sympy.core.evalf import PrecisionExhausted

from marginsym.errors import Unsupported
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.signs.sign import is_infinite
from marginsym.render import boxes, markup
from marginsym.render.boxes import Glyph, Row
from marginsym.render.names import abbreviated, long_and_repeated, symbols_in
from marginsym.render.notation import Notation
from marginsym.render.printer import decimal
from marginsym.render.ranges import left_to_right
from marginsym.render.sets import SetPrinter
from marginsym.steps import Approximately, Cases, Evaluated, Maths

_DIGITS, _MOST_DIGITS, _GUARD_DIGITS = 4, 10, 5
_MOST_DECIMALS = 6
_ABOUT = boxes.relation("≈")


@dataclass(frozen=True)
class Definition:
    """What a name stands for: the `noun` of `equation`, in `place`. A constant has a `size`."""

    name: Row
    noun: str
    equation: Row
    place: Row
    size: Row


class ValuePrinter(SetPrinter):
    def __init__(self, notation: Notation, subject: object) -> None:
        """The subject is all that will be printed, so that new names can avoid its symbols."""
        super().__init__()
        self.notation = notation
        self.special: set[str] = set()
        self._subject = subject
        self._names: dict[Expr, Row] = {}
        self._unexplained: list[Expr] = []
        self._sized: set[Expr] = set()
        self._taken: set[str] | None = None
        self._long = long_and_repeated(subject)
        self._abbreviations: dict[Expr, Dummy] = {}
        self._unexpanded: list[Expr] = []

    def _print(self, value: object) -> Row:
        if self._long and isinstance(value, Expr):
            value = abbreviated(value, self._long, self._abbreviation)
        return super()._print(value)

    def _abbreviation(self, long: Expr) -> Dummy:
        if long not in self._abbreviations:
            symbol = self._abbreviations[long] = Dummy(f"w{len(self._abbreviations)}")
            levels = [level for level in long.free_symbols if level.name == "t"]
            self._names[symbol] = self._fresh_name(self._long[long]) + (self._arguments(levels) if levels else ())
            self._unexpanded.append(long)
        return self._abbreviations[long]

    def _print_Dummy(self, symbol: Dummy) -> Row:
        return self._names.get(symbol) or self._print_Symbol(symbol)

    def new_abbreviations(self) -> Iterator[Row]:
        """The equations that define the names of long formulas, for those that have come up since the last call."""
        while self._unexpanded:
            long = self._unexpanded.pop(0)
            parts = [abbreviated(part, self._long, self._abbreviation) for part in long.args]
            written = long if parts == list(long.args) else long.func(*parts)
            size = () if long in self._sized else self._size(long)
            yield *self._names[self._abbreviations[long]], boxes.EQUALS, *super()._print(written), *size

    def formula(self, template: str, values: Mapping[str, object]) -> Row:
        return markup.read(template, lambda name: self.row(values[name]), self.notation)

    def new_definitions(self) -> Iterator[Definition]:
        """The definitions of the names that have come up since the last call, and of those that they use."""
        while self._unexplained:
            value = self._unexplained.pop(0)
            size = () if value in self._sized else self._size(value)
            if isinstance(value, CRootOf):
                function, level, (low, high) = value.expr, S.Zero, value.poly.intervals()[value.index][0]
            else:
                function, level, low, high = value.function, value.level, value.low, value.high
            closed = isinstance(value, Inverse)
            left = "[" if closed and not is_infinite(low) else "("
            right = "]" if closed and not is_infinite(high) else ")"
            place = (boxes.Fenced(left, boxes.snug(boxes.listed([self.row(low), self.row(high)])), right),)
            noun = "solution" if closed else "root"
            yield Definition(self._names[value], noun, self._equation(function, level), place, size)

    def _equation(self, function: Expr, level: Expr) -> Row:
        """function = level, or cos x = x in place of cos x − x = 0."""
        if level == 0 and function.is_Add and not function.is_polynomial():
            below = [term for term in function.args if term.could_extract_minus_sign()]
            if 0 < len(below) < len(function.args):
                level = -function.func(*below)
                function, level = sorted([function + level, level], key=lambda side: side.is_polynomial() is True)
        return (*self.row(function), boxes.EQUALS, *self.row(level))

    def _print_Root(self, value: Expr) -> Row:
        if value not in self._names:
            symbols = sorted(value.free_symbols, key=lambda symbol: (str(symbol) != "t", str(symbol)))
            name = self._fresh_name([value.variable.name[:1], *"uvw"] if symbols else "rsz")
            self._names[value] = name + (self._arguments(symbols) if symbols else ())
            self._unexplained.append(value)
        return self._names[value]

    _print_Inverse = _print_Root

    def _print_ComplexRootOf(self, value: CRootOf) -> Row:
        return self._print_Root(value) if value.is_real else self.emptyPrinter(value)

    def _fresh_name(self, letters: Iterable[str]) -> Row:
        if self._taken is None:
            self._taken = {symbol.name for symbol in symbols_in(self._subject)}
        indexed = {name.rstrip("0123456789[]_") for name in self._taken if name.rstrip("]")[-1:].isdigit()}
        letter = next((letter for letter in letters if letter.isalpha() and letter not in indexed), "ξ")
        used = {name[0] for name in self._names.values()}
        names = (boxes.scripted((Glyph(letter),), boxes.number(index)) for index in count(1))
        return next(name for name in names if name[0] not in used)

    def _print_Phi(self, call: Expr) -> Row:
        self.special.add("Φ")
        return self._print_Function(call)

    def _print_PhiInverse(self, call: Expr) -> Row:
        self.special.add("Φ")
        return super()._print_PhiInverse(call)

    def _print_LambertW(self, call: Expr) -> Row:
        self.special.add("W₀" if len(call.args) == 1 else "W₋₁")
        return super()._print_LambertW(call)

    def _print_Function(self, call: Expr) -> Row:
        self.special.add(f"{call.func.__name__}/{len(call.args)}")
        return super()._print_Function(call)

    def _print_Maths(self, formula: Maths) -> Row:
        return self.formula(formula.template, formula.values)

    def _print_Cases(self, cases: Cases) -> Row:
        rows = boxes.abridged(cases.rows, boxes.MOST_CASES)
        return boxes.cases([row and (self.row(row[0]), self._where(row[1])) for row in rows])

    def _where(self, condition: object) -> Row:
        return boxes.words("otherwise") if condition is True or condition is S.true else self.row(condition)

    def _print_Evaluated(self, evaluated: Evaluated) -> Row:
        value = evaluated.value
        if isinstance(value, list):
            return self._print([Evaluated(item) for item in value])
        if isinstance(value, FiniteSet) and any(map(_is_opaque, value.args)) and len(value) <= _MOST_DECIMALS:
            points = left_to_right(value.args, lambda point: point)
            sizes = [_decimal(point) if _is_opaque(point) else boxes.slashed(self.row(point)) for point in points]
            if all(sizes):
                self._sized.update(points)
                return *self.row(value), _ABOUT, boxes.Fenced("{", boxes.listed(sizes), "}")
        size = self._size(value)
        if size:
            self._sized.add(value)
        return self.row(value) + size

    def _print_Approximately(self, approximation: Approximately) -> Row:
        return self._size(approximation.value)

    def _size(self, value: Expr) -> Row:
        """The sign ≈ and a decimal, for a constant whose size a reader cannot tell."""
        size = _decimal(value) if _is_opaque(value) else ()
        return size and (_ABOUT, *size)

    def _print_str(self, text: str) -> Row:
        return boxes.words(text)

    def _print_int(self, value: int | Fraction) -> Row:
        return self._print(Rational(value.numerator, value.denominator))

    _print_Fraction = _print_int

    def _print_float(self, value: float) -> Row:
        return self._print(Float(value))

    def _print_list(self, items: list[object]) -> Row:
        return boxes.listed(self.elided(items))

    def _print_tuple(self, items: tuple[object, ...]) -> Row:
        return boxes.bracketed(boxes.snug(self._print(list(items))))

    def _print_frozenset(self, labels: Iterable[object]) -> Row:
        return self.braced(sorted(labels, key=_label_order))

    _print_set = _print_frozenset

    def _print_dict(self, table: dict[object, object]) -> Row:
        return self.braced([Maths("{key} ↦ {value}", {"key": key, "value": value}) for key, value in table.items()])

    def emptyPrinter(self, value: object) -> Row:
        return self._print(value._as_maths()) if hasattr(value, "_as_maths") else super().emptyPrinter(value)


def _is_opaque(value: object) -> bool:
    if not isinstance(value, Expr) or value.free_symbols or value.is_Float or is_infinite(value):
        return False
    return not value.is_Rational or not (value.q <= 100 or value.q in (10**3, 10**4, 10**5, 10**6) or abs(value.p) == 1)


def _decimal(value: Expr) -> Row:
    """Four digits, or more where those would look like a whole number: 0.99997 is not 1.000. Empty if unknown."""
    for digits in range(_DIGITS, _MOST_DIGITS + 1):
        try:
            close = N(value, digits + _GUARD_DIGITS, maxn=2000, strict=True)
        except (PrecisionExhausted, Unsupported):
            return ()
        if not close.is_Float:
            return ()
        text = nstr(close.num, digits, strip_zeros=False, min_fixed=-5, max_fixed=_MOST_DIGITS)
        if "e" in text or not text.rstrip("0").endswith("."):
            break
    return decimal(text)


def _label_order(label: object) -> tuple[int, object]:
    return (0, label) if isinstance(label, int | float | Fraction | Rational) else (1, str(label))
