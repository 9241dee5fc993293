"""Values for some of a model's parameters."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sympy import Dummy, Expr, S, Symbol

from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.solving.pieces import value_at
from marginsym.laws.rebuilding import with_values
from marginsym.posing.arguments import number
from marginsym.posing.recipe import Options, Recipe
from marginsym.questions.families.family import Family


def substituted(recipe: Recipe, family: Family, given: Mapping[Any, object]) -> Recipe:
    """The values must be of the kind that their symbols assume, and must meet the assumptions of the model."""
    values = {str(symbol): number(family, value, str(symbol)) for symbol, value in given.items()}
    for name, value in values.items():
        if name not in family.symbols:
            raise InvalidInput(f"the model has no parameter {name}; it has {', '.join(family.symbols) or 'none'}")
        _require_its_kind(family.symbols[name], value)
    options = Options(**with_values(vars(recipe.options), values))
    if not symbols_of(options.assume):
        if not value_at(options.assume, Dummy(), S.Zero):
            raise InvalidInput(f"the values {brief(values)} break the assumption {brief(family.assume)}")
        options = replace(options, assume=S.true)
    return Recipe(recipe.constructor, with_values(recipe.arguments, values), options)


def _require_its_kind(symbol: Symbol, value: Expr) -> None:
    for kind in ("integer", "even", "odd", "positive", "nonnegative", "negative", "nonpositive", "nonzero"):
        if symbol.assumptions0.get(kind) and not getattr(value, f"is_{kind}"):
            raise InvalidInput(f"the parameter {symbol} is {kind}, which {brief(value)} is not known to be")
