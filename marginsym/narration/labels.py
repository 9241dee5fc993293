"""Steps with the labels of categorical features, which the computation knows only by their positions."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

from sympy import Basic, Integer, Symbol

from marginsym.laws.rebuilding import in_labels
from marginsym.steps import Cases, Evaluated, Given, Maths, Step, Table
from marginsym.steps.letters import random

Categories = Mapping[Symbol, tuple[Hashable, ...]]


def with_labels(value: Any, categories: Categories) -> Any:
    """Any block, or any value in one. What has its labels already stays as it is."""

    def inside(own: Any) -> Any:
        return with_labels(own, categories)

    if isinstance(value, Basic):
        return in_labels(value, categories)
    if type(value) in (list, tuple):
        return type(value)(map(inside, value))
    if isinstance(value, Maths | Step):
        value = replace(value, values={name: inside(own) for name, own in value.values.items()})
    elif isinstance(value, Cases | Table):
        value = replace(value, rows=inside(value.rows))
    elif isinstance(value, Evaluated):
        return Evaluated(inside(value.value))
    elif isinstance(value, Given):
        pairs = zip(value.variables, value.values, strict=True)
        return replace(value, values=tuple(_label(x, own, categories) for x, own in pairs))
    return replace(value, given=inside(value.given)) if isinstance(value, Step | Table) else value


def _label(variable: object, value: object, categories: Categories) -> object:
    """A position is a SymPy integer that is not itself one of the labels."""
    labels = next((own for x, own in categories.items() if random(x) == variable), ())
    if labels and isinstance(value, Integer) and not any(value is label for label in labels):
        return labels[int(value)]
    return value
