"""The outcomes of a sheet as a table, as JSON, or as a document with the solutions."""

from __future__ import annotations

import textwrap
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from sympy import Basic

from marginsym.cli.output import as_json, show, show_json
from marginsym.errors import Unsupported
from marginsym.exact.forms.portable import as_written
from marginsym.grading.sheets.outcomes import ExerciseOutcome
from marginsym.grading.verdict import written
from marginsym.render.alphabet import one_line
from marginsym.render.derivation import Derivation
from marginsym.steps import Block, Evaluated, Heading, step

# A longer name runs on, so that it does not push every reason off the screen.
_WIDEST_NAME = 24


def report(outcomes: Sequence[ExerciseOutcome], options: Namespace) -> None:
    if options.format == "json":
        show_json(list(map(_record, outcomes)))
    elif options.format == "text":
        print("\n".join(_table(outcomes)))
    else:
        blocks = tuple(block for outcome in outcomes for block in _section(outcome))
        show(Derivation(None, blocks, time_limit=None), options)


def _table(outcomes: Sequence[ExerciseOutcome]) -> Iterator[str]:
    rows = [("exercise", "verdict", "reason"), *((one_line(o.name), o.status, _remark(o)) for o in outcomes)]
    widths = [min(max(len(row[column]) for row in rows), _WIDEST_NAME) for column in (0, 1)]
    for name, status, remark in rows:
        yield f"{name:{widths[0]}}  {status:{widths[1]}}  {textwrap.indent(remark, ' ' * (sum(widths) + 4)).lstrip()}"
    counts = Counter(map(_counted_as, outcomes))
    yield "\n" + ", ".join(f"{count} {status}" for status, count in counts.most_common())


def _counted_as(outcome: ExerciseOutcome) -> str:
    return "not worked out" if outcome.verdict and not outcome.is_accepted else outcome.status


def _remark(outcome: ExerciseOutcome) -> str:
    if outcome.status != "solved":
        return one_line(outcome.reason)
    if not isinstance(outcome.result, dict):
        return _shown(outcome.result)
    return "\n".join(f"{name}: {_shown(answer)}" for name, answer in outcome.result.items())


def _shown(answer: object) -> str:
    if isinstance(answer, Unsupported):
        return f"unsupported ({answer})"
    return written(Evaluated(as_written(answer) if isinstance(answer, Basic) else answer))


def _record(outcome: ExerciseOutcome) -> dict[str, Any]:
    record: dict[str, Any] = {"name": outcome.name, "status": outcome.status}
    if outcome.status == "solved":
        return record | {"answer": as_json(outcome.result)}
    record["reason"] = outcome.reason
    if (verdict := outcome.verdict) is not None:
        read_as = list(map(str, verdict.read_as)) if isinstance(verdict.read_as, list) else as_json(verdict.read_as)
        record |= {"read_as": read_as, "mistake": verdict.mistake, "valid_for": as_json(verdict.valid_for)}
        record |= {"worked_out": verdict.worked_out, "accepted": outcome.is_accepted}
    return record


def _section(outcome: ExerciseOutcome) -> Iterator[Block | Derivation]:
    yield Heading("Exercise {name}" if outcome.name[:1].isdigit() else "{name}", {"name": outcome.name})
    if outcome.verdict is not None:
        yield step("The answer was read as ${answer}$. {reason}", answer=outcome.verdict.read_as, reason=outcome.reason)
    elif outcome.status != "solved":
        yield step(f"This exercise is {outcome.status}: {{reason}}.", reason=outcome.reason)
    if outcome.derivation is not None:
        yield outcome.derivation
