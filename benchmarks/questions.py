"""Every question

From the text of the model to the derivation as LaTeX. The small model is η = (1 + x³)/2 on [−1, 1]. The middle one has
two gamma classes with unequal priors, and the large one two normal classes with 10 features. The command is a whole
process, on the small model. A question that needs no model has one size.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import marginsym.problems.space  # noqa: F401 - what loads on first use is loaded before the clock starts
from benchmarks._timing import Run, command, duration, least, once, table
from marginsym import explain
from marginsym.cli.options import option_for
from marginsym.grading.sheets.posing import pose
from marginsym.registry import PublicQuestion, function_questions, model_questions

_SECONDS = 20
_OTHERS = "abcghjmrv"
_SMALL = {"eta": "(1 + x^3)/2", "law": "x ~ Uniform(-1, 1)"}
_MIDDLE = {"class0": "x ~ Gamma(2, 1)", "class1": "x ~ Gamma(2, 2)", "prior": "1/3"}
_LARGE = {
    "class0": [f"{name} ~ Normal(0, 1)" for name in "x" + _OTHERS],
    "class1": [f"{name} ~ Normal({place}/10, 1)" for place, name in enumerate("x" + _OTHERS, 1)],
}
# A value for each argument that some question must be given.
_ARGUMENTS = {
    "event": "x > 1/2", "f": "x^2", "action": "1", "at": "1/2", "rule": "x >= 1/2", "alpha": "1/4", "p": "1/10",
    "u": "1/10", "level": "1/20", "eps": "1/10", "estimate": "(1 + x)/2", "loss": "exponential", "eta": "0.7",
    "label": "1", "n": "10^8", "d": "1", "gamma": "1/2", "delta": "0.05", "size": "1000", "target": "1/2",
    "bound": "sqrt(ln(n)/n)", "rounds": "2", "labels": "+ + -", "errors": ["0.1", "0.2"],
    "margins": ["0.3", "0.9"] * 5000, "votes": {"h1": "+ - -", "h2": "- + -", "h3": "+ + +"},
}  # fmt: skip
_OF_ONE_QUESTION = {"best_rule": {"rule": "x >= s", "over": "s"}, "knn_risk": {"k": "3"}}


def _keys(question: PublicQuestion) -> dict[str, Any]:
    needed = {name: _ARGUMENTS[name] for name, is_needed in question.arguments.items() if is_needed}
    return {"ask": question.name, **needed, **_OF_ONE_QUESTION.get(question.name, {})}


def _derivation(keys: dict[str, Any]) -> str:
    call = pose(keys)
    return explain(call.question, **call.arguments).latex()


def _options(keys: dict[str, Any]) -> Iterator[str]:
    for key, value in keys.items():
        if isinstance(value, dict):
            yield from (word for name, own in value.items() for word in (option_for(key), f"{name}: {own}"))
        else:
            yield from (option_for(key), "; ".join(value) if isinstance(value, list) else value)


def _cell(run: Run) -> str:
    words = {"Unsupported": "refused", "OutOfTime": "refused, out of time", "InvalidInput": "does not apply"}
    return words.get(run.failure, run.failure) or duration(run.seconds)


def _row(question: PublicQuestion, is_of_a_model: bool) -> list[str]:
    keys = _keys(question)
    large = keys | _LARGE | ({"at": ["1/2"] * len(_LARGE["class0"])} if "at" in keys else {})
    sizes = [keys | _SMALL, keys | _MIDDLE, large] if is_of_a_model else [keys]
    cells = [_cell(least(partial(_derivation, own), _SECONDS)) for own in sizes]
    name = "derive" if is_of_a_model or keys.keys() & {"eta", "loss"} else "bound"
    whole = once(partial(command, name, *_options(sizes[0]), "--format", "latex"), _SECONDS)
    return [f"`{question.name}`", *cells, *[""] * (3 - len(cells)), _cell(whole)]


def report() -> Iterator[str]:
    asked = [
        *((one, True) for one in model_questions().values()),
        *((one, False) for one in function_questions().values()),
    ]
    return table(["question", "small", "middle", "large", "command"], (_row(*entry) for entry in asked))
