"""The arguments of a question, checked and put into the model's own symbols."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from sympy import And, Basic, Eq, Expr, FiniteSet, Lambda, Piecewise, S, Set, Symbol, Tuple
from sympy.logic.boolalg import Boolean

from marginsym import laws
from marginsym.decision.rules import first_that_holds
from marginsym.errors import InvalidInput, Unsupported, brief, brief_list
from marginsym.exact.calculus import involves, symbols_of
from marginsym.exact.given import exact, exact_expression
from marginsym.laws.rebuilding import in_positions
from marginsym.posing.losses import read_loss
from marginsym.posing.recipe import flag, place_of
from marginsym.posing.text import Texts, parser
from marginsym.probability.table.distribution import Tabulated
from marginsym.problems.labelled import TableProblem
from marginsym.questions.arguments import ARGUMENTS, Form
from marginsym.questions.families.family import Family
from marginsym.questions.question import check_limits

_COORDINATE = re.compile(r"(\w+)\[(\d+)\]")


def read_argument(family: Family, name: str, given: object) -> Any:
    """In the form in which a question takes it. A label or an action becomes its position."""
    return _READERS[ARGUMENTS[name].form](family, given, name)


def renamed(value: Basic, symbols: Mapping[str, Symbol]) -> Basic:
    """Symbols match by name, whatever their assumptions."""
    namesakes = {
        old: symbols[old.name] for old in symbols_of(value).difference(symbols.values()) if old.name in symbols
    }
    return value.xreplace(namesakes) if namesakes else value


def with_features(value: Basic, features: Iterable[Symbol], parameters: Mapping[str, Symbol]) -> Basic:
    """The coordinate X[0] prints as x₁, so x1, x_1, X1 and X_1 mean it too, unless the model has such a symbol."""
    own = {**parameters, **{feature.name: feature for feature in features}}
    vectors = [(found, symbol) for name, symbol in own.items() if (found := _COORDINATE.fullmatch(name))]
    others = sorted({symbol.name for symbol in symbols_of(value)} - set(own)) if vectors else []

    def spelt(stem: str, index: int) -> list[str]:
        return [name for name in others if re.fullmatch(rf"({stem}|{stem.lower()})_?\{{?{index}\}}?", name)]

    for found, feature in vectors:
        for name in spelt(found[1], int(found[2]) + 1):
            if zeroth := spelt(found[1], 0):
                raise InvalidInput(
                    f"coordinates count from 1, so {name} is {feature} and {zeroth[0]} is no feature; count from 1, "
                    "or give the parameter another name"
                )
            if own.setdefault(name, feature) != feature:
                raise InvalidInput(f"{name} may be {own[name]} or {feature}; write the one that is meant")
    return renamed(value, own)


def in_own_symbols(family: Family, value: Basic) -> Basic:
    return with_features(value, family.problem.features, family.symbols)


def known_symbols(family: Family) -> list[Symbol]:
    """Those by which a text about the model is read."""
    labels = (str(label) for own in family.problem.categories.values() for label in own)
    return [
        *family.problem.features,
        *family.symbols.values(),
        *(Symbol(name) for name in labels if name.isidentifier()),
    ]


def _read(family: Family, given: object, expected: str) -> object:
    return Texts(known_symbols(family)).value(given, expected) if isinstance(given, str) else given


def number(family: Family, given: object, name: str) -> Expr:
    """It may hold parameters, but no feature."""
    found = in_own_symbols(family, exact_expression(_read(family, given, "number"), name))
    for feature in () if isinstance(family.problem, TableProblem) else family.problem.features:
        if feature in symbols_of(found):
            raise InvalidInput(f"{name} cannot hold {feature}, which is a feature of the model; use another symbol")
    return found


def _level(family: Family, given: object, name: str) -> Expr:
    found = number(family, given, name)
    if found.is_Symbol and found.name in family.symbols:
        raise InvalidInput(f"{found} is a parameter of the model, so it cannot be the level too; use another symbol")
    return found


def _count(_: Family, given: object, name: str) -> int:
    if not (count := exact_expression(given, name)).is_Integer:
        raise InvalidInput(f"{name} {ARGUMENTS[name].needs}, but it is {brief(given)}")
    check_limits(name, count)
    return int(count)


def _in_features(family: Family, given: object, expected: str, name: str) -> Basic:
    """A formula, a condition or a set."""
    given = finite_set(given) if isinstance(given, set | frozenset) else _read(family, given, expected)
    plain, variables = laws.in_features(given)
    for variable in variables:
        if not set(laws.all_features([variable])) <= set(family.problem.features):
            raise Unsupported(
                f"{name} holds the random variable {variable}, which is no feature; to let it depend on that, "
                "add its law to the model"
            )
    found = in_own_symbols(family, exact(plain, name))
    if not family.problem.features and "x" in {symbol.name for symbol in symbols_of(found)} - set(family.symbols):
        raise InvalidInput(f"the values of this table are no numbers, so {name} cannot be a formula in x; list them")
    return in_positions(found, family.problem.categories)


def _formula(family: Family, given: object, name: str) -> Expr:
    noun = "the formula" if name == "f" else f"the {name}"
    if not isinstance(given, Mapping):
        return exact_expression(_in_features(family, given, "formula", noun), noun)
    values = {point: number(family, value, f"a value of {noun}") for point, value in given.items()}
    if infinite := [point for point, value in values.items() if value.is_infinite]:
        raise InvalidInput(f"{noun} must be finite, but it is not at {brief_list(infinite)}")
    if family.problem.table_values is not None:
        _check_known(family, values, noun)
        return Tabulated(*(values.get(point, S.NaN) for point in family.problem.table_values), evaluate=False)
    features = family.problem.features
    rows = ((value, And(*map(Eq, features, _point(family, point, "a point")))) for point, value in values.items())
    return Piecewise(*rows, evaluate=False) if values else S.NaN


def _event(family: Family, given: object, name: str = "event") -> Any:
    if (values := _table_values(family, given, "the event")) is not None:
        return values
    found = _in_features(family, given, "region", "the event")
    if isinstance(found, Expr) or not isinstance(found, Boolean | Set):
        raise InvalidInput(f"an event is a condition such as x >= 0, or a set, not {brief(found)}")
    return found


def _table_values(family: Family, given: object, name: str) -> frozenset[Hashable] | None:
    """Values of a table as plain Python, so that no symbol among them is taken for a parameter."""
    if isinstance(given, str) and family.problem.table_values is not None:
        try:
            return parser().read_labels(given, family.problem.table_values)
        except InvalidInput:
            # A condition with parameters lists no values.
            if not family.problem.features or not re.search(r"[<>≤≥=]|\\[lg]e", given):
                raise
    is_listed = isinstance(given, set | frozenset | list | tuple | range | FiniteSet) or given is S.EmptySet
    if not is_listed or family.problem.table_values is None:
        return None
    members: Any = given.args if isinstance(given, Basic) else given
    _check_known(family, members, name)
    return frozenset(members)


def _check_known(family: Family, values: Iterable[object], name: str) -> None:
    known = family.problem.table_values or ()
    if invented := [value for value in values if not isinstance(value, Hashable) or value not in known]:
        raise InvalidInput(f"{name} names {brief_list(invented)}, which the table does not have")


def _rule(family: Family, given: object, _: str = "rule") -> Any:
    """For two actions, where the second is taken, or a formula for it. For more, `first_that_holds` or a dict."""
    actions, is_table = family.losses.actions, family.problem.table_values is not None
    if isinstance(given, Mapping):
        return _rule_by_cases(family, given)
    if isinstance(given, str) and actions != (0, 1) and (cases := parser().rule_cases(given, actions)):
        return _first_that_holds(family, [(a, S.true if text is None else _event(family, text)) for a, text in cases])
    if len(actions) > 2:
        example = ", ".join(f"{action!r}: ..." for action in actions[:3])
        raise InvalidInput(
            f"with {len(actions)} actions, a rule is a dict from actions to conditions, as {{{example}}}, or a text "
            f"such as '{actions[0]} if x < 0, {actions[1]} if x < 1, else {actions[2]}'"
        )
    if (values := _table_values(family, given, "the rule")) is not None:
        return values
    if is_table and not (family.problem.features and isinstance(given, Basic | str | bool)):
        raise InvalidInput(
            "a rule for a table is the set of the values at which it predicts 1, or a dict with the label of each "
            f"value, not {brief(repr(given))}"
        )
    return _in_features(family, given, "rule", "the rule")


def _rule_by_cases(family: Family, given: Mapping[Any, Any]) -> Any:
    actions, problem = family.losses.actions, family.problem
    gives_actions = all(isinstance(value, Hashable) and value in (*actions, -1) for value in given.values())
    has_conditions = any(
        isinstance(v, Boolean | Set | set | frozenset | str) and not isinstance(v, Expr) for v in given.values()
    )
    if problem.table_values is not None and (gives_actions or not has_conditions or not set(given) <= {*actions, -1}):
        _check_known(family, given, "the rule")
        # For the labels 0 and 1, a table's own check names the row that has neither.
        return given if actions == (0, 1) else {value: place_of(own, actions, "action") for value, own in given.items()}
    if gives_actions and not all(isinstance(value, bool) for value in given.values()):
        given = {
            action: finite_set(p for p, own in given.items() if own == action)
            for action in dict.fromkeys(given.values())
        }
    cases = [(place_of(action, actions, "action"), _event(family, event)) for action, event in given.items()]
    return _first_that_holds(family, cases)


def _first_that_holds(family: Family, cases: list[tuple[int, Any]]) -> Any:
    """The rule with these pairs of an action and an event."""
    actions = family.losses.actions
    if any(isinstance(event, frozenset) for _, event in cases):
        every = family.problem.table_values or ()
        return {value: action for action, event in reversed(cases) for value in (every if event is S.true else event)}
    conditions = [(action, as_a_condition(family, event)) for action, event in cases]
    if len(actions) > 2:
        return first_that_holds(conditions, len(actions))
    return Piecewise(*((action, condition) for action, condition in conditions), evaluate=False)


def as_a_condition(family: Family, event: Boolean | Set) -> Boolean:
    features = family.problem.features
    if not isinstance(event, Set):
        return event
    if len(features) == 1:
        return event.as_relational(*features)
    # The code for several features takes a while to load.
    from marginsym.probability.space.sets import as_formula

    return as_formula(event, features)


def finite_set(members: Iterable[object]) -> FiniteSet:
    """Numbers or, for several features, tuples of them."""

    def value(member: object) -> Basic:
        if isinstance(member, tuple | Tuple):
            return Tuple(*map(value, member))
        return exact_expression(member, "a value in the set")

    return FiniteSet(*map(value, members))


def _point(family: Family, given: Any, name: str) -> Any:
    """A `Tuple` of numbers or, for a table of other things, one of those."""
    features, categories = family.problem.features, family.problem.categories
    if not features:
        _check_known(family, [given], name)
        return given
    if isinstance(given, str) and len(features) > 1:
        given = given.strip().strip("()").split(",")
    listed = given.tolist() if hasattr(given, "tolist") else given
    values = list(listed) if isinstance(listed, list | tuple | Tuple) else [given]
    if len(values) != len(features):
        raise InvalidInput(
            f"a point has one value for each of {', '.join(map(str, features))}, but this is {brief(given)}"
        )
    pairs = zip(features, values, strict=True)
    return Tuple(
        *(place_of(v, categories[x], f"{x} value") if x in categories else number(family, v, name) for x, v in pairs)
    )


def _loss(family: Family, given: object, _: str) -> Lambda:
    loss = read_loss(given, family.symbols.values())
    for parameter in symbols_of(loss):
        number(family, parameter, "the loss")
    return renamed(loss, family.symbols)


def family_of_rules(family: Family, given: object, over: Iterable[object]) -> tuple[Family, dict[str, Any]]:
    """The model without its assumptions on the symbols `over`, and the arguments of `best_rule`."""
    named = [part.strip() if isinstance(part, str) else part for own in over for part in _names(own)]
    rule = _rule(family, given)
    held = {symbol.name: symbol for symbol in symbols_of(rule)} if isinstance(rule, Basic) else {}
    symbols = [
        Texts(held.values()).value(own) if isinstance(own, str) and own not in held else held.get(own, own)
        for own in named
    ]
    if not symbols:
        raise InvalidInput("say over which symbols of the rule to minimise, as in best_rule(x >= theta, theta)")
    for symbol in symbols:
        if not isinstance(symbol, Symbol) or symbol.name not in held:
            raise InvalidInput(f"{brief(symbol)} is no symbol of the rule, so the risk cannot be minimised over it")
        if symbol.name in {own.name for own in (*family.parameters, *family.problem.features)}:
            raise InvalidInput(f"{symbol} belongs to the model, so a rule cannot choose it; use another symbol")
    spelt = {symbol.name: symbol for symbol in symbols}
    assumed = And.make_args(renamed(family.assume, spelt))
    allowed = [part for part in assumed if involves(part, symbols)]
    if allowed:
        rest = And(*(part for part in assumed if part not in allowed))
        family = Family(family.problem, family.losses, rest, family.margin_scale)
    return family, {"rule": renamed(rule, spelt), "over": Tuple(*spelt.values()), "allowed": And(*allowed)}


def _names(given: object) -> Iterable[Any]:
    return given.split(",") if isinstance(given, str) else given if isinstance(given, list | tuple) else [given]


_READERS = {
    Form.NUMBER: number,
    Form.LEVEL: _level,
    Form.COUNT: _count,
    Form.FLAG: lambda _, given, name: flag(given, name),
    Form.RULE: _rule,
    Form.EVENT: _event,
    Form.FORMULA: _formula,
    Form.LABEL: lambda family, given, _: place_of(given, family.losses.labels, "label"),
    Form.ACTION: lambda family, given, _: place_of(given, family.losses.actions, "action"),
    Form.POINT: _point,
    Form.SURROGATE_LOSS: _loss,
}
