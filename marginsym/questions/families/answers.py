"""One answer from those of many cells."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import is_dataclass
from typing import Any

from sympy import Abs, Basic, Dummy, Expr, Piecewise, S

from marginsym.cells import Cell, conditions, describe, groups, merge, same_value
from marginsym.decision.contact import Contact, Side, UnlistableContacts
from marginsym.errors import Unsupported, brief_list
from marginsym.exact.algebra.factoring import linear
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import shortest

_POWER = Dummy("power")


def same_answer(new: object, own: object, cell: Cell) -> bool:
    """Whether an answer from another cell may stand for this cell's own."""
    if isinstance(new, Basic) and isinstance(own, Basic):
        return same_value(new, own, cell)
    if isinstance(new, list) and isinstance(own, list):
        return len(new) == len(own) and all(same_answer(*pair, cell) for pair in zip(new, own, strict=True))
    if isinstance(new, dict) and isinstance(own, dict):
        return same_answer([*new.values()], [*own.values()], cell)
    if is_dataclass(new) and type(new) is type(own):
        return same_answer([*vars(new).values()], [*vars(own).values()], cell)
    return new == own


def merged(outcomes: Sequence[tuple[Cell, Any]]) -> Any:
    """One answer that is right on every cell: a SymPy value in cases, a list of contacts, or what all agree on."""
    outcomes = [(cell, _without_decided_bars(answer, cell)) for cell, answer in outcomes]
    answers = [answer for _, answer in outcomes]
    for cell, answer in outcomes:
        if isinstance(answer, UnlistableContacts):
            cell.require_inhabited()
            raise answer
    is_one = all(answer == answers[0] for answer in answers)
    if isinstance(answers[0], Basic):
        return _with_powers_alone(answers[0] if is_one else merge(outcomes), [cell for cell, _ in outcomes])
    if is_one:
        return answers[0]
    if isinstance(answers[0], dict):
        return {key: merged([(cell, answer[key]) for cell, answer in outcomes]) for key in answers[0]}
    if isinstance(answers[0], list):
        return _contacts(outcomes)
    return _one_set_of_labels(outcomes)


def _one_set_of_labels(outcomes: Sequence[tuple[Cell, frozenset[object]]]) -> frozenset[object]:
    """SymPy's cases cannot hold a table's labels, so a set that differs between cases is refused."""
    *others, last = found = groups(outcomes, same_answer)
    if not others:
        return last.outcome
    cases = zip(others, conditions(found, in_turn=True), strict=False)
    told = "; ".join(f"{{{brief_list(group.outcome)}}} if {holds}" for group, holds in cases)
    raise Unsupported(
        f"this set depends on the parameters: it is {told}; and otherwise {{{brief_list(last.outcome)}}}. "
        "Choose one case with assume="
    )


def _without_decided_bars(answer: Any, cell: Cell) -> Any:
    """SymPy writes the root of a square as an absolute value, whose sign the cell may know."""
    bars = answer.atoms(Abs) if isinstance(answer, Expr) else ()
    ways = {bar: cell.known_sign(bar.args[0]) for bar in bars if symbols_of(bar) <= set(cell.symbols)}
    plain = {bar: way * bar.args[0] for bar, way in ways.items() if way}
    return answer.xreplace(plain) if plain else answer


def _with_powers_alone(answer: Basic, cells: list[Cell]) -> Basic:
    """t < c*(a**k + 1) as t/c - 1 < a**k, which is `portable` as it stands."""
    if not isinstance(answer, Piecewise):
        return answer
    rows = []
    for value, holds in answer.args:
        parts = nodes(holds.rhs) if holds.is_Relational else ()
        powers = {part for part in parts if part.is_Pow and part.exp.is_integer and symbols_of(part.exp)}
        if len(powers) == 1 and (line := linear(holds.rhs.xreplace(dict.fromkeys(powers, _POWER)), _POWER)):
            (power,), (shift, scale) = powers, line
            may_be_even = any(cell.known_sign(power.base - 2) != -1 for cell in cells)
            if may_be_even and all(cell.known_sign(scale) == 1 for cell in cells):
                holds = build.relation(shortest((holds.lhs - shift) / scale), holds.rel_op, power)
        rows.append((_with_powers_alone(value, cells), holds))
    return build.cases(rows) if rows[-1][1] is S.true else answer


def _contacts(outcomes: Sequence[tuple[Cell, list[Contact]]]) -> list[Contact]:
    cells = [cell for cell, _ in outcomes]
    if len(groups([(cell, len(contacts)) for cell, contacts in outcomes], same_answer)) > 1:
        raise UnlistableContacts("the number of contacts depends on the parameters", tuple)
    return [_contact(cells, versions) for versions in zip(*(contacts for _, contacts in outcomes), strict=True)]


def _contact(cells: list[Cell], versions: Sequence[Contact]) -> Contact:
    def side(sides: Sequence[Side | None]) -> Side | None:
        """As it is wherever it lies in the support."""
        present = [(cell, one) for cell, one in zip(cells, sides, strict=True) if one is not None]
        return Side(_field(present, "order"), _field(present, "coefficient")) if present else None

    found = list(zip(cells, versions, strict=True))
    kinds = groups([(cell, version.kind) for cell, version in found], same_answer)
    return Contact(
        _field(found, "location"),
        side([version.left for version in versions]),
        side([version.right for version in versions]),
        _field(found, "order"),
        kinds[0].outcome if len(kinds) == 1 else "depends",
        describe([cell for cell, version in found if version.kind == "crossing"], cells),
    )


def _field(outcomes: Sequence[tuple[Cell, object]], name: str) -> Any:
    values = [(cell, getattr(outcome, name)) for cell, outcome in outcomes]
    return None if any(value is None for _, value in values) else merged(values)
