"""The meaning of a tree where a condition or a set is expected."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

import sympy
from lark import Tree
from sympy import Basic, ConditionSet, FiniteSet, ImageSet, Interval, Lambda, ProductSet, S, Set, Tuple
from sympy.logic.boolalg import And, Boolean, Not, Or

from marginsym.reading.chains import first_side
from marginsym.reading.formulas import Formulas, is_condition
from marginsym.reading.sets import Region, combined, comparison, relation
from marginsym.reading.trees import (
    Node,
    Unreadable,
    arguments,
    bare,
    brackets,
    called,
    inside,
    kind,
    leaves,
    listed,
)
from marginsym.reading.vocabulary import INTERVAL_CALLS, SET_CALLS, name_key

Built = TypeVar("Built")

NUMBER_SETS = {"∅": S.EmptySet, "ℝ": S.Reals, "ℤ": S.Integers, "ℕ": S.Naturals, "ℕ₀": S.Naturals0}
_LETTER_SETS = {"R": S.Reals, "Z": S.Integers, "N": S.Naturals}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_SET_OPERATIONS = {"∪": "union", "∩": "intersection", "∖": "complement"}
_SIGN_WORDS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}
_MAX_DIMENSION = 20
_MAX_DIFFERENCES = 20


class Regions(Formulas):
    """Builds conditions and sets, as well as formulas."""

    def condition(self, node: Node) -> Boolean:
        node = bare(node)
        name = called(node)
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
            return self._membership(*arguments(node, 2, 2))
        raise Unreadable(node, "expected a condition, such as x > 0")

    def region(self, node: Node) -> Region:
        """A set or a condition. Numbers alone, as in `-1, 1`, are the set of them."""
        if _has_cases(cases := node.children[1] if brackets(node) and inside(node) else node):
            return self._cases(cases, self._set_in_a_case)
        if kind(node) == "chain" and len(node.children) > 3 and set(node.children[1::2]) <= {"==", "≈"}:
            # As in x = ln 2 ≈ 0.69.
            return comparison(self.formula(node.children[0]), "==", first_side(self, Tree("chain", node.children[2:])))
        entries = node.children[::2] if kind(node) in ("items", "both", "either") else [node]
        if not any(map(is_condition, entries)):
            if kind(node) == "either" and all(map(self.is_set, entries)):
                return combined(node, "union", list(map(self.set, entries)))
            return self.set(node) if any(map(self.is_set, entries)) else self._finite_set(entries)
        if len(entries) == 2 and kind(node) == "items" and _is_membership(entries[1]):
            # As in x = kπ, k ∈ ℤ.
            equation, (index, _, indices) = entries[0], entries[1].children
            is_new = kind(index) == "NAME" and name_key(index) not in self.symbols
            if is_new and _is_equation(equation) and kind(equation.children[0]) == "NAME":
                return self._image(index, equation.children[2], self._plain_set(indices))
        return self.condition(node) if len(entries) == 1 else self._listed_conditions(node, entries)

    def _set_in_a_case(self, node: Node) -> Set:
        found = self.region(node)
        if isinstance(found, Set):
            return found
        # The variable is the subject of the condition, as x is in x ≥ √θ and in |x| ≤ a.
        names = (self.formula(leaf) for leaf in leaves(node) if kind(leaf) == "NAME")
        variables = [name for name in names if name.is_Symbol]
        if not variables:
            raise Unreadable(node, "expected a set")
        return ConditionSet(next((x for x in variables if x.name == "x"), variables[0]), found, S.UniversalSet)

    def _listed_conditions(self, node: Node, entries: list[Node]) -> Boolean:
        """`x = 0, 1` and `x = 0 and x = 1` list the points of a set, and `x > 0, y > 0` are conditions on one."""
        equations = list(filter(_is_equation, entries))
        lists_values = equations and all(entry in equations or not is_condition(entry) for entry in entries)
        if lists_values and len({entry.children[0] for entry in equations}) == 1 and equations[0] is entries[0]:
            subject = self.formula(equations[0].children[0])
            values = self._points([entry.children[2] if entry in equations else entry for entry in entries])
            return Or(*(comparison(subject, "==", value) for value in values))
        conditions = [self.condition(entry) for entry in entries]
        if kind(node) == "items" and len({frozenset(condition.free_symbols) for condition in conditions}) == 1:
            raise Unreadable(node.children[1], "this comma could mean 'and' or 'or'; write which")
        return (Or if kind(node) == "either" else And)(*conditions)

    def is_set(self, node: Node) -> bool:
        node = bare(node, ("()",))
        if kind(node) in ("product", "power", "sum"):
            return self.is_set(node.children[0]) and (kind(node.children[0]) != "group" or _is_list(node.children[0]))
        if kind(node) == "group":
            return brackets(node) == "{}" or _is_list(node)
        return kind(node) == "union" or called(node) in SET_CALLS or self._named_set(node) is not None

    def _named_set(self, node: Node) -> Set | None:
        if kind(node) != "NAME" or name_key(node) in self.symbols:
            return None
        return (NUMBER_SETS | _LETTER_SETS).get(node)

    def set(self, node: Node) -> Region:
        node = bare(node, ("()",))
        if (named := self._named_set(node)) is not None:
            return named
        if brackets(node) == "{}":
            return self._braces(node)
        if kind(node) == "group" and len(inside(node)) == 2:
            return self._interval(node, brackets(node), inside(node))
        if called(node) in SET_CALLS:
            return self._set_call(node)
        if kind(node) == "union":
            signs = node.children[1::2]
            if "∩" in signs and len(set(signs)) > 1:
                raise Unreadable(signs[1], "it is not clear which set operation comes first; add brackets")
            if "∖" not in signs:
                return combined(node, _SET_OPERATIONS[signs[0]], list(map(self.set, node.children[::2])))
            if len(signs) > _MAX_DIFFERENCES:
                raise Unreadable(signs[-1], f"past the limit of {_MAX_DIFFERENCES} set operations around a difference")
            result = self.set(node.children[0])
            for sign, operand in zip(signs, node.children[2::2], strict=True):
                result = combined(sign, _SET_OPERATIONS[sign], [result, self.set(operand)])
            return result
        if kind(node) == "sum" and node.children[1::2] == ["-"] and self.is_set(node):
            return combined(node, "complement", [self.set(part) for part in node.children[::2]])
        if kind(node) == "product" and set(node.children[1::2]) == {"*"} and self.is_set(node):
            return ProductSet(*map(self._plain_set, node.children[::2])).flatten()
        if kind(node) == "power" and self.is_set(node):
            dimension = self.formula(node.children[2])
            if dimension in range(2, _MAX_DIMENSION + 1):
                return ProductSet(*[self._plain_set(node.children[0])] * int(dimension))
        raise Unreadable(node, "expected a set, such as {0, 1} or [0, 1), or a condition, such as x > 0")

    def _plain_set(self, node: Node) -> Set:
        found = self.set(node)
        if not isinstance(found, Set):
            raise Unreadable(node, "expected an interval or a list of points here, not a condition")
        return found

    def _interval(self, node: Node, ends: str, limits: list[Node]) -> Set:
        low, high = map(self.formula, limits)
        if comparison(low, ">", high) is S.true:
            raise Unreadable(node, f"the interval runs backwards, from {low} to {high}")
        return Interval(low, high, ends[0] == "(", ends[1] == ")")

    def _set_call(self, node: Node) -> Region:
        name = called(node)
        if name in INTERVAL_CALLS:
            return self._interval(node, INTERVAL_CALLS[name], arguments(node, 2, 2))
        if name == "finiteset":
            return self._finite_set(arguments(node, 0))
        if name == "productset":
            return ProductSet(*map(self._plain_set, arguments(node, 2)))
        if name == "range":
            return sympy.Range(*map(self.formula, arguments(node, 1, 3)))
        if name == "conditionset":
            variable, condition, *base = arguments(node, 2, 3)
            return self._such_that(variable, [self._membership(variable, part) for part in base], [condition])
        if name == "imageset":
            function, base = arguments(node, 2, 2)
            if called(function) != "lambda":
                raise Unreadable(function, "expected Lambda(n, formula)")
            variable, formula = arguments(function, 2, 2)
            return self._image(variable, formula, self._plain_set(base))
        operands = arguments(node, 2, 2 if name == "complement" else None)
        return combined(node, name, [self.set(operand) for operand in operands])

    def _braces(self, node: Node) -> Region:
        entries = inside(node)
        if entries and kind(entries[0]) == "pair":
            subject, _, condition = entries[0].children
            conditions = [condition, *entries[1:]]
            if _is_membership(subject):
                return self._such_that(subject.children[0], [self.condition(subject)], conditions)
            if kind(subject) != "NAME" and not _is_list(subject) and len(entries) == 1 and _is_membership(condition):
                return self._image(condition.children[0], subject, self._plain_set(condition.children[2]))
            if kind(subject) != "NAME" and _is_equation(condition) and len(entries) > 1:
                # As in {2k : k = 0, 1, ...}.
                return self._image(
                    condition.children[0], subject, self._finite_set([condition.children[2], *entries[1:]])
                )
            return self._such_that(subject, [], conditions)
        if entries and all(map(is_condition, entries)):
            return self.condition(node.children[1])
        return self._finite_set(entries)

    def _such_that(self, subject: Node, known: list[Boolean], conditions: list[Node]) -> Region:
        """A set of points is its condition when it is written in the caller's symbols."""
        names = inside(subject) if _is_list(subject) else [subject]
        if any(kind(name) != "NAME" for name in names):
            raise Unreadable(subject, "expected a variable, as in {x : x > 0}, or a family, as in {2k : k in Z}")
        point, condition = self._point(subject), And(*known, *map(self.condition, conditions))
        if point.free_symbols <= self.given:
            return condition
        return ConditionSet(point, condition, S.Reals ** len(names) if len(names) > 1 else S.Reals)

    def _image(self, variable: Node, formula: Node, indices: Set) -> Set:
        if kind(variable) != "NAME":
            raise Unreadable(variable, "expected a variable")
        outer = dict(self.symbols)
        # SymPy's intersections go wrong unless the index is real.
        index = self.symbols[name_key(variable)] = sympy.Dummy(str(variable), real=True)
        families = [ImageSet(Lambda(index, value), indices) for value in self._points([formula])]
        self.symbols = outer
        return sympy.Union(*families, evaluate=False) if len(families) > 1 else families[0]

    def _finite_set(self, entries: list[Node]) -> Set:
        if "…" not in entries:
            return FiniteSet(*self._points(entries))
        dots = entries.index("…")
        start, end = (list(map(self.formula, part)) for part in (entries[:dots], entries[dots + 1 :]))
        steps = {after - before for before, after in pairwise(start)} or {S.One}
        if not start or len(end) > 1 or len(steps) > 1 or 0 in steps or not all(n.is_Integer for n in start + end):
            raise Unreadable(entries[dots], "dots may continue integers with equal steps, as in {1, 3, ..., 9}")
        (step,) = steps
        if end and not (((end[0] - start[-1]) / step).is_Integer and (end[0] - start[-1]) / step >= 0):
            raise Unreadable(entries[-1], f"steps of {step} never reach {end[0]}")
        return sympy.Range(start[0], end[0] + step if end else step * S.Infinity, step)

    def _points(self, entries: list[Node]) -> list[Basic]:
        return [point for entry in entries for point in self._each_sign(entry, self._point)]

    def _point(self, node: Node) -> Basic:
        if brackets(node) == "()" and _is_list(node):
            return Tuple(*map(self.formula, inside(node)))
        return self.formula(node)

    def _each_sign(self, node: Node, build: Callable[[Node], Built]) -> list[Built]:
        """One reading of the node, or two if it holds ±."""
        signs = [leaf for leaf in leaves(node) if leaf in ("±", "∓", "+-")]
        if not signs or self.plus_or_minus is not None or any(map(self.is_set, getattr(node, "children", [])[2:])):
            return [build(node)]
        if len(signs) > 1:
            raise Unreadable(signs[1], "two ± signs may or may not go together; list the values")
        if kind(node) == "chain" and not _is_equation(node):
            raise Unreadable(signs[0], "± may stand in an equation or a set, but not in an inequality")
        readings = []
        for self.plus_or_minus in (-1, 1):
            readings.append(build(node))
        self.plus_or_minus = None
        return readings

    def _chain_condition(self, node: Node) -> Boolean:
        parts, links = node.children, []
        for left, sign, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            if sign in ("∈", "∉"):
                member = self._membership(left, right)
                links.append(member if sign == "∈" else Not(member))
            elif sign == "≈" and kind(left) == "NAME" and len(parts) == 3:
                links.append(comparison(self.formula(left), "==", self.formula(right)))
            elif sign == "≈":
                raise Unreadable(sign, "an approximate equation is not a condition")
            elif _is_list(left) and _is_list(right) and sign == "==":
                links.append(relation(left, self._point(left), FiniteSet(self._point(right))))
            else:
                links.append(comparison(self.formula(left), sign, self.formula(right)))
        return And(*links)

    def _membership(self, member: Node, container: Node) -> Boolean:
        return relation(member, self._point(member), self._plain_set(container))


def _declared(value: sympy.Expr, word: Node) -> Boolean:
    """As in `k odd` or `a positive`."""
    if word in ("odd", "even"):
        return comparison(sympy.Mod(value, 2, evaluate=value.is_Rational), "==", S(int(word == "odd")))
    if word not in _SIGN_WORDS:
        raise Unreadable(word, f"'{word}' can stand only in an assumption")
    return comparison(value, _SIGN_WORDS[word], S.Zero)


def _has_cases(node: Node) -> bool:
    entries = listed(node)
    alternates = len(entries) >= 4 and [is_condition(entry) for entry in entries] == [False, True] * (len(entries) // 2)
    return called(node) == "piecewise" or alternates or any(kind(entry) == "row" for entry in entries)


def _is_list(node: Node) -> bool:
    return kind(node) == "group" and len(inside(node)) > 1 and not any(kind(e) == "row" for e in inside(node))


def _is_equation(node: Node) -> bool:
    return kind(node) == "chain" and node.children[1::2] in (["=="], ["≈"])


def _is_membership(node: Node) -> bool:
    return kind(node) == "chain" and node.children[1::2] == ["∈"]
