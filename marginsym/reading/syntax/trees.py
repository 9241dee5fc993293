"""Looking at a parse tree, and pointing at the place where reading stops."""

from __future__ import annotations

from typing import Any

from lark import Token, Tree

from marginsym.reading.syntax.vocabulary import CONDITION_CALLS

# A token or a tree. The grammar fixes the shape of each, which a type checker cannot know.
Node = Any

_CONDITIONS = {"either", "both", "negation", "chain", "declaration"}


class Unreadable(Exception):
    """The text stops making sense at a node, or at an offset. The reader makes an `InvalidInput` of it."""

    def __init__(self, place: Node | int, reason: str) -> None:
        super().__init__(reason)
        self.offset: int = place if isinstance(place, int) else first(place).start_pos


def kind(node: Node) -> str:
    """The name of a token's terminal, or of a tree's rule."""
    return node.type if isinstance(node, Token) else node.data


def first(node: Node) -> Node:
    """The leftmost token."""
    while isinstance(node, Tree):
        node = node.children[0]
    return node


def last(node: Node) -> Node:
    """The rightmost token."""
    while isinstance(node, Tree):
        node = node.children[-1]
    return node


def leaves(node: Node) -> list[Node]:
    """The tokens from left to right."""
    return [node] if isinstance(node, Token) else [leaf for child in node.children for leaf in leaves(child)]


def listed(node: Node) -> list[Node]:
    """The entries of a list with commas, or the node alone."""
    return node.children[::2] if kind(node) == "items" else [node]


def brackets(node: Node) -> str:
    """The brackets of a group, such as `[)`, and nothing for any other node."""
    return node.children[0] + node.children[-1] if kind(node) == "group" else ""


def inside(group: Node) -> list[Node]:
    """The entries between the brackets of a group."""
    return listed(group.children[1]) if len(group.children) == 3 else []


def bare(node: Node, pairs: tuple[str, ...] = ("()", "[]", "{}")) -> Node:
    """The node without the brackets that only group it."""
    while brackets(node) in pairs and len(inside(node)) == 1:
        node = node.children[1]
    return node


def unsigned(node: Node) -> Node:
    """The node without the signs before it."""
    while kind(node) == "signed":
        node = node.children[1]
    return node


def called(node: Node) -> str:
    """The name of the function that the node calls, and nothing if it is not a call."""
    return str(first(node)) if kind(node) == "call" else ""


def arguments(call: Node, least: int, most: int | None = None) -> list[Node]:
    """The arguments of a call, of which there must be from `least` to `most`."""
    group = call.children[1]
    # SymPy's LaTeX wraps the brackets in braces.
    while brackets(group) == "{}" and kind(group.children[1]) == "group":
        group = group.children[1]
    if brackets(group) in ("(]", "[)"):
        raise Unreadable(last(group), "the brackets do not match")
    found = inside(group)
    if len(found) < least or (most is not None and len(found) > most):
        count = least if least == most else f"at least {least}" if most is None else f"{least} to {most}"
        raise Unreadable(call, f"{first(call)} takes {count} argument{'s' * ((most or least) != 1)}, not {len(found)}")
    return found


def is_condition(node: Node) -> bool:
    """Whether the node has the shape of a condition. Between numbers, ∧ and ∨ make a number."""
    node = bare(node)
    if kind(node) in ("both", "either") and set(node.children[1::2]) <= {"∧", "∨"}:
        return any(map(is_condition, node.children[::2]))
    return kind(node) in _CONDITIONS or called(node) in CONDITION_CALLS or node in ("true", "false")


def has_cases(node: Node) -> bool:
    """Whether it is a list of cases, with or without the word "if"."""
    entries = listed(node)
    alternates = len(entries) >= 4 and [is_condition(entry) for entry in entries] == [False, True] * (len(entries) // 2)
    return called(node) == "piecewise" or alternates or any(kind(entry) == "row" for entry in entries)


def is_list(node: Node) -> bool:
    """Whether it is a point, an interval or a set of several entries between brackets."""
    return kind(node) == "group" and len(inside(node)) > 1 and not any(kind(e) == "row" for e in inside(node))


def is_equation(node: Node) -> bool:
    return kind(node) == "chain" and node.children[1::2] in (["=="], ["≈"])


def is_membership(node: Node) -> bool:
    return kind(node) == "chain" and node.children[1::2] == ["∈"]


def is_balanced(text: str) -> bool:
    """Whether a text closes as many brackets as it opens."""
    return sum(map(text.count, "([{")) == sum(map(text.count, ")]}"))
