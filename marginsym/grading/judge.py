"""Choose the comparison that suits the question, and make it for all values of the parameters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from sympy import Basic, Expr, Max, S, Set, Symbol, default_sort_key

from marginsym.errors import Unsupported
from marginsym.exact.signs.sign import is_infinite, known_sign
from marginsym.geometry.contact import Contact
from marginsym.grading.answers import Answer, Claim, is_a_condition, is_a_set
from marginsym.grading.compare import regions
from marginsym.grading.compare.domain import Domain, throughout
from marginsym.grading.compare.formulas import compare_formulas
from marginsym.grading.compare.leading import compare_leading
from marginsym.grading.compare.values import (
    Values,
    are_equal,
    are_identical,
    in_a_cell,
    order_of,
    rounds_to,
    specialised,
    value_of,
)
from marginsym.grading.support import decided_support, support
from marginsym.grading.task import Task, symbols_in
from marginsym.grading.verdict import CORRECT, ROUNDED, UNDECIDED, Counterexample, Finding

_WORST_FIRST = ("incorrect", "undecided", "partial", "rounded", "correct")


def judge(answer: Answer, task: Task) -> Finding:
    given, right = answer.value, task.right
    if isinstance(right, list):
        return _contacts(given, task)
    if given == right:
        return CORRECT
    if isinstance(right, str):
        return Finding("incorrect", fault="the contact is of another kind")
    if isinstance(right, frozenset):
        is_region = task.model is not None and task.name == "bayes_region"
        return regions.compare_labels(given, right, _outside(task) if is_region else frozenset())
    if is_a_condition(right) and not isinstance(given, Set):
        return _for_all(task, [given, right], _conditions)
    return _sets(answer, task) if is_a_set(right) or is_a_condition(right) else _formulas(answer, task)


def _for_all(
    task: Task,
    parts: Sequence[Any],
    compare: Callable[..., Finding],
    variables: Sequence[Symbol | None] = (),
    is_identity: Callable[..., bool] = lambda *_: False,
) -> Finding:
    """Compare the parts for all values of their symbols, other than the variables."""
    symbols = symbols_in(list(parts)).difference(variables)
    symbols |= symbols_in(task.condition) if symbols else frozenset()

    def at(values: Values) -> list[Any]:
        return [specialised(part, values) if isinstance(part, Basic) else part for part in parts]

    domain = Domain(sorted(symbols, key=default_sort_key), task.condition)
    return throughout(domain, lambda values: compare(*at(values)), lambda values: is_identity(*at(values)))


def _formulas(answer: Answer, task: Task) -> Finding:
    given, right, t = answer.value, task.right, task.level

    def is_identity(own: Expr, wanted: Expr, *_: Expr) -> bool:
        return are_identical(own, wanted)

    if t is None:
        compare = _constants if task.name == "tsybakov_constant" else _numbers
        found = _for_all(task, [given, right], compare, is_identity=is_identity)
    elif task.name == "margin_asymptotic":
        terms = int(task.arguments["terms"])
        found = _for_all(task, [given, right], lambda own, wanted: compare_leading(own, wanted, t, terms), [t])
    else:
        parts = [given, right, task.top]
        found = _for_all(task, parts, lambda own, wanted, top: compare_formulas(own, wanted, t, value_of(top)), [t])
    if found.status != "correct" and answer.decimals and not symbols_in(right):
        exact = value_of(right)
        if exact is not None and rounds_to(exact, given, answer.decimals):
            return ROUNDED
    return found


def _numbers(own: Expr, wanted: Expr) -> Finding:
    given, right = value_of(own), value_of(wanted)
    if right is None:
        return CORRECT if symbols_in(wanted) or given is None else UNDECIDED
    if in_a_cell():
        return CORRECT if given is not None and are_equal(given, right) else UNDECIDED
    order = 1 if given is None else order_of(given, right)
    return {0: CORRECT, None: UNDECIDED}.get(order) or Finding("incorrect", Counterexample({}, given, right))


def _constants(own: Expr, wanted: Expr) -> Finding:
    """Every finite constant above the least one is valid."""
    given = value_of(own)
    # Which of the peaks is the highest need not be known.
    peaks = wanted.args if in_a_cell() and isinstance(wanted, Max) and given is not None else ()
    if peaks and not is_infinite(given) and all(known_sign(given - peak) == 1 for peak in peaks):
        return Finding("partial")
    found, right = _numbers(own, wanted), value_of(wanted)
    if found.status == "correct" or given is None or right is None or is_infinite(given):
        return found
    order = order_of(given, right)
    return CORRECT if order == 0 else replace(found, status="partial") if order == 1 else found


def _conditions(own: Basic, wanted: Basic) -> Finding:
    given, right = (value_of(condition) is S.true for condition in (own, wanted))
    return CORRECT if given == right else Finding("incorrect", Counterexample({}, given, right))


def _outside(task: Task) -> frozenset[Any]:
    assert task.model is not None
    try:
        return frozenset(task.model.eta) - task.family.ask(support).result
    except Unsupported:  # the support depends on a parameter
        return frozenset()


def _sets(answer: Answer, task: Task) -> Finding:
    given, right = answer.value, task.right
    if is_a_condition(right):
        variables = tuple(sorted(symbols_in(right), key=default_sort_key)[:1]) or (Symbol("x"),)
    else:
        variables = task.features or regions.variables_of(given, right, symbols_in(right))
    question = decided_support if task.name == "bayes_region" else support
    within = S.UniversalSet if task.model is None else task.family.ask(question).result

    def compare(*parts: Any) -> Finding:
        own, wanted, allowed = map(regions.in_this_case, parts)
        if own == wanted:
            return CORRECT
        if len(variables) > 1:
            from marginsym.grading.compare.space_sets import compare_in_space

            return compare_in_space(own, wanted, allowed, variables)
        return regions.compare_on_the_line(own, wanted, allowed, variables[0], task.name != "bayes_region")

    found = _for_all(task, [given, right, within], compare, variables)
    if found.status == "incorrect" and answer.decimals and symbols_in(right) <= set(variables):
        for moved in regions.unrounded(given, answer.decimals, right, variables):
            if moved != given and _for_all(task, [moved, right, within], compare, variables).status == "correct":
                return ROUNDED
    return found


def _contacts(claims: list[Claim], task: Task) -> Finding:
    """Claims that name a place go with the contact there, and the others go from left to right."""
    if len(claims) != len(task.right):
        return Finding("incorrect", fault=f"it lists too {'many' if len(claims) > len(task.right) else 'few'} contacts")
    left: list[Contact] = list(task.right)
    findings = [CORRECT]
    for claim in sorted(claims, key=lambda claim: claim.location is None):
        places = [_field(claim.location, contact.location, task) for contact in left]
        place = max(places, key=_merit)
        contact = left.pop(places.index(place))
        of = "the" if len(claims) == 1 else f"for the {claim}, the"
        findings += [
            Finding(place.status, fault=f"there is no contact at {claim.location and claim.location.value}"),
            Finding(_field(claim.order, contact.order, task).status, fault=f"{of} order is wrong"),
            Finding("correct" if claim.kind in (None, contact.kind) else "incorrect", fault=f"{of} kind is wrong"),
        ]
    return min(findings, key=_merit)


def _field(said: Answer | None, right: Basic, task: Task) -> Finding:
    if said is not None and is_a_set(right) == (isinstance(said.value, Expr) and not is_a_set(said.value)):
        raise Unsupported("a contact's place is a number on the line, and a set with several features")
    return CORRECT if said is None else judge(said, replace(task, right=right))


def _merit(finding: Finding) -> int:
    return _WORST_FIRST.index(finding.status)
