"""Formulas of the features, written in other variables."""

from __future__ import annotations

from typing import NamedTuple

from sympy import Basic

from marginsym.space.regions.domains import Domain
from marginsym.steps import Block


class View(NamedTuple):
    """Formulas of the features, written in other variables with the given densities."""

    layers: list[Basic]
    domains: list[Domain]
    steps: tuple[Block, ...] = ()
