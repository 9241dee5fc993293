"""An answer that says where: a set, a condition, a list of points, or cases of these."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from lark import Tree
from sympy import (
    ConditionSet,
    Expr,
    FiniteSet,
    S,
    Set,
)
from sympy.logic.boolalg import And, Boolean, Or

from marginsym.reading.meaning import ambiguity, families
from marginsym.reading.meaning.cases import by_cases
from marginsym.reading.meaning.chains import first_set, first_side, is_working
from marginsym.reading.meaning.formulas import CONSTANTS
from marginsym.reading.meaning.relations import SetOrCondition, combined, comparison, relation
from marginsym.reading.meaning.sets import SetBuilder
from marginsym.reading.syntax.trees import (
    Node,
    Unreadable,
    brackets,
    has_cases,
    inside,
    is_condition,
    is_equation,
    is_list,
    kind,
    leaves,
    listed,
)
from marginsym.reading.syntax.vocabulary import name_key


def region(builder: SetBuilder, node: Node, in_space: bool = False, is_named: bool = False) -> SetOrCondition:
    """A set or a condition. Numbers alone, as in `-1, 1`, are the set of them, and so are pairs `in_space`.

    After a left-hand side, where the text `is_named`, an identity is working and no condition.
    """
    if has_cases(cases := node.children[1] if brackets(node) and inside(node) else node):
        try:
            return by_cases(cases, partial(_set_in_a_case, builder), builder.condition)
        except ValueError as error:
            raise Unreadable(cases, str(error)) from None
    if is_working(node) and (worked := _by_working(builder, node, is_named)) is not None:
        return worked
    if _ends_in_working(builder, node):
        subject, sign, *working = node.children
        values = _values(builder, Tree("chain", working))
        if len(values) > 1 and sign not in ("==", "≈"):
            raise Unreadable(sign, "± may stand in an equation or a set, but not in an inequality")
        return Or(*(comparison(builder.formula(subject), "==" if sign == "≈" else sign, value) for value in values))
    if kind(node) in ("run", "product", "sum") and "ℤ" in leaves(node) and not builder.is_set(node):
        # As in π/2 + πℤ.
        return families.points(builder, node, families.Index(leaves(node)[leaves(node).index("ℤ")], S.Integers))
    entries = _entries(node)
    if in_space and all(brackets(entry) == "()" and is_list(entry) for entry in entries):
        return builder.finite_set(entries)
    if not any(map(is_condition, entries)):
        if kind(node) == "either" and all(map(builder.is_set, entries)):
            return combined(node, "union", list(map(builder.set, entries)))
        return builder.set(node) if any(map(builder.is_set, entries)) else builder.finite_set(entries)
    if (indexed := builder.indexed(listed(node))) is not None:
        return indexed
    return builder.condition(node) if len(entries) == 1 else _listed_conditions(builder, node, entries)


def _by_working(builder: SetBuilder, chain: Node, is_named: bool) -> SetOrCondition | None:
    """The set in {√2} ≈ {1.41}, or the point in x* = (1 + 3)/2 = 2. None if the chain is an equation."""
    sides = chain.children[::2]
    if all(map(builder.is_set, sides)) and not any(brackets(side) == "()" for side in sides):
        return first_set(builder, chain)
    if any(map(builder.is_set, sides)):
        return None
    if all(name in CONSTANTS and name not in builder.symbols for name in leaves(chain) if kind(name) == "NAME"):
        return FiniteSet(*_values(builder, chain))
    with suppress(Unreadable):
        return FiniteSet(first_side(builder, chain)) if is_named else None
    return None


def _values(builder: SetBuilder, chain: Node) -> list[Expr]:
    """That of some working, or two if each side has one ±, as in ±√2 ≈ ±1.41."""
    counts = {sum(leaf in ("±", "+-") for leaf in leaves(side)) for side in chain.children[::2]}
    values = []
    for builder.plus_or_minus in (-1, 1) if counts == {1} else (None,):
        values.append(first_side(builder, chain))
    builder.plus_or_minus = None
    return values


def _ends_in_working(builder: SetBuilder, node: Node) -> bool:
    """As in x = ln 2 ≈ 0.69 and x ≥ ln 2 = 0.69, but not in x = y = 0."""
    if kind(node) != "chain" or len(node.children) == 3 or not set(node.children[3::2]) <= {"==", "≈"}:
        return False
    subject, sign, side = node.children[:3]
    is_variable = kind(side) == "NAME" and name_key(side) in builder.symbols
    return sign not in ("∈", "∉") and not is_variable and any(kind(leaf) == "NAME" for leaf in leaves(subject))


def _entries(node: Node) -> list[Node]:
    """The members of a list. As in `0, 1 and 2`, a word may stand before the last number."""
    entries = node.children[::2] if kind(node) in ("items", "both", "either") else [node]
    final = entries[-1]
    if kind(node) == "items" and kind(final) in ("both", "either") and final.children[1::2] in (["and"], ["or"]):
        spread = [*entries[:-1], *final.children[::2]]
        subjects = {entry.children[0] if is_equation(entry) else None for entry in spread if is_condition(entry)}
        if len(subjects) <= 1 and None not in subjects:
            return spread
    return entries


def _set_in_a_case(builder: SetBuilder, node: Node) -> Set:
    """The value of one case, as a set: a Piecewise cannot have a condition for a value."""
    found = region(builder, node)
    if isinstance(found, Set):
        return found
    # The variable is the subject of the condition, as x is in x ≥ √θ and in |x| ≤ a.
    names = (builder.formula(leaf) for leaf in leaves(node) if kind(leaf) == "NAME")
    variables = [name for name in names if name.is_Symbol]
    if not variables:
        raise Unreadable(node, "expected a set")
    return ConditionSet(next((x for x in variables if x.name == "x"), variables[0]), found, S.UniversalSet)


def _listed_conditions(builder: SetBuilder, node: Node, entries: list[Node]) -> Boolean:
    """`x = 0, 1` and `x = 0 and x = 1` list the points of a set, and `x > 0, y > 0` are conditions on one."""
    equations = list(filter(is_equation, entries))
    lists_values = equations and all(entry in equations or not is_condition(entry) for entry in entries)
    if lists_values and len({entry.children[0] for entry in equations}) == 1 and equations[0] is entries[0]:
        subject = builder.formula(equations[0].children[0])
        values = [entry.children[2] if entry in equations else entry for entry in entries]
        if "…" in values:
            return relation(node, subject, builder.finite_set(values))
        return relation(node, subject, FiniteSet(*builder.points(values), evaluate=False))
    ambiguity.check_conditions(listed(node))
    conditions = [builder.condition(entry) for entry in entries]
    if kind(node) == "items" and len({frozenset(condition.free_symbols) for condition in conditions}) == 1:
        raise Unreadable(node.children[1], "this comma could mean 'and' or 'or'; write which")
    return (Or if kind(node) == "either" else And)(*conditions)
