"""One answer, and one derivation, from those of many cells."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from marginsym.cells import Cell, conditions, describe, groups, merge
from marginsym.exact import build
from marginsym.geometry.contact import Contact, Side, UnlistableContacts
from marginsym.steps import Block, step


def merged(outcomes: Sequence[tuple[Cell, Any]]) -> Any:
    first = outcomes[0][1]
    if len(outcomes) == 1:
        return first
    if isinstance(first, list):
        return _contacts(outcomes)
    if isinstance(first, Expr):
        return merge(outcomes)
    found = groups(outcomes, lambda new, own, cell: (cell.apply(new) if isinstance(new, Basic) else new) == own)
    return build.cases(
        [(group.outcome, holds) for group, holds in zip(found, conditions(found, in_turn=True), strict=True)]
    )


def _contacts(outcomes: Sequence[tuple[Cell, list[Contact]]]) -> list[Contact]:
    cells = [cell for cell, _ in outcomes]
    if len({len(contacts) for _, contacts in outcomes}) > 1:
        raise UnlistableContacts("the number of contacts depends on the parameters", tuple)
    return [_contact(cells, versions) for versions in zip(*(contacts for _, contacts in outcomes), strict=True)]


def _contact(cells: list[Cell], versions: Sequence[Contact]) -> Contact:
    def field(values: Sequence[Any]) -> Any:
        return None if any(value is None for value in values) else merged(list(zip(cells, values, strict=True)))

    def side(sides: Sequence[Side | None]) -> Side | None:
        present = [one for one in sides if one is not None]
        if 0 < len(present) < len(sides):
            raise UnlistableContacts("whether a contact lies at an end of the support depends on the parameters", tuple)
        return Side(field([s.order for s in present]), field([s.coefficient for s in present])) if present else None

    kinds = {version.kind for version in versions}
    crossing = [cell for cell, version in zip(cells, versions, strict=True) if version.kind == "crossing"]
    return Contact(
        field([version.location for version in versions]),
        side([version.left for version in versions]),
        side([version.right for version in versions]),
        field([version.order for version in versions]),
        kinds.pop() if len(kinds) == 1 else "depends",
        describe(crossing, cells),
    )


def assumptions(symbols: Sequence[Symbol], valid: Boolean) -> Iterator[Block]:
    for symbol in symbols:
        way = "positive " if symbol.is_positive else "negative " if symbol.is_negative else ""
        kind = f"{way}integer" if symbol.is_integer else f"{way or 'real '}number"
        yield step(f"Let ${{symbol}}$ be {'an' if kind[0] == 'i' else 'a'} {kind}.", symbol=symbol)
    if valid is not S.true:
        yield step("We assume ${valid}$.", valid=valid)


def told(outcomes: Sequence[tuple[Cell, tuple[list[Block], list[Block]]]], result: object) -> Iterator[Block]:
    """The setting once, the steps of each case, and the whole answer."""
    general = min(outcomes, key=lambda outcome: len(outcome[0].substitution))
    yield from general[1][0]
    found = groups([(cell, steps) for cell, (_, steps) in outcomes], lambda new, own, cell: new == own)
    if len(found) == 1:
        yield from found[0].outcome
        return
    for group, holds in zip(found, conditions(found), strict=True):
        yield step("Suppose that ${holds}$.", holds=holds)
        yield from group.outcome
    yield step("Taking the cases together, the answer is", "{result}.", result=result)
