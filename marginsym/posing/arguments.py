"""The keywords of a model and the arguments of its questions, checked and put into the model's own symbols."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from sympy import And, Basic, Expr, FiniteSet, Symbol, Tuple
from sympy.logic.boolalg import Boolean

from marginsym import laws
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.given import exact, exact_expression
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.probability.cut import Costs
from marginsym.problems.labelled import table_rule
from marginsym.questions.families.family import Family

_MOST_TERMS = 20


def costs(false_positive: object, false_negative: object) -> Costs:
    found = Costs(
        exact_expression(false_positive, "false_positive_cost"), exact_expression(false_negative, "false_negative_cost")
    )
    if not found.symbols:
        found.validate()
    return found


def assumption(assume: object) -> Boolean:
    """One condition, from one or from a list of them."""
    parts = [exact(part, "assume") for part in (assume if isinstance(assume, list | tuple) else [assume])]
    for part in parts:
        if not isinstance(part, Boolean) or part.is_Symbol:
            raise InvalidInput(f"assume must be a condition such as a > 0, not {brief(part)}")
    return parts[0] if len(parts) == 1 else And(*parts)


def seconds(time_limit: float | None) -> float | None:
    if time_limit is None:
        return None
    value = exact_expression(time_limit, "time_limit")
    if symbols_of(value) or sign(value) <= 0:
        raise InvalidInput(f"time_limit must be a positive number of seconds, or None, but it is {brief(time_limit)}")
    return None if is_infinite(value) else float(time_limit)


def flag(ties: object) -> bool:
    if ties not in (True, False):
        raise InvalidInput(f"ties must be True or False, but it is {brief(ties)}")
    return bool(ties)


def term_count(terms: object) -> int:
    count = exact_expression(terms, "terms")
    if not (count.is_Integer and 1 <= count <= _MOST_TERMS):
        raise InvalidInput(f"terms must be a whole number from 1 to {_MOST_TERMS}, but it is {brief(terms)}")
    return int(count)


def renamed(value: Basic, symbols: Mapping[str, Symbol]) -> Basic:
    """Symbols match by name, whatever their assumptions."""
    namesakes = {
        symbol: symbols[symbol.name] for symbol in symbols_of(value) if symbols.get(symbol.name, symbol) != symbol
    }
    return value.xreplace(namesakes) if namesakes else value


def in_own_symbols(family: Family, value: Basic) -> Basic:
    return renamed(value, family.symbols | {feature.name: feature for feature in family.problem.features})


def number(family: Family, value: object, name: str) -> Expr:
    """An argument that may hold parameters, but no feature."""
    found = in_own_symbols(family, exact_expression(value, name))
    for feature in family.problem.features:
        if feature in symbols_of(found):
            raise InvalidInput(f"{name} cannot hold {feature}, which is a feature of the model; use another symbol")
    return found


def level(family: Family, t: object) -> Expr:
    found = number(family, t, "t")
    if found.is_Symbol and found.name in family.symbols:
        raise InvalidInput(f"{found} is a parameter of the model, so it cannot be the level too; use another symbol")
    return found


def rule(family: Family, given: object) -> object:
    if not family.problem.features:
        return table_rule(given)
    if isinstance(given, set | frozenset):
        given = finite_set(given)
    plain, variables = laws.in_features(given) if isinstance(given, Basic) else (given, ())
    for variable in variables:
        if not set(laws.all_features([variable])) <= set(family.problem.features):
            raise Unsupported(
                f"the rule holds the random variable {variable}, which is no feature; to let a rule depend on it, "
                "add its law to the model"
            )
    return in_own_symbols(family, exact(plain, "the rule"))


def finite_set(members: Iterable[object]) -> FiniteSet:
    """Numbers or, for several features, tuples of them."""

    def value(member: object) -> Basic:
        if isinstance(member, tuple | Tuple):
            return Tuple(*map(value, member))
        return exact_expression(member, "a value in the rule")

    return FiniteSet(*map(value, members))
