"""An answer that says where: a set, a condition, a list of points, or cases of these."""

from __future__ import annotations

from functools import partial

from lark import Tree
from sympy import (
    ConditionSet,
    S,
    Set,
)
from sympy.logic.boolalg import And, Boolean, Or

from marginsym.reading.meaning.cases import by_cases
from marginsym.reading.meaning.chains import first_side
from marginsym.reading.meaning.relations import Region, combined, comparison
from marginsym.reading.meaning.sets import Sets
from marginsym.reading.syntax.trees import (
    Node,
    Unreadable,
    brackets,
    has_cases,
    inside,
    is_condition,
    is_equation,
    is_membership,
    kind,
    leaves,
)
from marginsym.reading.syntax.vocabulary import name_key


def region(builder: Sets, node: Node) -> Region:
    """A set or a condition. Numbers alone, as in `-1, 1`, are the set of them."""
    if has_cases(cases := node.children[1] if brackets(node) and inside(node) else node):
        return by_cases(cases, partial(_set_in_a_case, builder), builder.condition)
    if kind(node) == "chain" and len(node.children) > 3 and set(node.children[1::2]) <= {"==", "≈"}:
        # As in x = ln 2 ≈ 0.69.
        return comparison(
            builder.formula(node.children[0]), "==", first_side(builder, Tree("chain", node.children[2:]))
        )
    entries = node.children[::2] if kind(node) in ("items", "both", "either") else [node]
    if not any(map(is_condition, entries)):
        if kind(node) == "either" and all(map(builder.is_set, entries)):
            return combined(node, "union", list(map(builder.set, entries)))
        return builder.set(node) if any(map(builder.is_set, entries)) else builder.finite_set(entries)
    if len(entries) == 2 and kind(node) == "items" and is_membership(entries[1]):
        # As in x = kπ, k ∈ ℤ.
        equation, (index, _, indices) = entries[0], entries[1].children
        is_new = kind(index) == "NAME" and name_key(index) not in builder.symbols
        if is_new and is_equation(equation) and kind(equation.children[0]) == "NAME":
            return builder.image(index, equation.children[2], builder.plain_set(indices))
    return builder.condition(node) if len(entries) == 1 else _listed_conditions(builder, node, entries)


def _set_in_a_case(builder: Sets, node: Node) -> Set:
    found = region(builder, node)
    if isinstance(found, Set):
        return found
    # The variable is the subject of the condition, as x is in x ≥ √θ and in |x| ≤ a.
    names = (builder.formula(leaf) for leaf in leaves(node) if kind(leaf) == "NAME")
    variables = [name for name in names if name.is_Symbol]
    if not variables:
        raise Unreadable(node, "expected a set")
    return ConditionSet(next((x for x in variables if x.name == "x"), variables[0]), found, S.UniversalSet)


def _listed_conditions(builder: Sets, node: Node, entries: list[Node]) -> Boolean:
    """`x = 0, 1` and `x = 0 and x = 1` list the points of a set, and `x > 0, y > 0` are conditions on one."""
    equations = list(filter(is_equation, entries))
    lists_values = equations and all(entry in equations or not is_condition(entry) for entry in entries)
    if lists_values and len({entry.children[0] for entry in equations}) == 1 and equations[0] is entries[0]:
        subject = builder.formula(equations[0].children[0])
        values = builder.points([entry.children[2] if entry in equations else entry for entry in entries])
        return Or(*(comparison(subject, "==", value) for value in values))
    conditions = [builder.condition(entry) for entry in entries]
    if kind(node) == "items" and len({frozenset(condition.free_symbols) for condition in conditions}) == 1:
        raise Unreadable(node.children[1], "this comma could mean 'and' or 'or'; write which")
    return (Or if kind(node) == "either" else And)(*conditions)
