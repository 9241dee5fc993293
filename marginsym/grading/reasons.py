"""One sentence for the student. It gives the right answer away only on request."""

from __future__ import annotations

from sympy import Interval

from marginsym.errors import Unsupported, brief
from marginsym.grading.answers import Answer, foreign_symbols
from marginsym.grading.compare.values import order_of
from marginsym.grading.task import Task
from marginsym.grading.verdict import Counterexample, Finding
from marginsym.render.derivation import plain_text


def reason(found: Finding, answer: Answer, task: Task, slip: str, reveal: bool) -> str:
    """`slip` is the clause of a known slip, if one explains the answer."""
    if found.status == "correct":
        return "This is correct."
    if found.status == "rounded":
        sentence = "This is the right answer, rounded"
    elif found.status == "undecided":
        sentence = "This could be proved neither right nor wrong; try to write it in another way"
    elif found.status == "incorrect":
        sentence = f"This is not right: {slip or _fault(found, answer, task)}"
    else:
        sentence = _in_part(found.reach, task) + (f": {slip}" if slip else "")
    return f"{sentence}; the answer is {written(task.right)}." if reveal else f"{sentence}."


def written(value: object) -> str:
    try:
        return plain_text(value)
    except Unsupported:
        return brief(value)


def _in_part(reach: Interval | None, task: Task) -> str:
    if reach is None:
        return "This constant is valid, but it is not the least"
    end = written(reach.end)
    return f"This holds for 0 ≤ {written(task.level)} {'<' if reach.right_open else '≤'} {end}, but not beyond"


def _fault(found: Finding, answer: Answer, task: Task) -> str:
    if foreign := foreign_symbols(answer, task):
        return f"it holds {written(min(foreign, key=str))}, on which the answer cannot depend"
    if found.fault or found.witness is None:
        return found.fault
    fault = _at(found.witness)
    if answer.decimals and not answer.value.is_Rational:
        return f"{fault} (a decimal inside a formula is taken as exact)"
    return fault


def _at(witness: Counterexample) -> str:
    point, given, right = witness
    place = ", ".join(f"{written(symbol)} = {brief(written(value), 40)}" for symbol, value in point.items())
    place = f" at {place}" if place else ""
    if given is None:
        return f"it has no real value{place}"
    if isinstance(given, bool):
        return f"it {'holds' if given else 'fails'}{place}, and should not" if place else "the opposite holds"
    return f"it is too {'large' if order_of(given, right) == 1 else 'small'}{place}"
