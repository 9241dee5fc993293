"""The sentences that frame a family's derivation: its assumptions, a case's condition, and the whole answer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from sympy import And, Basic, Eq, Mod, Piecewise, S, Symbol
from sympy.logic.boolalg import Boolean

from marginsym.problems.instance import Instance
from marginsym.questions.question import Question
from marginsym.steps import Step, step
from marginsym.steps.assumptions import declaration
from marginsym.steps.phrases import listed


def assumptions(symbols: Sequence[Symbol], valid: Boolean) -> Step:
    """Let a and b be positive numbers, and assume that a < b."""
    values: dict[str, object] = {}
    ending = "." if valid is S.true else f", and assume that {_clause(valid, values)}."
    return declaration(symbols, ending, **values)


def restriction(valid: Boolean, is_the_first: bool) -> Step:
    """What one question needs beyond the assumptions, which does not bind the questions after it."""
    return sentence(
        "For this question, assume that {}." if is_the_first else "For this question alone, assume also that {}.", valid
    )


def _clause(condition: Boolean, values: dict[str, object]) -> str:
    """A condition as prose, whose placeholders are added to `values`."""
    clauses, others = [], []
    for index, part in enumerate(And.make_args(condition)):
        if isinstance(part, Eq) and isinstance(part.lhs, Mod) and part.lhs.args[1] == 2 and part.rhs in (0, 1):
            values[f"whole{index}"] = part.lhs.args[0]
            clauses.append(f"${{whole{index}}}$ is {'odd' if part.rhs else 'even'}")
        else:
            others.append(part)
    values["holds"] = And(*others) if clauses else condition
    return listed(clauses + ["${holds}$"] * bool(others))


def sentence(template: str, condition: Boolean, **values: object) -> Step:
    """The template with the condition, as prose, in place of its `{}`."""
    return step(template.format(_clause(condition, values)), **values)


def conclusion(
    question: Question[..., Any], instance: Instance, arguments: Mapping[str, Any], result: object
) -> Step | None:
    """The answer in all cases at once, unless it would only repeat a list or a table from each of them."""
    if not isinstance(result, Basic) or result.count(Piecewise) > 1:
        return None
    answer = question.stated(result, instance, **arguments)
    return (
        None if answer is None else step(f"Taking the cases together, {question.noun} is", "{answer}.", answer=answer)
    )
