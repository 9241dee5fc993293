"""Choose the comparison that suits the question, and make it for all values of the parameters."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from sympy import And, Basic, Expr, FiniteSet, Max, S, Set, Symbol, Tuple, default_sort_key

from marginsym.decision.contact import Contact
from marginsym.errors import Unsupported
from marginsym.exact.forms import build
from marginsym.exact.forms.portable import portable
from marginsym.exact.sets import from_sympy
from marginsym.exact.sets.reading import real_values
from marginsym.exact.signs.sign import is_infinite, known_sign, sign
from marginsym.exact.solving.partial import value_of
from marginsym.grading.answers import Answer, Claim
from marginsym.grading.compare import regions
from marginsym.grading.compare.domain import AllowedValues, throughout
from marginsym.grading.compare.formulas import compare_formulas
from marginsym.grading.compare.leading import compare_leading, compare_remainder
from marginsym.grading.compare.values import (
    Values,
    are_equal,
    are_identical,
    as_read,
    in_a_cell,
    order_of,
    specialised,
    with_our_integrals,
    with_values,
)
from marginsym.grading.rounding.constants import constants_in, with_exact_constants
from marginsym.grading.rounding.edges import with_exact_edges, written_points
from marginsym.grading.rounding.numbers import Numbers
from marginsym.grading.rounding.scaling import with_exact_coefficients
from marginsym.grading.standard import Standard
from marginsym.grading.support import excused_labels, margin_of_decision, ties_of, where_a_formula_counts, within_of
from marginsym.grading.task import Task, is_a_condition, is_a_set, symbols_in
from marginsym.grading.verdict import CORRECT, UNDECIDED, Counterexample, Finding
from marginsym.registry import REGIONS_OF_RULES, AnswerKind

_WORST_FIRST = ("incorrect", "undecided", "partial", "rounded", "correct")
# A comparison in several features takes up to a second.
_TRIES_IN_SPACE = 2


def judge(answer: Answer, task: Task) -> Finding:
    given, right = answer.value, task.right
    if isinstance(right, list):
        return _contacts(given, task)
    if isinstance(right, str):
        return CORRECT if given == right else Finding("incorrect", fault="the contact is of another kind")
    if isinstance(right, frozenset):
        return regions.compare_labels(given, right, excused_labels(task))
    if is_a_condition(right) and not given.has(Set):
        return CORRECT if given == right else _condition(answer, task)
    found = _sets(answer, task) if is_a_set(right) or is_a_condition(right) else _formulas(answer, task)
    if answer.remainder is not None and found.status != "incorrect":
        return min(found, _remainder(*answer.remainder, task), key=merit)
    if answer.also is not None and found.status != "incorrect":
        return min(found, judge(answer.also, task), key=merit)
    return found


def merit(finding: Finding) -> int:
    return _WORST_FIRST.index(finding.status)


def _allowing_for_rounding(
    found: Finding, answer: Answer, standard: Standard, retried: Callable[[Standard], Iterator[Finding]]
) -> Finding:
    """`retried` judges each exact answer that this one may stand for."""
    if found.status == "correct" or not (answer.decimals or standard.tolerance):
        return found
    for other in retried(standard):
        if other.status == "correct":
            return replace(other, status="rounded")
        if other.status == "partial" and found.status == "incorrect":
            found = other
    is_short = found.status == "incorrect" and not all(map(standard.is_long, answer.decimals))
    if is_short and any(other.status == "correct" for other in retried(replace(standard, digits=0))):
        return replace(found, lacks_digits=True)
    return found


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

    domain = AllowedValues(sorted(symbols, key=default_sort_key), task.condition)
    return throughout(domain, lambda values: compare(*at(values)), lambda values: is_identity(*at(values)))


def _formulas(answer: Answer, task: Task) -> Finding:
    def retried(standard: Standard) -> Iterator[Finding]:
        if symbols_in([answer.value, task.right]):
            for moved in with_exact_constants(answer, standard, constants_in(task.right)):
                yield _on_its_range(replace(answer, value=moved), task)
        elif (exact := value_of(task.right)) is not None:
            numbers = Numbers(answer, standard, lambda given: real_values([given]))
            if numbers.values and numbers.stands_for(0, exact):
                yield CORRECT

    return _allowing_for_rounding(_on_its_range(answer, task), answer, task.standard, retried)


def _on_its_range(answer: Answer, task: Task) -> Finding:
    """A formula that says where it holds is right if it holds there, and that reaches from 0 upwards."""
    given = answer.value
    found = _formula(given, task)
    if found.status == "undecided" and (printed := as_read(portable(task.right))) != task.right:
        # The answer may be closer to the form in which ours leaves the library.
        found = _formula(given, task := replace(task, right=printed))
    if not answer.states_a_range or task.level is None or task.kind is not AnswerKind.VALUE:
        return found
    if found.status == "correct":
        return replace(found, valid_for=build.interval(S.Zero, task.top))
    if found.status != "partial" or task.standard.whole:
        return found
    if not answer.is_local:
        completed = build.cases([*(row.args for row in given.args), (task.right, S.true)])
        if (status := _formula(completed, task).status) != "correct":
            return UNDECIDED if status == "undecided" else found
    return Finding("correct", valid_for=found.reach)


def _formula(given: Expr, task: Task) -> Finding:
    right, t = task.right, task.level
    if (given := with_our_integrals(given, right)) == right:
        return CORRECT
    if task.kind is AnswerKind.DECISION:
        actions = (0, 1) if task.model is None else task.model.actions
        return _for_all(task, [given, right, margin_of_decision(task)], partial(_decisions, actions))
    if task.kind is AnswerKind.FORMULA_IN_FEATURES and task.features and task.arguments["at"] is None:
        if isinstance(points := within_of(task), FiniteSet):
            return min((_at_a_point(given, point, task) for point in points.args), key=merit)
        inside, counts = where_a_formula_counts(task)
        given, right = given.xreplace(counts), right.xreplace(counts)
        task = replace(task, condition=And(task.condition, inside))
    if t is None:
        compare = _constants if task.kind is AnswerKind.LEAST_CONSTANT else _numbers
        return _for_all(task, [given, right], compare, is_identity=are_identical)
    if task.kind is AnswerKind.LEADING_TERMS:
        terms = int(task.arguments["terms"])
        return _for_all(task, [given, right], lambda own, wanted: compare_leading(own, wanted, t, terms), [t])
    parts = [given, right, task.top]
    return _for_all(task, parts, lambda own, wanted, top: compare_formulas(own, wanted, t, value_of(top)), [t])


def _at_a_point(given: Expr, point: Basic, task: Task) -> Finding:
    """Compare two formulas in the features at one of their values."""
    values = dict(zip(task.features, point.args if isinstance(point, Tuple) else [point], strict=True))
    found = _for_all(
        task, [with_values(own, values) for own in (given, task.right)], _numbers, is_identity=are_identical
    )
    return replace(found, witness=found.witness and found.witness._replace(point={**values, **found.witness.point}))


def _remainder(size: Expr, is_little: bool, task: Task) -> Finding:
    t, terms = task.level, int(task.arguments["terms"])
    return _for_all(
        task, [size, task.right], lambda own, right: compare_remainder(own, is_little, right, t, terms), [t]
    )


def _decisions(actions: Sequence[object], own: Expr, wanted: Expr, margin: Expr) -> Finding:
    """Beside 0 and 1 alone, −1 is another name for 0."""
    if (given := value_of(own)) == -1 and actions == (0, 1):
        given = own = S.Zero
    return CORRECT if given in actions and sign(value_of(margin)) == 0 else _numbers(own, wanted)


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


def _condition(answer: Answer, task: Task) -> Finding:
    def judged(given: Basic) -> Finding:
        return _for_all(task, [given, task.right], _conditions)

    def retried(standard: Standard) -> Iterator[Finding]:
        return map(judged, with_exact_constants(answer, standard, constants_in(task.right)))

    return _allowing_for_rounding(judged(answer.value), answer, task.standard, retried)


def _conditions(own: Basic, wanted: Basic) -> Finding:
    given, right = (value_of(condition) is S.true for condition in (own, wanted))
    return CORRECT if given == right else Finding("incorrect", Counterexample({}, given, right))


def _sets(answer: Answer, task: Task) -> Finding:
    right = task.right
    if answer.value == right:
        return CORRECT
    if is_a_condition(right):
        variables = (regions.subject_of(right, answer.value),)
    else:
        variables = task.features or (regions.variable_of(answer.value, symbols_in(right)),)
    others = [right, within_of(task), ties_of(task)]

    def compare(*parts: Any) -> Finding:
        own, wanted, allowed, ties = map(regions.in_this_case, parts)
        if own == wanted:
            return CORRECT
        if len(variables) > 1:
            from marginsym.grading.compare.space_sets import compare_in_space

            return compare_in_space(own, wanted, allowed, ties, variables)
        is_listed = task.kind not in REGIONS_OF_RULES
        return regions.compare_on_the_line(own, wanted, allowed, variables[0], is_listed, ties)

    def judged(given: Basic) -> Finding:
        return _for_all(task, [given, *others], compare, variables)

    def retried(standard: Standard) -> Iterator[Finding]:
        return map(judged, _exact_sets(answer, standard, others, variables))

    return _allowing_for_rounding(judged(answer.value), answer, task.standard, retried)


def _exact_sets(
    answer: Answer, standard: Standard, others: list[Basic], variables: Sequence[Symbol]
) -> Iterator[Basic]:
    """The sets that a rounded one may stand for. The others are the right set, the support and the ties."""
    right, x = others[0], variables[0]
    if symbols_in([answer.value, *others]).difference(variables):
        yield from with_exact_constants(answer, standard, constants_in(right))
    elif len(variables) > 1:
        yield from with_exact_coefficients(answer, standard, right, variables)
        yield from islice(with_exact_constants(answer, standard, constants_in(right), fractions=True), _TRIES_IN_SPACE)
    elif from_sympy(answer.value, x).periodic_parts:
        constants = chain(written_points(from_sympy(right, x)), constants_in(right))
        yield from with_exact_constants(answer, standard, constants)
    else:
        yield from with_exact_edges(answer, standard, others, x)


def _contacts(claims: list[Claim], task: Task) -> Finding:
    """Claims that name a place go with the contact there, and the others go from left to right."""
    if len(claims) != len(task.right):
        return Finding("incorrect", fault=f"it lists too {'many' if len(claims) > len(task.right) else 'few'} contacts")
    left: list[Contact] = list(task.right)
    findings = [CORRECT]
    for claim in sorted(claims, key=lambda claim: claim.location is None):
        places = [_field(claim.location, contact.location, task) for contact in left]
        place = max(places, key=merit)
        contact = left.pop(places.index(place))
        of = "the" if len(claims) == 1 else f"for the {claim}, the"
        findings += [
            replace(place, witness=None, fault=f"there is no contact at {claim.location and claim.location.value}"),
            replace(_field(claim.order, contact.order, task), witness=None, fault=f"{of} order is wrong"),
            Finding("correct" if claim.kind in (None, contact.kind) else "incorrect", fault=f"{of} kind is wrong"),
        ]
    return min(findings, key=merit)


def _field(said: Answer | None, right: Basic, task: Task) -> Finding:
    if said is not None and is_a_set(right) == (isinstance(said.value, Expr) and not is_a_set(said.value)):
        raise Unsupported("a contact's place is a number on the line, and a set with several features")
    return CORRECT if said is None else judge(said, replace(task, right=right))
