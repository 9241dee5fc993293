"""Steps with the labels of categorical features, which the computation knows only by their positions."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

from sympy import Basic, Integer, Symbol

from marginsym.laws.rebuilding import in_labels
from marginsym.steps import Given
from marginsym.steps.blocks import mapped
from marginsym.steps.letters import random

Categories = Mapping[Symbol, tuple[Hashable, ...]]


def with_labels(value: Any, categories: Categories) -> Any:
    """Any block, or any value in one. What has its labels already stays as it is."""

    def labelled(own: Any) -> Any:
        if isinstance(own, Given):
            pairs = zip(own.variables, own.values, strict=True)
            return replace(own, values=tuple(_label(x, position, categories) for x, position in pairs))
        return in_labels(own, categories) if isinstance(own, Basic) else own

    return mapped(value, labelled)


def _label(variable: object, value: object, categories: Categories) -> object:
    """A position is a SymPy integer that is not itself one of the labels."""
    labels = next((own for x, own in categories.items() if random(x) == variable), ())
    if labels and isinstance(value, Integer) and not any(value is label for label in labels):
        return labels[int(value)]
    return value
