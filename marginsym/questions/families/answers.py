"""One answer from those of many cells."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

from sympy import Abs, Basic, Dummy, Expr, Piecewise, S

from marginsym.cells import Cell, conditions, describe, groups, merge, same_value
from marginsym.decision.contact import Contact, Side, UnlistableContacts
from marginsym.errors import OutOfTime, Unsupported, brief, brief_list
from marginsym.exact.algebra.factoring import linear
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.factors import with_positive_factors
from marginsym.exact.forms.tidy import shortest
from marginsym.steps import Fields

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
    """One answer that is right on every cell: a SymPy value in cases, parts that are each so, or what all agree on."""
    outcomes = [(cell, in_the_signs_of([cell], _without_decided_bars(answer, cell))) for cell, answer in outcomes]
    answers = [answer for _, answer in outcomes]
    for cell, answer in outcomes:
        if isinstance(answer, UnlistableContacts):
            cell.require_inhabited()
            raise answer
    is_one = all(answer == answers[0] for answer in answers)
    if all(isinstance(answer, Basic) for answer in answers):
        return _with_powers_alone(answers[0] if is_one else merge(outcomes), [cell for cell, _ in outcomes])
    if is_one:
        return answers[0]
    if all(isinstance(answer, dict) for answer in answers):
        return {key: merged([(cell, answer[key]) for cell, answer in outcomes]) for key in answers[0]}
    if isinstance(answers[0], Fields):
        return replace(
            answers[0], **{field.name: _field_or_refusal(outcomes, field.name) for field in fields(answers[0])}
        )
    if isinstance(answers[0], list):
        return _contacts(outcomes)
    return _common_value(outcomes)


def _field_or_refusal(outcomes: Sequence[tuple[Cell, Fields]], name: str) -> Any:
    try:
        return merged([(cell, getattr(answer, name)) for cell, answer in outcomes])
    except OutOfTime:
        raise
    except Unsupported as refusal:
        return refusal


def _common_value(outcomes: Sequence[tuple[Cell, object]]) -> object:
    """SymPy's cases cannot hold Python's values, such as a table's labels, so one that differs is refused."""
    *others, last = found = groups(outcomes, same_answer)
    if not others:
        return last.outcome
    cases = zip(others, conditions(found, in_turn=True), strict=False)
    told = "; ".join(f"{_briefly(group.outcome)} if {holds}" for group, holds in cases)
    raise Unsupported(
        f"this {'set ' * isinstance(last.outcome, frozenset)}depends on the parameters: it is {told}; "
        f"and otherwise {_briefly(last.outcome)}. Choose one case with assume="
    )


def _briefly(value: object) -> str:
    return f"{{{brief_list(value)}}}" if isinstance(value, frozenset) else brief(value)


def in_the_signs_of(cells: Sequence[Cell], value: Any) -> Any:
    """With the factors that are positive on all the cells. A condition on the parameters stays as it is."""
    symbols = set(cells[0].symbols)

    def sign_of(factor: Expr) -> int | None:
        signs = {cell.known_sign(factor) for cell in cells} if symbols_of(factor) <= symbols else {None}
        return signs.pop() if len(signs) == 1 else None

    is_a_condition = isinstance(value, Basic) and value.is_Relational and symbols_of(value) <= symbols
    return value if is_a_condition else with_positive_factors(value, sign_of)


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
