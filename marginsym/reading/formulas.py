"""The meaning of a tree where a number or a formula is expected."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from sympy import AccumBounds, Basic, Expr, Integer, Piecewise, Rational, S, Symbol
from sympy.logic.boolalg import And, Boolean

from marginsym.limits import MAX_DIGITS
from marginsym.reading import arithmetic, doubts
from marginsym.reading.functions import FUNCTIONS, INVERSES
from marginsym.reading.trees import (
    Node,
    Unreadable,
    arguments,
    bare,
    brackets,
    called,
    first,
    inside,
    kind,
    last,
    listed,
    unsigned,
)
from marginsym.reading.vocabulary import CONDITION_CALLS, name_key

MAX_TOWER = 3
# The time that SymPy takes over the sign of a constant doubles with each product nested in it.
_MAX_CONSTANT_DEPTH = 24
_MAX_BARE_FUNCTIONS = 10
_CONSTANTS = {"e": S.Exp1, "E": S.Exp1, "pi": S.Pi, "∞": S.Infinity, "EulerGamma": S.EulerGamma, "Catalan": S.Catalan}
# Where a subscript goes among a function's arguments, as in Li₂(x) and log₂(x).
_SUBSCRIPT_FIRST, _SUBSCRIPT_LAST = ("polylog", "besseli"), ("log", "lambertw")
_CONDITIONS = {"either", "both", "negation", "chain", "declaration"}


@dataclass(frozen=True)
class Decimal:
    """A decimal as it was typed, without its sign. Both `0.1587` and `15.87%` are 1587/10000, to 4 places."""

    value: Rational
    places: int


def is_condition(node: Node) -> bool:
    node = bare(node)
    if kind(node) in ("both", "either") and set(node.children[1::2]) <= {"∧", "∨"}:
        return any(map(is_condition, node.children[::2]))
    return kind(node) in _CONDITIONS or called(node) in CONDITION_CALLS or node in ("true", "false")


class Formulas(ABC):
    """Builds formulas, and keeps the symbols and the decimals that it meets."""

    def __init__(self, symbols: Mapping[str, Expr]) -> None:
        self.symbols = dict(symbols)
        self.given = frozenset(symbols.values())
        self.decimals: dict[int, Decimal] = {}
        # The value of ±, while a set or an equation takes each in turn.
        self.plus_or_minus: int | None = None
        self._tower = 0

    @abstractmethod
    def condition(self, node: Node) -> Boolean:
        """The condition of a case or an indicator."""

    def formula(self, node: Node) -> Expr:
        build = getattr(self, f"_{kind(node).lower()}", None)
        if build is None:
            raise self._misplaced(node)
        try:
            value = build(node)
        except (ValueError, TypeError, ZeroDivisionError) as error:
            raise Unreadable(node, str(error)) from None
        if value.is_Rational:
            if arithmetic.digits(value) > MAX_DIGITS:
                raise Unreadable(node, arithmetic.TOO_LARGE)
        elif value.is_number and arithmetic.depth(value) > _MAX_CONSTANT_DEPTH:
            raise Unreadable(node, f"this constant is past the limit of {_MAX_CONSTANT_DEPTH} levels of operations")
        elif kind(node) != "group" and _is_unreal(value):
            raise Unreadable(node, "this has no real value")
        return value

    def _misplaced(self, node: Node) -> Unreadable:
        if kind(node) == "chain" and node.children[1] in ("==", "≈"):
            return Unreadable(node.children[1], "expected one value, not an equation; give one side only")
        found = "a condition" if is_condition(node) else "something else"
        return Unreadable(node, f"expected a number or a formula, but found {found}")

    def _number(self, token: Node) -> Expr:
        mantissa, _, exponent = token.lower().partition("e")
        if len(token) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
            raise ValueError(arithmetic.TOO_LARGE)
        value = Rational(*Fraction(token).as_integer_ratio())
        if not token.isdigit():
            self.decimals[token.start_pos] = Decimal(value, len(mantissa.partition(".")[2]) - int(exponent or 0))
        return value

    def _rescale(self, node: Node, exponent: int) -> None:
        """Note that a typed number stands before a per cent sign or a power of ten."""
        node = unsigned(node)
        if kind(node) == "NUMBER":
            typed = self.decimals.get(node.start_pos) or Decimal(self._number(node), 0)
            self.decimals[node.start_pos] = Decimal(typed.value * Integer(10) ** exponent, typed.places - exponent)

    def _name(self, token: Node) -> Expr:
        name, key = str(token), name_key(token)
        if key in self.symbols:
            return self.symbols[key]
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if name in ("true", "false") or name[0] in "∅ℝℤℕ…":
            raise self._misplaced(token)
        # Books write X for the variable and x for its value, and readers mix the two.
        if key[0] in "xyztXYZT" and key.swapcase() in self.symbols:
            return self.symbols[key.swapcase()]
        return self.symbols.setdefault(key, Symbol(name))

    def _sign(self, token: Node) -> int:
        # Typed as +-, the sign is ± only where two values can stand.
        if token in ("+", "-") or (token == "+-" and self.plus_or_minus is None):
            return 1 if token == "+" else -1
        if self.plus_or_minus is None:
            raise Unreadable(token, "± gives two values, but one is expected")
        return -self.plus_or_minus if token == "∓" else self.plus_or_minus

    def _signed(self, node: Node) -> Expr:
        return self._sign(node.children[0]) * self.formula(node.children[1])

    def _sum(self, node: Node) -> Expr:
        signs = [1, *map(self._sign, node.children[1::2])]
        return arithmetic.total([s * self.formula(term) for s, term in zip(signs, node.children[::2], strict=True)])

    def _product(self, node: Node) -> Expr:
        parts = node.children
        factors = [self.formula(parts[0])]
        for before, operation, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            if operation == "*":
                factors.append(self.formula(after))
            elif operation == "mod":
                if len(parts) > 3 and operation is not parts[-2]:
                    raise Unreadable(operation, "it is not clear where the modulus ends; add brackets")
                factors = [FUNCTIONS["mod"](arithmetic.product(factors), self.formula(after))]
            else:
                doubts.check_division(before, operation, after)
                factors += self._divisor(after)
        if len(parts) == 3 and parts[1] == "*" and kind(parts[2]) == "power" and parts[2].children[0] == "10":
            exponent = self.formula(parts[2].children[2])
            if exponent.is_Integer and (exponent < 0 or "." in last(parts[0])):
                self._rescale(parts[0], int(exponent))
        return arithmetic.product(factors)

    def _divisor(self, node: Node) -> list[Expr]:
        """The factors that follow a slash. Only the first divides, so that `1/2 x` is half of x."""
        if kind(node) == "signed":
            return [Integer(self._sign(node.children[0])), *self._divisor(node.children[1])]
        below, *others = self._factors(node.children) if kind(node) == "run" else [self.formula(node)]
        if below is S.Zero:
            raise Unreadable(node, "division by zero")
        return [arithmetic.reciprocal(below), *others]

    def _run(self, node: Node) -> Expr:
        return arithmetic.product(self._factors(node.children))

    def _factors(self, nodes: list[Node]) -> list[Expr]:
        """The values of factors side by side, among which a function without brackets takes what follows it."""
        for before, after in pairwise(nodes):
            doubts.check_neighbours(before, after, self.symbols)
        functions = [node for node in nodes if kind(node) == "head"]
        if len(functions) > _MAX_BARE_FUNCTIONS:
            raise Unreadable(functions[-1], f"past the limit of {_MAX_BARE_FUNCTIONS} functions without brackets")
        factors, rest = [], nodes[::-1]
        while rest:
            factors.append(self._next_factor(rest))
        return factors

    def _next_factor(self, rest: list[Node]) -> Expr:
        node = rest.pop()
        if kind(node) != "head" or not rest:
            return self.formula(node)
        factors = [self._next_factor(rest)]
        while rest and kind(first(rest[-1])) != "FUNCTION":
            if first(node) in ("sqrt", "cbrt") or kind(first(rest[-1])) != "NAME" or first(rest[-1]) == "e":
                raise Unreadable(node, f"it is not clear where the argument of {first(node)} ends; add brackets")
            factors.append(self.formula(rest.pop()))
        return self._apply(node, [arithmetic.product(factors)])

    def _head(self, node: Node) -> Expr:
        raise Unreadable(node, f"{first(node)} needs an argument")

    def _call(self, node: Node) -> Expr:
        name = called(node)
        if name == "piecewise":
            return self._cases(node, self.formula)
        if name == "indicator":
            return self._indicator(arguments(node, 1, 1)[0])
        if name not in FUNCTIONS:
            raise self._misplaced(node)
        subscripts = node.children[0].children.count("_") if name in _SUBSCRIPT_FIRST else 0
        given = arguments(node, FUNCTIONS[name].least - subscripts, FUNCTIONS[name].most - subscripts)
        return self._apply(node.children[0], [self.formula(argument) for argument in given])

    def _apply(self, head: Node, values: list[Expr]) -> Expr:
        name, *rest = head.children
        scripts = {str(sign): self.formula(script) for sign, script in zip(rest[::2], rest[1::2], strict=True)}
        if "_" in scripts:
            if name not in _SUBSCRIPT_FIRST + _SUBSCRIPT_LAST or len(values) > 1:
                raise Unreadable(rest[0], f"{name} takes no subscript here")
            values = [scripts["_"], *values] if name in _SUBSCRIPT_FIRST else [*values, scripts["_"]]
        if name not in FUNCTIONS or len(values) < FUNCTIONS[name].least:
            raise Unreadable(head, f"{name} needs brackets round its arguments")
        if scripts.get("^") == -1:
            if name not in INVERSES:
                raise Unreadable(rest[-2], f"{name}^-1 could be the inverse or the reciprocal; write out which")
            return FUNCTIONS[INVERSES[name]](*values)
        value = FUNCTIONS[name](*values)
        return arithmetic.power(value, scripts["^"]) if "^" in scripts else value

    def _power(self, node: Node) -> Expr:
        base, sign, exponent = node.children
        if self._tower == MAX_TOWER:
            raise Unreadable(sign, f"a tower of powers is past the limit of {MAX_TOWER} exponents")
        below = self.formula(base)
        self._tower += 1
        above = self.formula(exponent)
        self._tower -= 1
        return arithmetic.power(below, above)

    def _postfix(self, node: Node) -> Expr:
        operand, sign = node.children
        value = self.formula(operand)
        if sign == "%":
            self._rescale(operand, -2)
            return value / 100
        if sign == "°":
            return value * S.Pi / 180
        if last(operand) == "!":
            raise Unreadable(sign, "a double factorial is not read; write (n!)! for a factorial taken twice")
        return FUNCTIONS["factorial"](value)

    def _both(self, node: Node) -> Expr:
        """Between numbers, ∧ is the minimum and ∨ the maximum."""
        if is_condition(node):
            raise self._misplaced(node)
        return FUNCTIONS["min" if kind(node) == "both" else "max"](*map(self.formula, node.children[::2]))

    _either = _both

    def _fenced(self, node: Node) -> Expr:
        return FUNCTIONS[node.children[0]](self.formula(node.children[1]))

    def _root(self, node: Node) -> Expr:
        return arithmetic.power(self.formula(node.children[1]), Rational(1, int(node.children[0])))

    def _stacked(self, node: Node) -> Expr:
        command, upper, lower = node.children
        values = self.formula(upper), self.formula(lower)
        if command == "root":
            return FUNCTIONS["root"](*reversed(values))
        return FUNCTIONS["binomial" if command == "binomial" else "rational"](*values)

    def _group(self, node: Node) -> Expr:
        if not inside(node):
            raise Unreadable(node, "the brackets are empty")
        if brackets(node) in ("(]", "[)"):
            raise Unreadable(last(node), "the brackets do not match" if len(inside(node)) == 1 else "expected a number")
        content = node.children[1]
        return self._indicator(content) if is_condition(content) else self.formula(content)

    def _indicator(self, node: Node) -> Expr:
        return _piecewise([(S.One, self.condition(node)), (S.Zero, S.true)])

    def _row(self, node: Node) -> Expr:
        return self._items(node)

    def _items(self, node: Node) -> Expr:
        return self._cases(node, self.formula)

    def _cases(self, node: Node, build: Callable[[Node], Basic]) -> Basic:
        """`0 if t < 0, 1 otherwise`, or `0, t < 0; 1, t ≥ 0`, or a call of Piecewise."""
        if called(node) == "piecewise":
            pairs = arguments(node, 1)
            if wrong := [pair for pair in pairs if brackets(pair) != "()" or len(inside(pair)) != 2]:
                raise Unreadable(wrong[0], "each case of Piecewise is a pair (formula, condition)")
            return _piecewise([(build(value), self.condition(where)) for value, where in map(inside, pairs)])
        rows: list[tuple[Expr, Boolean | None]] = []
        entries = listed(node)[::-1]
        while entries:
            entry = entries.pop()
            if kind(entry) == "row":
                value, word, *rest = entry.children
                rows.append((build(value), self.condition(rest[0]) if word.type == "IF" else S.true))
                if len(rest) == 3:
                    otherwise = rest[2]
                    if kind(otherwise) == "row":
                        entries.append(otherwise)
                    else:
                        rows.append((build(otherwise), S.true))
            elif rows and is_condition(entry):
                value, so_far = rows.pop()
                rows.append((value, And(self.condition(entry), S.true if so_far is None else so_far)))
            elif entries and is_condition(entries[-1]):
                rows.append((build(entry), None))
            else:
                raise Unreadable(node.children[1], "expected one value, not a list; a decimal here needs a point")
        return _piecewise(rows)


def _piecewise(rows: list[tuple[Expr, Boolean]]) -> Expr:
    rows = [row for row in rows if row[1] is not S.false]
    if not rows:
        raise ValueError("none of the cases ever holds")
    return rows[0][0] if rows[0][1] is S.true else Piecewise(*rows, evaluate=False)


def _is_unreal(value: Expr) -> bool:
    if value.has(S.ImaginaryUnit, S.ComplexInfinity, S.NaN, AccumBounds):
        return True
    return bool(value.is_number and value.is_extended_real is False)
