"""The meaning of a tree where a condition is expected."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import sympy
from sympy import (
    Basic,
    FiniteSet,
    S,
    Tuple,
)
from sympy.logic.boolalg import And, Boolean, Not, Or

from marginsym.reading.meaning import ambiguity
from marginsym.reading.meaning.formulas import FormulaBuilder
from marginsym.reading.meaning.relations import comparison, relation
from marginsym.reading.syntax.trees import (
    Node,
    Unreadable,
    arguments,
    bare,
    brackets,
    called,
    inside,
    is_equation,
    is_list,
    kind,
    leaves,
    listed,
)

Built = TypeVar("Built")

_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_SIGN_WORDS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}


class ConditionBuilder(FormulaBuilder):
    """Builds conditions and the points that they speak of, as well as formulas."""

    def condition(self, node: Node) -> Boolean:
        node = bare(node)
        name = called(node)
        ambiguity.check_conditions(listed(node))
        if kind(node) in ("either", "both", "items"):
            return (Or if kind(node) == "either" else And)(*map(self.condition, node.children[::2]))
        if kind(node) == "negation":
            return Not(self.condition(node.children[1]))
        if kind(node) == "chain":
            return Or(*self._each_sign(node, self._chain_condition))
        if kind(node) == "declaration":
            return And(*(_declared(self.formula(node.children[0]), word) for word in node.children[1:]))
        if node in ("true", "false"):
            return S.true if node == "true" else S.false
        if name in _COMPARISONS:
            left, right = map(self.formula, arguments(node, 2, 2))
            return comparison(left, _COMPARISONS[name], right)
        if name in ("and", "or"):
            return (And if name == "and" else Or)(*map(self.condition, arguments(node, 1)))
        if name == "not":
            return Not(self.condition(arguments(node, 1, 1)[0]))
        if name == "contains":
            return self.membership(*arguments(node, 2, 2))
        raise Unreadable(node, "expected a condition, such as x > 0")

    def points(self, entries: list[Node]) -> list[Basic]:
        return [point for entry in entries for point in self._each_sign(entry, self.point)]

    def point(self, node: Node) -> Basic:
        """A number, or a tuple of them."""
        if brackets(node) == "()" and is_list(node):
            return Tuple(*map(self.formula, inside(node)))
        return self.formula(node)

    def _each_sign(self, node: Node, build: Callable[[Node], Built]) -> list[Built]:
        """One reading of the node, or two if it holds ±."""
        signs = [leaf for leaf in leaves(node) if leaf in ("±", "∓", "+-")]
        if not signs or self.plus_or_minus is not None or any(map(self.is_set, getattr(node, "children", [])[2:])):
            return [build(node)]
        if len(signs) > 1:
            raise Unreadable(signs[1], "two ± signs may or may not go together; list the values")
        if kind(node) == "chain" and not is_equation(node):
            raise Unreadable(signs[0], "± may stand in an equation or a set, but not in an inequality")
        readings = []
        for self.plus_or_minus in (-1, 1):
            readings.append(build(node))
        self.plus_or_minus = None
        return readings

    def _chain_condition(self, node: Node) -> Boolean:
        """The conjunction of the links of a chain such as 0 < x ≤ 1."""
        parts, links = node.children, []
        for left, sign, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            if sign in ("∈", "∉"):
                member = self.membership(left, right)
                links.append(member if sign == "∈" else Not(member))
            elif sign == "≈" and kind(left) == "NAME" and len(parts) == 3:
                links.append(comparison(self.formula(left), "==", self.formula(right)))
            elif sign == "≈":
                raise Unreadable(sign, "an approximate equation is not a condition")
            elif is_list(left) and is_list(right) and sign in ("==", "!="):
                same = relation(left, self.point(left), FiniteSet(self.point(right)))
                links.append(same if sign == "==" else Not(same))
            else:
                links.append(comparison(self.formula(left), sign, self.formula(right)))
        return And(*links)

    def membership(self, member: Node, container: Node) -> Boolean:
        """The condition `member ∈ container`."""
        return relation(member, self.point(member), self.plain_set(container))


def _declared(value: sympy.Expr, word: Node) -> Boolean:
    """As in `k odd` or `a positive`."""
    if word in ("odd", "even"):
        return comparison(sympy.Mod(value, 2, evaluate=value.is_Rational), "==", S(int(word == "odd")))
    if word not in _SIGN_WORDS:
        raise Unreadable(word, f"'{word}' can stand only in an assumption")
    return comparison(value, _SIGN_WORDS[word], S.Zero)
