"""Conditions as a textbook states them.

A `Piecewise` takes the first case that holds, but printed cases are read in any order. So each gets the range that is
left to it by those above.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias

from sympy import And, Basic, Dummy, Expr, Mod, Not, Or, Piecewise, S
from sympy.core.relational import Relational

from marginsym.exact.signs.sign import compare, known_sign
from marginsym.render.formulas.ordering import is_variable
from marginsym.render.tree.elision import MOST_CASES, abridged

_NEGATION = {"<": "≥", "≤": ">", ">": "≤", "≥": "<", "=": "≠", "≠": "="}
MIRROR = {"<": ">", "≤": "≥", ">": "<", "≥": "≤", "=": "=", "≠": "≠"}
_SIGNS = {"<": "<", "<=": "≤", ">": ">", ">=": "≥", "==": "=", "!=": "≠"}
# The signs of subject − value that each relation allows.
_ALLOWED = {"<": {-1}, "≤": {-1, 0}, ">": {1}, "≥": {0, 1}, "=": {0}, "≠": {-1, 1}}


@dataclass(frozen=True)
class IsolatedRelation:
    subject: Expr
    sign: str
    value: Expr


Fact: TypeAlias = IsolatedRelation | Basic


@dataclass(frozen=True)
class ShownCase:
    """A formula and where it holds. If `otherwise`, that is only where no earlier case does."""

    formula: Expr
    facts: list[Fact]
    otherwise: bool


def facts_of(condition: Basic) -> list[Fact]:
    """A conjunction as a list, with the variable on the left of each relation."""
    if isinstance(condition, And):
        return [fact for part in condition.args for fact in facts_of(part)]
    if not isinstance(condition, Relational):
        return [] if condition is S.true else [condition]
    left, sign, right = condition.lhs, _SIGNS[condition.rel_op], condition.rhs
    mirrored = (right.is_Symbol and is_variable(right) and not any(map(is_variable, left.free_symbols))) or (
        right.free_symbols and not left.free_symbols
    )
    return [IsolatedRelation(right, MIRROR[sign], left) if mirrored else IsolatedRelation(left, sign, right)]


def parity(fact: Fact) -> str | None:
    """The word "odd" or "even", if that is what the fact says of the argument of its Mod."""
    if not (isinstance(fact, IsolatedRelation) and isinstance(fact.subject, Mod) and fact.subject.args[1] == 2):
        return None
    if fact.value not in (0, 1) or not (fact.sign == "=" or (fact.sign == "≠" and fact.subject.args[0].is_integer)):
        return None
    return "odd" if (fact.value == 1) == (fact.sign == "=") else "even"


def textbook_cases(piecewise: Piecewise) -> list[ShownCase | None]:
    """The cases with their own ranges, and None where some of very many are left out.

    Nested cases are merged into one list if each then has a range.
    """
    rows = [(formula, facts_of(condition)) for formula, condition in piecewise.args]
    flat = list(_flattened(piecewise, [])) if len(rows) < MOST_CASES else rows
    if len(rows) < len(flat) <= MOST_CASES:
        merged = _cases(flat)
        if not any(case and case.otherwise for case in merged[:-1]):
            return merged
    return _cases(rows)


def _cases(rows: list[tuple[Expr, list[Fact]]]) -> list[ShownCase | None]:
    shown = abridged(range(len(rows)), MOST_CASES)
    cases: list[ShownCase | None] = []
    earlier: list[list[Fact]] = []
    for index, (formula, facts) in enumerate(rows):
        if index in shown:
            cases.append(_case(formula, facts, earlier))
        elif cases[-1]:
            cases.append(None)
        # To deny t < 2 is to deny t < 1 as well.
        if earlier and len(facts) == 1 and isinstance(facts[0], IsolatedRelation) and _follows(facts[0], earlier[-1]):
            earlier.pop()
        earlier.append(facts)
    return cases


def _flattened(piecewise: Piecewise, outer: list[Fact]) -> Iterable[tuple[Expr, list[Fact]]]:
    for formula, condition in piecewise.args:
        facts = outer + facts_of(condition)
        if isinstance(formula, Piecewise) and formula.args[-1][1] is S.true:
            yield from _flattened(formula, facts)
        else:
            yield formula, facts


def _case(formula: Expr, own: list[Fact], above: list[list[Fact]]) -> ShownCase:
    """The case with what its own condition needs to shut out the conditions above it."""
    facts, open_rows = tightened(own), above[::-1]
    while open_rows:
        left = []
        for earlier in open_rows:
            more = _excluding(earlier, facts)
            if more is None:
                left.append(earlier)
            elif more:
                facts = tightened(facts + more)
        if len(left) == len(open_rows):
            break
        open_rows = left
    # A last case that would need a list of exceptions is simply "otherwise".
    vague = bool(open_rows) or (not own and len(facts) > 2)
    return ShownCase(formula, tightened(own) if vague else facts, vague)


def _excluding(earlier: list[Fact], known: list[Fact]) -> list[Fact] | None:
    """What must be added to the known facts to say that an earlier case fails, if a conjunction can say it."""
    denials = [_denial(fact) for fact in earlier if not _follows(fact, known)]
    if any(denial is not None and all(_follows(fact, known) for fact in denial) for denial in denials):
        return []
    return denials[0] if len(denials) == 1 else None


def _denial(fact: Fact) -> list[Fact] | None:
    if isinstance(fact, IsolatedRelation):
        return [IsolatedRelation(fact.subject, _NEGATION[fact.sign], fact.value)]
    if isinstance(fact, Or):
        parts = [facts_of(part) for part in fact.args]
        denials = [_denial(part[0]) if len(part) == 1 else None for part in parts]
        return None if None in denials else [denied for denial in denials for denied in denial or ()]
    return [Not(fact)]


def _follows(fact: Fact, known: list[Fact]) -> bool:
    if fact in known or (isinstance(fact, Or) and any(_all_follow(part, known) for part in fact.args)):
        return True
    return isinstance(fact, IsolatedRelation) and any(
        isinstance(other, IsolatedRelation) and _implies(other, fact) for other in known
    )


def _all_follow(condition: Basic, known: list[Fact]) -> bool:
    return all(_follows(fact, known) for fact in facts_of(condition))


def _implies(known: IsolatedRelation, fact: IsolatedRelation) -> bool:
    if known.subject != fact.subject:
        return False
    if parity(known):
        return parity(known) == parity(fact)
    # subject − fact.value is the sum of subject − known.value and known.value − fact.value.
    shifts = _signs(known.value, fact.value)
    pairs = [(sign, shift) for sign in _ALLOWED[known.sign] for shift in shifts]
    return all(sign * shift >= 0 and (sign or shift) in _ALLOWED[fact.sign] for sign, shift in pairs)


def _signs(left: Expr, right: Expr) -> set[int]:
    """The signs that left − right may have."""
    if left == right or (left.is_Rational and right.is_Rational):
        return {compare(left, right)}
    difference = left - right
    found = known_sign(difference)
    if found is not None:
        return {found}
    # A parameter is real, whatever its symbol says.
    real = difference.xreplace({s: Dummy(real=True) for s in difference.free_symbols if s.is_real is None})
    return {0, 1} if real.is_nonnegative else {-1, 0} if real.is_nonpositive else {-1, 0, 1}


def tightened(facts: list[Fact]) -> list[Fact]:
    """The same conjunction without the facts that others imply, and with t ≥ 0, t ≠ 0 as t > 0."""
    kept: list[Fact] = []
    for fact in facts:
        for other in kept:
            if (
                isinstance(fact, IsolatedRelation)
                and isinstance(other, IsolatedRelation)
                and replace(other, sign=fact.sign) == fact
            ):
                both = _ALLOWED[fact.sign] & _ALLOWED[other.sign]
                fact = replace(fact, sign=next((sign for sign in _ALLOWED if _ALLOWED[sign] == both), fact.sign))
        if not _follows(fact, kept):
            kept = [other for other in kept if not _follows(other, [fact])] + [fact]
    return kept
