"""`check`: from an answer and a question to a verdict."""

from __future__ import annotations

from typing import Any

from marginsym.answering import require_fitting_call
from marginsym.grading.answers import foreign_symbols, understood
from marginsym.grading.diagnosis import slip_behind
from marginsym.grading.judge import judge
from marginsym.grading.reasons import reason
from marginsym.grading.task import posed
from marginsym.grading.verdict import UNDECIDED, Verdict
from marginsym.limits import guarded, unless_refused


def check(
    answer: object, question: object, /, *args: Any, part: str | None = None, reveal: bool = False, **kwargs: Any
) -> Verdict:
    """Judge an answer, as text or as a SymPy object, against a question with its arguments, or against a value.

    `part` names a term of a bound, or a field of a model's one contact. With `reveal`, the reason gives the answer.

    >>> from marginsym import Model
    >>> m = Model(1/2 + x**2/8, Uniform(x, -1, 1))
    >>> check("min(1, 2√t)", m.margin_cdf, t)
    <Verdict: correct>
    >>> check("2 sqrt(2t)", m.margin_cdf, t)
    <Verdict: incorrect, half-margin>
    >>> print(check("0.46", m.bayes_risk, reveal=True))
    rounded: This is the right answer, rounded; the answer is 11/24.
    """
    if hasattr(question, "worked"):
        require_fitting_call(question, args, kwargs)  # type: ignore[arg-type]
    task = guarded(lambda: posed(question, args, kwargs, part))
    given = guarded(lambda: understood(answer, task))
    found, slip = UNDECIDED, None
    with unless_refused():
        found = guarded(lambda: judge(given, task), task.time_limit)
    if found.status in ("incorrect", "partial") and not foreign_symbols(given, task):
        with unless_refused():
            slip = guarded(lambda: slip_behind(given, task, found), task.time_limit)
    return Verdict(
        found.status,
        guarded(lambda: reason(found, given, task, slip.clause if slip else "", reveal)),
        given.value,
        found.reach if found.status == "partial" else None,
        found.witness,
        slip and slip.name,
    )
