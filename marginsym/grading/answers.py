"""An answer, as text or as an object, in the terms of the question that it answers."""

from __future__ import annotations

import decimal
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sympy import (
    And,
    Basic,
    Expr,
    FiniteSet,
    Float,
    Heaviside,
    Not,
    Or,
    Piecewise,
    Rational,
    S,
    Tuple,
    preorder_traversal,
    sign,
)
from sympy.logic.boolalg import Boolean

from marginsym import laws
from marginsym.bounds.results import Bound
from marginsym.decision.contact import Contact
from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.given import exact
from marginsym.grading.compare.values import as_read, with_values
from marginsym.grading.names import renaming
from marginsym.grading.rules import NumberedAction, cases_in, region_of_action
from marginsym.grading.spellings import spellings
from marginsym.grading.support import values_where
from marginsym.grading.task import Task, is_a_condition, is_a_set, symbols_in
from marginsym.laws.rebuilding import in_positions
from marginsym.reading import Decimal, Reading, read, read_contacts, read_labels, read_word
from marginsym.reading.arithmetic import degree
from marginsym.reading.calculus import is_unworked
from marginsym.reading.classifiers import as_cases
from marginsym.reading.contacts import KINDS, TRUTHS
from marginsym.reading.reader import check_length
from marginsym.reading.syntax.small_levels import split_remainder, split_smallness
from marginsym.reading.tables import without_markup
from marginsym.registry import AnswerKind
from marginsym.steps import Maths, joined, maths

# A double has no more digits that can be trusted.
_FLOAT_DIGITS = 15
_MAX_DEGREE = 10_000
_NO_CONSTANT = re.compile(r"none|(?:there is )?no (?:such |finite )?(?:C|constant)(?: exists)?|does not exist", re.I)
_AT_LEAST = re.compile(r"(?<![^$\s])(?:[^\W\d]\w*\s*(?:≥|>=|\\geq?(?![a-z]))|at least)", re.I)
_ON_AN_INTERVAL = re.compile(r"\bon\b(?=[\s}]*(?:\\left)?[(\[])")

# A factor for the decimal at each of some offsets.
Moved = Mapping[int, Expr]


@dataclass(frozen=True)
class Answer:
    """`label` and `is_unworked` are as in `Reading`, and `reread` reads its text again with the decimals moved."""

    value: Any
    decimals: tuple[Decimal, ...] = ()
    label: str = ""
    is_unworked: bool = False
    reread: Callable[[Moved], Answer] | None = None
    # Whether it says that it is for small t.
    is_local: bool = False
    # The size in its O() or o(), and whether it is the latter.
    remainder: tuple[Expr, bool] | None = None
    # For a classifier that names no default: the region again, as what is left by the other label.
    also: Answer | None = None

    def with_decimals(self, values: Sequence[Expr]) -> Basic:
        """Its value, had other numbers been typed for its decimals."""
        pairs = [(typed, new) for typed, new in zip(self.decimals, values, strict=True) if typed.value not in (0, new)]
        if self.reread is not None:
            return self.reread({typed.offset: new / typed.value for typed, new in pairs}).value
        return with_values(self.value, {way * typed.value: way * new for typed, new in pairs for way in (1, -1)})

    @property
    def states_a_range(self) -> bool:
        """In words, or by cases that have no default."""
        return self.is_local or (isinstance(self.value, Piecewise) and self.value.args[-1].cond is not S.true)


@dataclass(frozen=True, repr=False)
class Claim:
    """What an answer says of one contact."""

    kind: str | None = None
    order: Answer | None = None
    location: Answer | None = None

    def _details(self) -> list[tuple[str, Basic]]:
        return [(words, said.value) for words, said in ((" of order ", self.order), (" at ", self.location)) if said]

    def _as_maths(self) -> Maths:
        parts = [maths(f'"{words}" {{value}}', value=value) for words, value in self._details()]
        return joined(" ", [self.kind or "contact", *parts])

    def __repr__(self) -> str:
        return (self.kind or "contact") + "".join(f"{words}{value}" for words, value in self._details())


def understood(answer: object, task: Task) -> list[Answer]:
    """Each way to read the answer. There is at least one."""
    right = task.right
    if cases := cases_in(answer, task):
        return [_from_cases(cases, task, {})]
    if isinstance(right, frozenset):
        return [Answer(_labels(answer, task))]
    if isinstance(right, list):
        return [Answer(_claims(answer, task))]
    if isinstance(right, str):
        if not isinstance(answer, str):
            raise InvalidInput(f"the answer must be one word of {', '.join(KINDS)}, not {brief(answer)}")
        return [Answer(read_word(answer, KINDS) or without_markup(answer))]
    if not isinstance(answer, str):
        return [_fitted(_from_object(answer, task), task)]
    check_length(answer)
    is_one_point = isinstance(right, FiniteSet) and len(right) == 1
    is_free_of_x = not is_a_set(right) and "x" not in map(str, symbols_in([right, *task.arguments.values()]))
    found, errors = [], []
    for text in spellings(answer, is_one_point, is_free_of_x):
        try:
            found.append(_from_text(text, task, {}))
        except InvalidInput as error:
            errors.append(error)
    if not found:
        raise errors[0]
    return found


def _fitted(found: Answer, task: Task) -> Answer:
    """In the question's symbols, and of the type that it asks for."""
    right, value = task.right, as_read(found.value)
    if task.model is not None:
        value = in_positions(value, task.family.problem.categories)
    if is_a_set(right) and isinstance(value, Expr | Tuple) and not is_a_set(value):
        value = FiniteSet(value)
    if is_a_set(value) and (used := symbols_of(value).intersection(task.features)):
        x = min(used, key=str)
        raise InvalidInput(f"a list of points or an interval cannot hold {x}; write a condition, such as {x} >= 0")
    if value != right and degree(value) > max(_MAX_DEGREE, degree(right)):
        raise InvalidInput(f"the powers in {brief(value, 60)} are past the limit of {_MAX_DEGREE} for an answer")
    wants_formula = not is_a_set(right) and not is_a_condition(right)
    if wants_formula != (isinstance(value, Expr) and not is_a_set(value)):
        expected = "a number or a formula" if wants_formula else "a set or a condition"
        raise InvalidInput(f"the answer must be {expected}, not {brief(value)}")
    if found.remainder is None:
        return replace(found, value=with_values(value, renaming(value, task)))
    both = Tuple(value, found.remainder[0])
    value, size = with_values(both, renaming(both, task))
    return replace(found, value=value, remainder=(size, found.remainder[1]))


def _from_text(text: str, task: Task, moved: Moved) -> Answer:
    found = (_region if is_a_set(task.right) or is_a_condition(task.right) else _formula)(text, task, moved)
    reread = partial(_from_text, text, task)
    also = found.also and replace(_fitted(found.also, task), reread=lambda moved: reread(moved).also or found)
    return replace(_fitted(found, task), reread=reread, also=also)


def _from_cases(cases: Sequence[NumberedAction], task: Task, moved: Moved) -> Answer:
    """The region of the task's action under a rule."""
    if isinstance(task.right, frozenset):
        return Answer(region_of_action(cases, task, lambda own: _labels(own, task)))
    decimals: list[Decimal] = []

    def region(own: object) -> Basic:
        found = _fitted(_region(own, task, moved) if isinstance(own, str) else _from_object(own, task), task)
        decimals.extend(found.decimals)
        return found.value

    value = region_of_action(cases, task, region)
    is_typed = all(isinstance(own, str | None) for _, own in cases)
    return Answer(value, tuple(decimals), reread=partial(_from_cases, cases, task) if is_typed else None)


def _of(reading: Reading) -> Answer:
    return Answer(reading.value, reading.decimals, reading.label, reading.is_unworked)


def _formula(text: str, task: Task, moved: Moved) -> Answer:
    symbols = task.symbols.values()
    if task.kind is AnswerKind.LEAST_CONSTANT and _NO_CONSTANT.fullmatch(without_markup(text)):
        return Answer(S.Infinity)
    if task.kind is AnswerKind.LEAST_SAMPLE:
        # Blanks keep the columns of any message right.
        text = _AT_LEAST.sub(lambda found: " " * len(found[0]), text)
    if task.kind is AnswerKind.DECISION:
        text = as_cases(text, task.symbols) or text
    if task.level is None:
        return _of(read(text, "number", symbols, moved=moved))
    text, is_local = split_smallness(_ON_AN_INTERVAL.sub(lambda _: f"for {task.level} in", text))
    text, rest = split_remainder(text) if task.kind is AnswerKind.LEADING_TERMS else (text, None)
    found = replace(_of(read(text, "formula", symbols, moved=moved)), is_local=is_local)
    if rest is None:
        return found
    size = read(rest.size, "formula", symbols).value
    return replace(found, remainder=(size * found.value if rest.is_relative else size, rest.is_little))


def _region(text: str, task: Task, moved: Moved) -> Answer:
    symbols = task.symbols.values()
    if is_a_condition(task.right):
        with suppress(InvalidInput):
            if truth := read_word(text, TRUTHS):
                return Answer(S(truth == "true"))
    if task.is_for_zero_and_one and (cases := as_cases(text, task.symbols)):
        with suppress(InvalidInput):
            label = task.action if task.kind is AnswerKind.DECISION_REGION else 1
            return _where(label, _of(read(cases, "formula", symbols, moved=moved)))
    return _of(read(text, "region", symbols, in_space=len(task.features) > 1, moved=moved))


def _where(wanted: int, classifier: Answer) -> Answer:
    """Where a formula with the values 0 and 1 has one of them. If only one is named, the other takes the rest."""
    rows = _rows(classifier.value)
    if any(label not in (-1, 0, 1) for label, _ in rows):
        raise InvalidInput("this is no classifier")
    least, most = S.false, S.true
    for label, holds in reversed(rows):
        least, most = (Or(holds, rest) if max(label, 0) == wanted else And(Not(holds), rest) for rest in (least, most))
    labels = {max(label, 0) == wanted for label, _ in rows}
    also = replace(classifier, value=most) if len(labels) == 2 and most != least else None
    return replace(classifier, value=least if True in labels else most, also=also)


def _rows(classifier: Expr) -> list[tuple[Expr, Basic]]:
    """Each value with its condition. At 0, a sign counts as positive."""
    if isinstance(classifier, Piecewise):
        return [row.args for row in classifier.args]
    steps = list(classifier.atoms(sign, Heaviside))
    if len(steps) != 1:
        return [(classifier, S.true)]
    above, below = (classifier.xreplace({steps[0]: value}) for value in (S.One, -S(int(steps[0].func is sign))))
    return [(above, build.relation(steps[0].args[0], ">=", S.Zero)), (below, S.true)]


def _from_object(answer: Any, task: Task) -> Answer:
    if isinstance(answer, Bound):
        answer = answer.total
    if isinstance(answer, set | frozenset | list | tuple) and is_a_set(task.right):
        members = [_from_object(Tuple(*m) if isinstance(m, tuple) else m, task) for m in answer]
        return Answer(FiniteSet(*(m.value for m in members)), tuple(d for m in members for d in m.decimals))
    plain = laws.in_features(answer)[0] if isinstance(answer, Basic) else answer
    value, known = exact(plain, "the answer"), task.symbols
    names = {symbol: known[symbol.name] for symbol in symbols_of(value) if symbol.name in known}
    floats = plain.atoms(Float) if isinstance(plain, Basic) else [plain] * isinstance(plain, float | decimal.Decimal)
    decimals = tuple(found for number in floats if (found := _as_decimal(number)))
    return Answer(with_values(value, names), decimals, is_unworked=any(map(is_unworked, preorder_traversal(value))))


def _as_decimal(number: Any) -> Decimal | None:
    typed = number if isinstance(number, decimal.Decimal) else decimal.Decimal(repr(float(number)))
    if not typed.is_finite():
        return None
    _, digits, exponent = typed.as_tuple()
    untrusted = 0 if typed is number else max(len(digits) - _FLOAT_DIGITS, 0)
    return Decimal(abs(Rational(exact(number, "the answer"))), -int(exponent) - untrusted)


def _labels(answer: object, task: Task) -> frozenset[Any]:
    known = task.right if task.model is None else task.family.problem.table_values or ()
    if task.model is not None and task.family.problem.categories and isinstance(answer, str | Boolean):
        return values_where(answer, task)
    if isinstance(answer, str):
        return read_labels(answer, known, others=task.model is None)
    if isinstance(answer, set | frozenset | list | tuple | FiniteSet) or answer is S.EmptySet:
        with suppress(TypeError):
            return frozenset(answer)
    raise InvalidInput(f"the answer must be a set of the table's values, not {brief(answer)}")


def _detail(said: Reading | str, task: Task) -> Any:
    if isinstance(said, str):
        return said
    # A condition on the features may use another name for the only one.
    about = replace(task, right=S.Reals) if is_a_condition(said.value) else task
    return replace(_of(said), value=with_values(said.value, renaming(said.value, about)))


def _claims(answer: Any, task: Task) -> list[Claim]:
    if isinstance(answer, str):
        found = read_contacts(answer, task.symbols.values(), in_space=len(task.features) > 1)
        return [Claim(**{key: _detail(one, task) for key, one in said.items()}) for said in found]
    contacts = answer if isinstance(answer, list | tuple) else [answer]
    if not all(isinstance(contact, Contact) for contact in contacts):
        raise InvalidInput(f"describe the contacts in words, as in 'tangency of order 2 at 0', not as {brief(answer)}")
    return [Claim(contact.kind, Answer(contact.order), Answer(contact.location)) for contact in contacts]
