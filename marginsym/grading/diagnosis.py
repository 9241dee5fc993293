"""Find the known slip under which an answer would fare better.

To solve a problem again for each slip would take many times as long as the verdict. So a slip is first tried on
simpler questions, and most are ruled out there. What a slip gives is worked out once for all answers to a question.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from sympy import Basic, Expr, Integral, S, default_sort_key

from marginsym.errors import InvalidInput, OutOfTime, Unsupported
from marginsym.exact.signs.sign import compare
from marginsym.grading import altered
from marginsym.grading.answers import Answer
from marginsym.grading.compare.domain import AllowedValues
from marginsym.grading.compare.values import Values, specialised
from marginsym.grading.judge import judge
from marginsym.grading.slips import SLIPS, Slip
from marginsym.grading.task import Task, is_a_set, symbols_in
from marginsym.grading.verdict import UNDECIDED, Finding
from marginsym.limits import guarded, unless_refused

# A slip only explains a verdict, and one that makes the problem much harder is not what a student has worked out.
_SHARE_OF_THE_TIME_LIMIT = 1 / 8


class _Outcomes(NamedTuple):
    """The right values under one slip. Unless the list `is_complete`, a refusal has cut it short."""

    values: list[object]
    is_complete: bool


class Diagnosis:
    """The slips on one question. Each has its own time, so that what is found depends on no earlier answer."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._seconds = task.time_limit and task.time_limit * _SHARE_OF_THE_TIME_LIMIT
        self._by_slip: dict[Slip, _Outcomes] = {}
        self._by_sample: dict[frozenset[tuple[Basic, Basic]], Diagnosis | None] = {}

    def slip_behind(self, answer: Answer, found: Finding, seconds: float | None) -> Slip | None:
        """The first slip under which the answer would fare better. A rounding may be chance, so it comes last.

        It raises `OutOfTime` if one comparison takes more than `seconds`.
        """
        trials, by_rounding = self._trials(answer, found), []
        for slip in SLIPS:
            if all(simpler._may_fit(slip, own, seconds) for simpler, own in trials):
                for right in self._outcomes(slip).values:
                    if right == self.task.right:
                        continue
                    retried = self._judged(answer, right, seconds)
                    is_partial = retried.status == "partial"
                    if retried.status == "correct" or (is_partial and _goes_further(retried, found, slip)):
                        return slip
                    if retried.status == "rounded":
                        by_rounding.append(slip)
        return next(iter(by_rounding), None)

    def _trials(self, answer: Answer, found: Finding) -> list[tuple[Diagnosis, Answer]]:
        """Simpler questions, each with the answer in its terms. A slip that explains the answer must fit them too.

        The quickest come first: the leading term of P(M <= t), and the question with numbers for its parameters.
        """
        simplest, trials = (self, answer), []
        with suppress(InvalidInput), unless_refused():
            values = guarded(partial(_sample, self.task, found), self._seconds)
            if values and isinstance(answer.value, Basic) and (numeric := self._at(values)):
                value = guarded(partial(specialised, answer.value, values), self._seconds)
                simplest = numeric, Answer(value, answer.decimals, is_local=answer.is_local)
                trials.append(simplest)
        if leading := simplest[0]._leading:
            trials.insert(0, (leading, simplest[1]))
        return trials

    def _at(self, values: Values) -> Diagnosis | None:
        key = frozenset(values.items())
        if key not in self._by_sample:
            self._by_sample[key] = self._of(partial(_with_numbers, self.task, values))
        return self._by_sample[key]

    @cached_property
    def _leading(self) -> Diagnosis | None:
        task = self.task
        if task.name != "margin_cdf" or task.level is None:
            return None
        return self._of(lambda: replace(task, name="margin_asymptotic", arguments={**task.arguments, "terms": 1}))

    def _of(self, unsolved: Callable[[], Task]) -> Diagnosis | None:
        """That of another question, unless it has no answer."""
        with suppress(InvalidInput), unless_refused():
            task = guarded(unsolved, self._seconds)
            return Diagnosis(replace(task, right=guarded(task.solved, self._seconds)))
        return None

    def _outcomes(self, slip: Slip) -> _Outcomes:
        if slip not in self._by_slip:
            values: list[object] = []
            is_complete = False
            with suppress(InvalidInput), unless_refused():
                # What runs out of time here would do so on any harder question, so nothing is left to try.
                with suppress(OutOfTime):
                    guarded(lambda: values.extend(_values(slip, self.task)), self._seconds)
                is_complete = True
            self._by_slip[slip] = _Outcomes(values, is_complete)
        return self._by_slip[slip]

    def _may_fit(self, slip: Slip, answer: Answer, seconds: float | None) -> bool:
        values, is_complete = self._outcomes(slip)
        return not is_complete or any(self._judged(answer, right, seconds).status != "incorrect" for right in values)

    def _judged(self, answer: Answer, right: object, seconds: float | None) -> Finding:
        def judged() -> Finding:
            with suppress(InvalidInput, Unsupported):
                return judge(answer, replace(self.task, right=right, is_mistaken=True))
            return UNDECIDED

        return guarded(judged, seconds)


def _sample(task: Task, found: Finding) -> Values:
    """A value for each parameter of a model's question, at which the answer falls short."""
    parameters = sorted(set(task.symbols.values()) - {task.level, *task.features}, key=default_sort_key)
    if task.model is None or task.is_an_entry or not parameters:
        return {}
    # A parameter that the counterexample leaves out has no bearing on the verdict.
    known = {} if found.witness is None else found.witness.point
    domain = AllowedValues(parameters, task.condition)
    point = next((point for cell in domain.cells() for point in domain.samples(cell)), {})
    return {parameter: known.get(parameter, value) for parameter, value in point.items()}


def _with_numbers(task: Task, values: Values) -> Task:
    arguments = {
        key: specialised(one, values) if isinstance(one, Basic) else one for key, one in task.arguments.items()
    }
    task = task.about(altered.with_parameters(task.family, values))
    return replace(task, arguments=arguments, condition=S.true, top=specialised(task.top, values))


def _values(slip: Slip, task: Task) -> Iterator[object]:
    """Nobody has worked out an integral that a slip makes intractable, or divergent."""
    return (evaluated(right) for right in slip.values(task) if _is_open(task.right) or not _is_open(right))


def evaluated(value: object) -> object:
    """The value itself. A number's digits are worked out and cached, so that no answer has to wait for them."""
    if isinstance(value, Expr) and not is_a_set(value) and not symbols_in(value):
        with suppress(Unsupported):
            compare(value, S.Zero)
    return value


def _is_open(value: object) -> bool:
    return isinstance(value, Expr) and value.has(Integral)


def _goes_further(retried: Finding, found: Finding, slip: Slip) -> bool:
    if retried.reach is None:
        # Any large constant is valid, which says little of how it was found.
        return found.status == "incorrect" and slip.name == "ties"
    if found.reach is None:
        return True
    ends = retried.reach.end, found.reach.end
    return not symbols_in(list(ends)) and guarded(partial(compare, *ends)) > 0
