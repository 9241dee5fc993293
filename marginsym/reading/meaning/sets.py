"""The meaning of a tree where a set is expected."""

from __future__ import annotations

import sympy
from sympy import (
    ConditionSet,
    FiniteSet,
    Interval,
    ProductSet,
    S,
    Set,
)
from sympy.logic.boolalg import And, Boolean

from marginsym.reading.meaning import ambiguity, families
from marginsym.reading.meaning.conditions import ConditionBuilder
from marginsym.reading.meaning.relations import SetOrCondition, combined, comparison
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
    is_membership,
    kind,
    leaves,
)
from marginsym.reading.syntax.vocabulary import INTERVAL_CALLS, SET_CALLS, name_key

_NAMED_SETS = {"∅": S.EmptySet, "ℝ": S.Reals, "ℤ": S.Integers, "ℕ": S.Naturals, "ℕ₀": S.Naturals0}
_NAMED_SETS |= {"R": S.Reals, "Z": S.Integers, "N": S.Naturals}
_SET_OPERATIONS = {"∪": "union", "∩": "intersection", "∖": "complement"}
# Rᵈ is built as a product of d sets, and no model has nearly so many features.
_MAX_DIMENSION = 20
# Each difference nests the set one level deeper.
_MAX_DIFFERENCES = 20


class SetBuilder(ConditionBuilder):
    """Builds sets, as well as conditions and formulas."""

    def is_set(self, node: Node) -> bool:
        node = bare(node, ("()",))
        if kind(node) in ("product", "power", "sum"):
            # In LaTeX, braces round one entry may only group it.
            start = node.children[0]
            return self.is_set(start) and (kind(start) != "group" or is_list(start) or is_list(node.children[2]))
        if kind(node) == "series":
            return node.children[0] == "∪"
        if kind(node) == "group":
            return brackets(node) == "{}" or is_list(node)
        return kind(node) == "union" or called(node) in SET_CALLS or self._named_set(node) is not None

    def _named_set(self, node: Node) -> Set | None:
        """The set with a name such as ℝ or Z, unless a symbol has that name."""
        if kind(node) != "NAME" or name_key(node) in self.symbols:
            return None
        return _NAMED_SETS.get(node)

    def set(self, node: Node) -> SetOrCondition:
        node = bare(node, ("()",))
        if (named := self._named_set(node)) is not None:
            return named
        if brackets(node) == "{}":
            return self._braces(node)
        if kind(node) == "group" and len(inside(node)) == 2:
            return self._interval(node, brackets(node), inside(node))
        if called(node) in SET_CALLS:
            return self._set_call(node)
        if kind(node) == "series" and (index := families.index_of(self, [bare(node.children[1].children[1])])):
            return families.family(self, [node.children[2]], index)
        if kind(node) == "union":
            return self._operations(node)
        if kind(node) == "sum" and node.children[1::2] == ["-"] and self.is_set(node):
            return combined(node, "complement", [self.set(part) for part in node.children[::2]])
        if kind(node) == "product" and set(node.children[1::2]) == {"*"} and self.is_set(node):
            return ProductSet(*map(self.plain_set, node.children[::2])).flatten()
        if kind(node) == "power" and self.is_set(node):
            if bare(node.children[2]) in ("c", "C"):
                return combined(node, "complement", [S.Reals, self.set(node.children[0])])
            dimension = self.formula(node.children[2])
            if dimension in range(2, _MAX_DIMENSION + 1):
                return ProductSet(*[self.plain_set(node.children[0])] * int(dimension))
        raise Unreadable(node, "expected a set, such as {0, 1} or [0, 1), or a condition, such as x > 0")

    def _operations(self, node: Node) -> SetOrCondition:
        """Sets joined by ∪, ∩ and ∖, from left to right. An intersection does not mix with the others."""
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

    def plain_set(self, node: Node) -> Set:
        found = self.set(node)
        if not isinstance(found, Set):
            raise Unreadable(node, "expected an interval or a list of points here, not a condition")
        return found

    def _interval(self, node: Node, ends: str, limits: list[Node]) -> Set:
        """`ends` are its two brackets."""
        low, high = map(self.formula, limits)
        if comparison(low, ">", high) is S.true:
            raise Unreadable(node, f"the interval runs backwards, from {low} to {high}")
        return Interval(low, high, ends[0] == "(", ends[1] == ")")

    def _set_call(self, node: Node) -> SetOrCondition:
        """A set in SymPy's spelling, such as `Interval(0, 1)`."""
        name = called(node)
        if name in INTERVAL_CALLS:
            return self._interval(node, INTERVAL_CALLS[name], arguments(node, 2, 2))
        if name == "finiteset":
            return self.finite_set(arguments(node, 0))
        if name == "productset":
            return ProductSet(*map(self.plain_set, arguments(node, 2)))
        if name == "range":
            return sympy.Range(*map(self.formula, arguments(node, 1, 3)))
        if name == "conditionset":
            variable, condition, *base = arguments(node, 2, 3)
            return self._such_that(variable, [self.membership(variable, part) for part in base], [condition])
        if name == "imageset":
            function, base = arguments(node, 2, 2)
            if called(function) != "lambda":
                raise Unreadable(function, "expected Lambda(n, formula)")
            variable, formula = arguments(function, 2, 2)
            return families.points(self, formula, families.Index(variable, self.plain_set(base)))
        operands = arguments(node, 2, 2 if name == "complement" else None)
        return combined(node, name, [self.set(operand) for operand in operands])

    def _braces(self, node: Node) -> SetOrCondition:
        """A list of points, a family, or set-builder notation."""
        entries = inside(node)
        if entries and kind(entries[0]) == "pair":
            subject, _, condition = entries[0].children
            conditions = [condition, *entries[1:]]
            if f"‖{first(subject)}‖" in self.symbols and (kind(subject) == "NAME" or self._is_anywhere(subject)):
                # As in {x : x₁ > x₂}, for a vector.
                ambiguity.check_conditions(conditions)
                return And(*map(self.condition, conditions))
            if is_membership(subject):
                return self._such_that(subject.children[0], [self.condition(subject)], conditions)
            is_a_member = kind(subject) != "NAME" and not is_list(subject)
            if is_a_member and (index := families.index_of(self, conditions)):
                return families.family(self, [subject], index)
            if kind(subject) == "NAME" and (indexed := self.indexed(conditions)) is not None:
                return indexed
            return self._such_that(subject, [], conditions)
        if (indexed := self.indexed(entries)) is not None:
            return indexed
        if entries and all(map(is_condition, entries)):
            return self.condition(node.children[1])
        return self.finite_set(entries)

    def _is_anywhere(self, subject: Node) -> bool:
        """Whether it is `x ∈ ℝᵈ`."""
        space = self.set(subject.children[2]) if is_membership(subject) else None
        return isinstance(space, ProductSet) and set(space.args) == {S.Reals}

    def indexed(self, entries: list[Node]) -> SetOrCondition | None:
        """A family such as `x = kπ, k ∈ Z`, if the last entries give the range of a new name that the others use."""
        for cut, entry in enumerate(entries[1:], 1):
            name = first(entry)
            is_new = kind(name) == "NAME" and name_key(name) not in self.symbols and not _is_about(name, entries[0])
            is_used = is_new and all(name in leaves(member) for member in entries[:cut])
            if is_used and (index := families.index_of(self, entries[cut:])):
                return families.family(self, entries[:cut], index)
        return None

    def _such_that(self, subject: Node, known: list[Boolean], conditions: list[Node]) -> SetOrCondition:
        """A set of points is its condition when it is written in the caller's symbols."""
        names = inside(subject) if is_list(subject) else [subject]
        if any(kind(name) != "NAME" for name in names):
            raise Unreadable(subject, "expected a variable, as in {x : x > 0}, or a family, as in {2k : k in Z}")
        ambiguity.check_conditions(conditions)
        point, condition = self.point(subject), And(*known, *map(self.condition, conditions))
        if point.free_symbols <= self.given:
            return condition
        return ConditionSet(point, condition, S.Reals ** len(names) if len(names) > 1 else S.Reals)

    def finite_set(self, entries: list[Node]) -> Set:
        return families.list_with_dots(self, entries) if "…" in entries else FiniteSet(*self.points(entries))


def _is_about(name: Node, entry: Node) -> bool:
    """In `x = 0, x = 1, 2`, the name is that of the points, and no index."""
    return kind(entry) == "chain" and entry.children[0] == name
