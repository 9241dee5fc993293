"""An answer, as text or as an object, in the terms of the question that it answers."""

from __future__ import annotations

import decimal
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from sympy import And, Basic, Expr, FiniteSet, Float, Not, Or, Piecewise, Rational, S, Set, Symbol, Tuple
from sympy.logic.boolalg import Boolean

from marginsym import laws
from marginsym.bounds.results import Bound
from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.given import exact
from marginsym.geometry.contact import Contact
from marginsym.grading.compare.values import with_values
from marginsym.grading.task import Task
from marginsym.reading import Decimal, Reading, read, read_contacts, read_labels, read_word
from marginsym.reading.arithmetic import degree
from marginsym.reading.contacts import KINDS, TRUTHS
from marginsym.reading.reader import check_length
from marginsym.reading.syntax.phrases import without_remainder
from marginsym.reading.tables import without_markup
from marginsym.steps import Maths, joined, maths

# A double has no more digits that can be trusted.
_FLOAT_DIGITS = 15
_MAX_DEGREE = 10_000
_ONE_NUMBER = re.compile(r"^([^,(\[\]{]*\d),(?=\d[^,(\[\]{]*$)")
_CLASSIFIER = re.compile(r"otherwise|else|cases|[1I𝟙𝟏]\}?_?\{?\\?[{(\[]")
_NO_CONSTANT = re.compile(r"none|(?:there is )?no (?:such |finite )?(?:C|constant)(?: exists)?|does not exist", re.I)


class Answer(NamedTuple):
    value: Any
    decimals: tuple[Decimal, ...] = ()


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


def is_a_set(value: object) -> bool:
    return isinstance(value.args[0].args[0] if isinstance(value, Piecewise) else value, Set)


def is_a_condition(value: object) -> bool:
    return isinstance(value, Boolean) and not isinstance(value, Expr)


def foreign_symbols(answer: Answer, task: Task) -> frozenset[Symbol]:
    """Those in a formula that have no meaning in its question."""
    if not isinstance(task.right, Expr) or is_a_set(task.right):
        return frozenset()
    return symbols_of(answer.value) - set(task.symbols.values()).difference(task.features)


def understood(answer: object, task: Task) -> Answer:
    right = task.right
    if isinstance(right, frozenset):
        return Answer(_labels(answer, task))
    if isinstance(right, list):
        return Answer(_claims(answer, task))
    if isinstance(right, str):
        if not isinstance(answer, str):
            raise InvalidInput(f"the answer must be one word of {', '.join(KINDS)}, not {brief(answer)}")
        return Answer(read_word(answer, KINDS) or without_markup(answer))
    found = _from_text(answer, task) if isinstance(answer, str) else _from_object(answer, task)
    if is_a_set(right) and isinstance(found.value, Expr | Tuple) and not is_a_set(found.value):
        found = found._replace(value=FiniteSet(found.value))
    if is_a_set(found.value) and (used := symbols_of(found.value).intersection(task.features)):
        x = min(used, key=str)
        raise InvalidInput(f"a list of points or an interval cannot hold {x}; write a condition, such as {x} >= 0")
    if found.value != right and degree(found.value) > _MAX_DEGREE:
        raise InvalidInput(f"the powers in {brief(found.value, 60)} are past the limit of {_MAX_DEGREE} for an answer")
    if task.name == "bayes_decision" and found.value == -1:
        return Answer(S.Zero)
    wants_formula = not is_a_set(right) and not is_a_condition(right)
    if wants_formula != (isinstance(found.value, Expr) and not is_a_set(found.value)):
        expected = "a number or a formula" if wants_formula else "a set or a condition"
        raise InvalidInput(f"the answer must be {expected}, not {brief(found.value)}")
    return found


def _from_text(text: str, task: Task) -> Answer:
    check_length(text)
    symbols = task.symbols.values()
    if is_a_condition(task.right):
        with suppress(InvalidInput):
            if truth := read_word(text, TRUTHS):
                return Answer(S(truth == "true"))
    if is_a_set(task.right) or is_a_condition(task.right):
        if isinstance(task.right, FiniteSet) and len(task.right) == 1:
            text = _ONE_NUMBER.sub(r"\1.", text)
        if task.name == "bayes_region" and _CLASSIFIER.search(text):
            with suppress(InvalidInput):
                return _where_one(read(text, "formula", symbols))
        return _in_the_feature(read(text, "region", symbols), task)
    if task.name == "tsybakov_constant" and _NO_CONSTANT.fullmatch(without_markup(text)):
        return Answer(S.Infinity)
    if task.name == "margin_asymptotic":
        text = without_remainder(text)
    return _of(read(text, "number" if task.level is None else "formula", symbols))


def _of(reading: Reading) -> Answer:
    return Answer(reading.value, reading.decimals)


def _in_the_feature(reading: Reading, task: Task) -> Answer:
    """A condition must speak of the features. The only one may be called k or n, as a count often is."""
    value, new = reading.value, reading.new_symbols
    if (
        task.features
        and is_a_set(task.right)
        and is_a_condition(value)
        and new
        and symbols_of(value).isdisjoint(task.features)
    ):
        if len(task.features) > 1 or [symbol.name for symbol in new] not in (["k"], ["n"]):
            names = ", ".join(map(str, task.features))
            raise InvalidInput(f"the answer must be a condition on {names}, but {brief(value, 60)} is one on {new[0]}")
        value = with_values(value, {new[0]: task.features[0]})
    return Answer(value, reading.decimals)


def _where_one(reading: Reading) -> Answer:
    """The region of a classifier that is given by cases, or as an indicator."""
    rows = [row.args for row in reading.value.args] if isinstance(reading.value, Piecewise) else []
    if not rows or any(label not in (-1, 0, 1) for label, _ in rows):
        raise InvalidInput("this is no classifier")
    region = S.false
    for label, holds in reversed(rows):
        region = Or(holds, region) if label == 1 else And(Not(holds), region)
    return Answer(region, reading.decimals)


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
    return Answer(with_values(value, names), tuple(found for number in floats if (found := _as_decimal(number))))


def _as_decimal(number: Any) -> Decimal | None:
    typed = number if isinstance(number, decimal.Decimal) else decimal.Decimal(repr(float(number)))
    if not typed.is_finite():
        return None
    _, digits, exponent = typed.as_tuple()
    untrusted = 0 if typed is number else max(len(digits) - _FLOAT_DIGITS, 0)
    return Decimal(abs(Rational(exact(number, "the answer"))), -int(exponent) - untrusted)


def _labels(answer: object, task: Task) -> frozenset[Any]:
    known = task.right if task.model is None else task.model.eta
    if isinstance(answer, str):
        return read_labels(answer, known, others=task.model is None)
    if isinstance(answer, set | frozenset | list | tuple | FiniteSet) or answer is S.EmptySet:
        with suppress(TypeError):
            return frozenset(answer)
    raise InvalidInput(f"the answer must be a set of the table's values, not {brief(answer)}")


def _claims(answer: Any, task: Task) -> list[Claim]:
    if isinstance(answer, str):
        found = read_contacts(answer, task.symbols.values(), in_space=len(task.features) > 1)
        return [Claim(**{k: v if isinstance(v, str) else _of(v) for k, v in said.items()}) for said in found]  # type: ignore[arg-type]
    contacts = answer if isinstance(answer, list | tuple) else [answer]
    if not all(isinstance(contact, Contact) for contact in contacts):
        raise InvalidInput(f"describe the contacts in words, as in 'tangency of order 2 at 0', not as {brief(answer)}")
    return [Claim(contact.kind, Answer(contact.order), Answer(contact.location)) for contact in contacts]
