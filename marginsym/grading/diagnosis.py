"""Find the known slip under which an answer would fare better.

To solve a problem again for each slip would take many times as long as the verdict. So a slip is first tried on
simpler questions, and most are ruled out there. No clock chooses among them.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from sympy import Basic, Expr, Integral, S, default_sort_key

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.signs.sign import compare
from marginsym.grading import altered
from marginsym.grading.answers import Answer
from marginsym.grading.compare.domain import Domain
from marginsym.grading.compare.values import Values, specialised
from marginsym.grading.judge import judge
from marginsym.grading.slips import SLIPS, Slip
from marginsym.grading.task import Task, symbols_in
from marginsym.grading.verdict import Finding
from marginsym.limits import guarded


class _Trial(NamedTuple):
    """An answer and a question. If a slip explains the real answer, it leaves this one not incorrect."""

    answer: Answer
    task: Task


def slip_behind(answer: Answer, task: Task, found: Finding) -> Slip | None:
    """The first slip under which the answer would fare better. A rounding may be chance, so it comes last."""
    trials, by_rounding = _trials(answer, task, found), []
    for slip in SLIPS:
        if all(_may_fit(slip, trial) for trial in trials):
            for retried in _retried(slip, answer, task):
                if retried.status == "correct" or (retried.status == "partial" and _goes_further(retried, found, slip)):
                    return slip
                if retried.status == "rounded":
                    by_rounding.append(slip)
    return next(iter(by_rounding), None)


def _trials(answer: Answer, task: Task, found: Finding) -> list[_Trial]:
    """The quickest first: the leading term of P(M <= t), and the question with numbers for its parameters."""
    simplest, trials = _Trial(answer, task), []
    with suppress(InvalidInput, Unsupported):
        if isinstance(answer.value, Basic) and (values := _sample(task, found)):
            simplest = guarded(partial(_with_numbers, simplest, values))
            trials.append(simplest)
    with suppress(InvalidInput, Unsupported):
        if task.name == "margin_cdf" and task.level is not None:
            arguments = {**simplest.task.arguments, "terms": 1}
            leading = replace(simplest.task, name="margin_asymptotic", arguments=arguments)
            trials.insert(0, _Trial(simplest.answer, replace(leading, right=leading.solved())))
    return trials


def _sample(task: Task, found: Finding) -> Values:
    """A value for each parameter of a model's question, at which the answer falls short."""
    parameters = sorted(set(task.symbols.values()) - {task.level, *task.features}, key=default_sort_key)
    if task.model is None or not parameters:
        return {}
    # A parameter that the counterexample leaves out has no bearing on the verdict.
    known = {} if found.witness is None else found.witness.point
    domain = Domain(parameters, task.condition)
    point = next((point for cell in domain.cells() for point in domain.samples(cell)), {})
    return {parameter: known.get(parameter, value) for parameter, value in point.items()}


def _with_numbers(trial: _Trial, values: Values) -> _Trial:
    answer, task = trial
    arguments = {
        key: specialised(one, values) if isinstance(one, Basic) else one for key, one in task.arguments.items()
    }
    answer = Answer(specialised(answer.value, values), answer.decimals, is_local=answer.is_local)
    task = task.about(altered.with_parameters(task.family, values))
    task = replace(task, arguments=arguments, condition=S.true, top=specialised(task.top, values))
    return _Trial(answer, replace(task, right=task.solved()))


def _may_fit(slip: Slip, trial: _Trial) -> bool:
    with suppress(InvalidInput, Unsupported):
        return any(_judged(trial, right).status != "incorrect" for right in _values(slip, trial.task))
    return True


def _retried(slip: Slip, answer: Answer, task: Task) -> Iterator[Finding]:
    with suppress(InvalidInput, Unsupported):
        yield from (_judged(_Trial(answer, task), right) for right in _values(slip, task) if right != task.right)


def _judged(trial: _Trial, right: object) -> Finding:
    return guarded(partial(judge, trial.answer, replace(trial.task, right=right)))


def _values(slip: Slip, task: Task) -> Iterator[object]:
    """Nobody has worked out an integral that a slip makes intractable, or divergent."""
    return (right for right in slip.values(task) if _is_open(task.right) or not _is_open(right))


def _is_open(value: object) -> bool:
    return isinstance(value, Expr) and value.has(Integral)


def _goes_further(retried: Finding, found: Finding, slip: Slip) -> bool:
    if retried.reach is None:
        # Any large constant is valid, which says little of how it was found.
        return found.status == "incorrect" and slip.name == "ties"
    if found.reach is None:
        return True
    ends = retried.reach.end, found.reach.end
    return not symbols_in(list(ends)) and compare(*ends) > 0
