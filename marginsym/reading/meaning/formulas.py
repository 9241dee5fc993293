"""The meaning of a tree where a number or a formula is expected."""

from __future__ import annotations

from itertools import pairwise

from lark import Tree
from sympy import AccumBounds, Expr, Integer, Rational, S, Symbol

from marginsym.limits import MAX_DIGITS
from marginsym.reading import arithmetic
from marginsym.reading.functions import FUNCTIONS, INVERSES
from marginsym.reading.meaning import ambiguity, operators
from marginsym.reading.meaning.builder import Builder
from marginsym.reading.meaning.cases import by_cases, piecewise
from marginsym.reading.meaning.chains import first_side, is_working
from marginsym.reading.syntax.trees import (
    Node,
    Unreadable,
    arguments,
    bare,
    brackets,
    called,
    first,
    inside,
    is_condition,
    is_list,
    kind,
    last,
)
from marginsym.reading.syntax.vocabulary import name_key

# Enough for exp(exp(x^2)). A higher tower of constants is too large even to estimate.
MAX_TOWER = 3
# The time that SymPy takes over the sign of a constant doubles with each product nested in it.
_MAX_CONSTANT_DEPTH = 24
# In `sin cos ln x`, each is one more level of recursion that the limit on brackets does not see.
_MAX_BARE_FUNCTIONS = 10
CONSTANTS = {"e": S.Exp1, "E": S.Exp1, "pi": S.Pi, "∞": S.Infinity, "EulerGamma": S.EulerGamma, "Catalan": S.Catalan}
# Where a subscript goes among a function's arguments, as in Li₂(x) and log₂(x).
_SUBSCRIPT_FIRST, _SUBSCRIPT_LAST = ("polylog", "besseli", "besselk"), ("log", "lambertw")


class FormulaBuilder(Builder):
    """Builds formulas.

    A node of the kind `power` is built by the method `_power`, and so on.
    """

    # How many exponents enclose the node that is being read.
    _tower = 0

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
        """The error for a node that is no formula."""
        found = "a condition" if is_condition(node) else "something else"
        return Unreadable(node, f"expected a number or a formula, but found {found}")

    def _chain(self, node: Node) -> Expr:
        if not is_working(node):
            raise self._misplaced(node)
        return first_side(self, node)

    def _number(self, token: Node) -> Expr:
        return self.numerals.value(token)

    def _name(self, token: Node) -> Expr:
        """A known symbol, a constant, or else a new symbol."""
        name, key = str(token), name_key(token)
        if key in self.symbols:
            return self.symbols[key]
        if name in CONSTANTS:
            return CONSTANTS[name]
        if name[0] == "‖":
            raise Unreadable(token, f"{name[1:-1]} is not a known vector; write the length out")
        if name in ("true", "false") or name[0] in "∅ℝℤℕ…":
            raise self._misplaced(token)
        if key in self._once_bound:
            raise Unreadable(token, f"{name} stands outside its sum, integral or set; add brackets")
        # Books write X for the variable and x for its value, and readers mix the two.
        if key[0] in "xyztXYZT" and key.swapcase() in self.symbols:
            return self.symbols[key.swapcase()]
        return self.symbols.setdefault(key, Symbol(name))

    def _sign(self, token: Node) -> int:
        """1 or -1. For ± it is the one whose turn it is."""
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
        """Factors with `*`, `/` or `mod` between them. A decimal times a power of ten is noted as one decimal."""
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
                ambiguity.check_division(before, operation, after)
                factors += self._divisor(after)
        if len(parts) == 3 and parts[1] == "*" and kind(parts[2]) == "power" and parts[2].children[0] == "10":
            exponent = self.formula(parts[2].children[2])
            if exponent.is_Integer and (exponent < 0 or "." in last(parts[0])):
                self.numerals.rescale(parts[0], int(exponent))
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
        """Factors side by side, as in `2x sin x`."""
        return arithmetic.product(self._factors(node.children))

    def _factors(self, nodes: list[Node]) -> list[Expr]:
        """The values of factors side by side, among which a function without brackets takes what follows it."""
        for before, after in pairwise(nodes):
            ambiguity.check_neighbours(before, after, self.symbols)
        functions = [node for node in nodes if kind(node) == "head"]
        if len(functions) > _MAX_BARE_FUNCTIONS:
            raise Unreadable(functions[-1], f"past the limit of {_MAX_BARE_FUNCTIONS} functions without brackets")
        factors, rest = [], nodes[::-1]
        while rest:
            factors.append(self._next_factor(rest))
        return factors

    def _next_factor(self, rest: list[Node]) -> Expr:
        """Take one factor off `rest`, which is reversed. A function without brackets takes its argument too."""
        node = rest.pop()
        if called(node) == "indicator" and rest and brackets(rest[-1]) == "()" and is_list(bare(node.children[1])):
            # As in 1_{[0, 1]}(t).
            member = first(node).update("RELATION", "∈")
            return self._indicator(Tree("chain", [rest.pop(), member, bare(node.children[1])]))
        if kind(node) != "head" or not rest:
            return self.formula(node)
        factors = [self._next_factor(rest)]
        while rest and kind(first(rest[-1])) != "FUNCTION":
            if first(node) in ("sqrt", "cbrt") or kind(first(rest[-1])) != "NAME" or first(rest[-1]) == "e":
                raise Unreadable(node, f"it is not clear where the argument of {first(node)} ends; add brackets")
            factors.append(self.formula(rest.pop()))
        return self._apply(node, [arithmetic.product(factors)])

    def _head(self, node: Node) -> Expr:
        """A function's name with its scripts, which here has nothing to act on."""
        raise Unreadable(node, f"{first(node)} needs an argument")

    def _call(self, node: Node) -> Expr:
        name = called(node)
        if name == "piecewise":
            return by_cases(node, self.formula, self.condition)
        if name == "indicator":
            return self._indicator(arguments(node, 1, 1)[0])
        if name == "inverse" or (name == "root" and len(arguments(node, 2)) > 2):
            return operators.root_call(self, node)
        if name in ("integral", "sum"):
            return operators.integral_or_sum_call(self, node)
        if name not in FUNCTIONS:
            raise self._misplaced(node)
        subscripts = node.children[0].children.count("_") if name in _SUBSCRIPT_FIRST else 0
        given = arguments(node, FUNCTIONS[name].least - subscripts, FUNCTIONS[name].most - subscripts)
        return self._apply(node.children[0], [self.formula(argument) for argument in given])

    def _apply(self, head: Node, values: list[Expr]) -> Expr:
        """A function at its arguments, with the scripts of its name, as in log₂, sin² and Φ⁻¹."""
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
            self.numerals.rescale(operand, -2)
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
        """An absolute value, a floor or a ceiling."""
        return FUNCTIONS[node.children[0]](self.formula(node.children[1]))

    def _root(self, node: Node) -> Expr:
        return arithmetic.power(self.formula(node.children[1]), Rational(1, int(node.children[0])))

    def _stacked(self, node: Node) -> Expr:
        """A LaTeX command with two arguments: a fraction, a binomial coefficient or a root."""
        command, upper, lower = node.children
        values = self.formula(upper), self.formula(lower)
        if command == "root":
            return FUNCTIONS["root"](*reversed(values))
        return FUNCTIONS["binomial" if command == "binomial" else "rational"](*values)

    def _group(self, node: Node) -> Expr:
        """Brackets, which round a condition make its indicator."""
        if not inside(node):
            raise Unreadable(node, "the brackets are empty")
        if brackets(node) in ("(]", "[)"):
            raise Unreadable(last(node), "the brackets do not match" if len(inside(node)) == 1 else "expected a number")
        content = node.children[1]
        return self._indicator(content) if is_condition(content) else self.formula(content)

    def _indicator(self, node: Node) -> Expr:
        return piecewise([(S.One, self.condition(node)), (S.Zero, S.true)])

    def _items(self, node: Node) -> Expr:
        """A list with commas, which as a formula can only be cases."""
        return by_cases(node, self.formula, self.condition)

    _row = _items
    _integral, _series = operators.integral, operators.series


def _is_unreal(value: Expr) -> bool:
    """Whether a formula holds a part that is complex or undefined, or is a constant that is not real."""
    if value.has(S.ImaginaryUnit, S.ComplexInfinity, S.NaN, AccumBounds):
        return True
    return bool(value.is_number and value.is_extended_real is False)
