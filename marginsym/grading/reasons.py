"""One sentence for the student. It gives the right answer away only on request."""

from __future__ import annotations

from sympy import Interval

from marginsym.errors import brief
from marginsym.grading.answers import Answer
from marginsym.grading.compare.values import order_of
from marginsym.grading.names import foreign_symbols
from marginsym.grading.task import Task
from marginsym.grading.verdict import Counterexample, Finding, written


def reason(found: Finding, answer: Answer, task: Task, slip: str, worked_out: bool, reveal: bool) -> str:
    """`slip` is the clause of a known slip, if one explains the answer."""
    if found.status in ("correct", "rounded"):
        sentence = "This is correct" if found.status == "correct" else "This is the right answer, rounded"
        sentence += f" for {_range(found.valid_for, task)}" if found.valid_for is not None else ""
        sentence += "" if worked_out else ", but it is not worked out"
        reveal = reveal and (found.status == "rounded" or not worked_out)
    elif found.status == "undecided":
        sentence = "This could be proved neither right nor wrong; try to write it in another way"
    elif found.lacks_digits:
        count = task.standard.digits
        sentence = f"This is not exact, and a rounded answer needs more digits: at least {count} significant"
        sentence += " one" + "s" * (count > 1)
    elif found.status == "incorrect":
        sentence = f"This is not right: {slip or _fault(found, answer, task)}"
    else:
        sentence = _in_part(found.reach, task) + (f": {slip}" if slip else "")
    return f"{sentence}; the answer is {written(task.right)}." if reveal else f"{sentence}."


def _range(reach: Interval, task: Task) -> str:
    return f"0 ≤ {written(task.level)} {'<' if reach.right_open else '≤'} {written(reach.end)}"


def _in_part(reach: Interval | None, task: Task) -> str:
    if task.level is None:
        return "This constant is valid, but it is not the least"
    return (
        f"This holds for {_range(reach, task) if reach is not None else f'small {written(task.level)}'}, but not beyond"
    )


def _fault(found: Finding, answer: Answer, task: Task) -> str:
    if foreign := foreign_symbols(answer.value, task):
        return f"it holds {written(min(foreign, key=str))}, on which the answer cannot depend"
    return found.fault if found.fault or found.witness is None else _at(found.witness)


def _at(witness: Counterexample) -> str:
    point, given, right = witness
    place = ", ".join(f"{written(symbol)} = {brief(written(value), 40)}" for symbol, value in point.items())
    place = f" at {place}" if place else ""
    if given is None:
        return f"it has no real value{place}"
    if isinstance(given, bool):
        return f"it {'holds' if given else 'fails'}{place}, and should not" if place else "the opposite holds"
    return f"it is too {'large' if order_of(given, right) == 1 else 'small'}{place}"
