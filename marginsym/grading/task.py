"""What is asked: the right value, and what an answer is judged on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from inspect import signature
from math import isfinite
from numbers import Real
from typing import Any

from sympy import And, Basic, ConditionSet, Expr, Max, Piecewise, S, Set, Symbol
from sympy.logic.boolalg import Boolean

from marginsym import laws
from marginsym.answering import worked_by
from marginsym.bounds.boosting.run import AdaBoostRun
from marginsym.bounds.results import Bound
from marginsym.decision.contact import Contact
from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.portable import as_written
from marginsym.exact.given import exact
from marginsym.grading.compare.values import as_read
from marginsym.grading.lists import Entries
from marginsym.grading.parts import part_of
from marginsym.grading.standard import Standard
from marginsym.laws.rebuilding import in_positions
from marginsym.limits import DEFAULT_SECONDS
from marginsym.model import Model, family_of, or_the_second, with_family
from marginsym.posing.arguments import finite_set, in_own_symbols, known_symbols, read_argument
from marginsym.posing.recipe import place_of
from marginsym.probability.cut import Cut
from marginsym.questions.arguments import ARGUMENTS, Form
from marginsym.questions.families.family import Family
from marginsym.reading import read
from marginsym.reading.contacts import KINDS
from marginsym.registry import REGIONS_OF_RULES, AnswerKind, AnswerTraits, traits_of
from marginsym.steps import Fields


@dataclass(frozen=True)
class Task:
    """`name` and `arguments` are those of the question. A plain value has neither."""

    right: Any
    name: str = ""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    model: Model | None = None
    condition: Boolean = S.true
    level: Symbol | None = None
    top: Expr = S.One
    part: str | None = None
    standard: Standard = field(default_factory=Standard)
    # Whether the whole Bayes rule is asked for. The task is then that of its last action.
    wants_a_rule: bool = False
    # Whether `right` is only one entry of the answer.
    is_an_entry: bool = False
    # Whether `right` is what a slip would give, and so not the model's own answer.
    is_mistaken: bool = False

    @property
    def traits(self) -> AnswerTraits:
        return traits_of(self.name, self.part)

    @property
    def kind(self) -> AnswerKind:
        return self.traits.kind

    @property
    def time_limit(self) -> float | None:
        return DEFAULT_SECONDS if self.model is None else self.model.time_limit

    @property
    def family(self) -> Family:
        """That of its model, for a task that has one."""
        assert self.model is not None
        return family_of(self.model)

    @property
    def action(self) -> int:
        """The position of the action whose Bayes region is asked for."""
        return place_of(self.arguments["action"], self.family.losses.actions, "action")

    @property
    def is_a_choice_of_action(self) -> bool:
        """Whether the answer names an action. For 0 and 1, or where parameters choose, it is a formula."""
        is_named = self.model is not None and self.model.actions != (0, 1) and not symbols_in(self.right)
        return self.kind is AnswerKind.DECISION and is_named

    @property
    def is_for_zero_and_one(self) -> bool:
        """Whether it asks for the region of a rule whose actions are 0 and 1."""
        return self.kind in REGIONS_OF_RULES and self.model is not None and self.model.actions == (0, 1)

    def for_action(self, action: object) -> Task:
        """The Bayes region of another action."""
        other = replace(self, arguments={"action": action}, wants_a_rule=False)
        return replace(other, right=_plain(other.solved(), other))

    def about(self, family: Family) -> Task:
        """The same question of another model. It still has to be `solved`."""
        assert self.model is not None
        return replace(self, model=with_family(self.model, family))

    @property
    def features(self) -> tuple[Symbol, ...]:
        """Those of its model, or of a set that comes without one."""
        if self.model is None:
            return tuple(self.right.bound_symbols) if isinstance(self.right, ConditionSet) else ()
        return self.family.problem.features if self.family.problem.table_values is None else ()

    @property
    def costs(self) -> Cut:
        return Cut() if self.model is None else margin_cut(self.family)

    @property
    def symbols(self) -> dict[str, Symbol]:
        """Those that an answer may use, by name."""
        own: Iterable[Symbol] = ()
        if self.model is not None:
            own = known_symbols(self.family) if self.family.problem.categories else self.family.symbols.values()
        given = [self.condition, *self.arguments.values(), self.right, self.level]
        found = (symbol for value in given for symbol in symbols_in(value))
        return {symbol.name: symbol for symbol in (*found, *own, *self.features)}

    def solved(self) -> Any:
        """The answer of its model, for a task that was made by changing another."""
        return part_of(worked_by(getattr(self.model, self.name), (), self.arguments).result, self.part)


def is_a_set(value: object) -> bool:
    return isinstance(value.args[0].args[0] if isinstance(value, Piecewise) else value, Set)


def is_a_condition(value: object) -> bool:
    return isinstance(value, Boolean) and not isinstance(value, Expr)


def symbols_in(value: object) -> frozenset[Symbol]:
    if isinstance(value, Contact):
        value = [value.location, value.order]
    if isinstance(value, list):
        return frozenset().union(*map(symbols_in, value))
    return symbols_of(value) if isinstance(value, Basic) else frozenset()


def posed(question: Any, args: tuple[Any, ...], kwargs: Mapping[str, Any], part: str | None) -> Task:
    """Solve the question, or take it as the right value."""
    if model := _whose_rule(question, args, kwargs, part):
        task = _solved(model.bayes_region, (model.actions[-1],), {})
        task = replace(task, wants_a_rule=len(model.actions) > 2)
    elif hasattr(question, "worked"):
        task = _solved(question, args, kwargs)
    elif isinstance(question, Model) or (callable(question) and not isinstance(question, Basic)):
        raise InvalidInput(
            f"check takes a question, such as m.bayes_risk, or the right value, but not {brief(question, 60)}"
        )
    elif args or kwargs:
        raise InvalidInput(
            "the right value takes no arguments; pass the question without calling it, as in "
            "check(answer, m.margin_cdf, t)"
        )
    else:
        task = Task(question)
    if isinstance(task.right, Bound):
        task = replace(task, condition=task.right.conditions)
    if hasattr(question, "conditions"):
        task = replace(task, condition=question.conditions(*args, **kwargs))
    right = part_of(task.right, part)
    if isinstance(task.right, AdaBoostRun) and isinstance(right, list):
        are_names = str(part).startswith("chosen")
        return replace(task, right=Entries(tuple(right if are_names else map(as_written, right)), are_names), part=part)
    if isinstance(right, Fields):
        raise InvalidInput(f"say which part is to be checked, of {', '.join(right.field_names())}")
    right = _plain(right, task)
    if not task.name and isinstance(right, Expr):
        task = replace(task, level=next((symbol for symbol in symbols_of(right) if symbol.name == "t"), None))
    return replace(task, right=right, part=part)


def _whose_rule(question: Any, args: tuple[Any, ...], kwargs: Mapping[str, Any], part: str | None) -> Model | None:
    """The model, if the question is for its Bayes rule, or for its Bayes region with no action to go by."""
    model = getattr(question, "__self__", None)
    if not isinstance(model, Model) or args or kwargs or part:
        return None
    is_for_all = question.__name__ == "bayes_rule" or (question.__name__ == "bayes_region" and len(model.labels) > 2)
    return model if is_for_all else None


def margin_cut(family: Family) -> Cut:
    """The margin where eta is 0 and where it is 1. With more labels or actions, both are a bound on it."""
    rows, scale = family.losses.rows, family.margin_scale
    if len(rows) == len(rows[0]) == 2:
        return Cut(rows[1][0] - rows[0][0], rows[0][1] - rows[1][1]).scaled(scale)
    most = Max(*{a - b for column in zip(*rows, strict=True) for a in set(column) for b in set(column)})
    return Cut(most, most).scaled(scale)


def _solved(question: Callable[..., Any], args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Task:
    bound = signature(question).bind(*args, **kwargs)
    right = worked_by(question, args, kwargs).result
    bound.apply_defaults()
    if others := bound.arguments.pop("others", ()):
        bound.arguments["over"] = [bound.arguments["over"], *others]
    model, name = getattr(question, "__self__", None), question.__name__
    arguments = {key: _exact_argument(key, value, model) for key, value in bound.arguments.items()}
    if model is not None and name == "bayes_region":
        arguments["action"] = or_the_second(model, arguments["action"], "action")
    conditions, top, parameters = [], S.One, {}
    if model is not None:
        conditions, parameters = [model.conditions], family_of(model).symbols
        costs = margin_cut(family_of(model))
        if not costs.is_plain and traits_of(name).level == "t":
            top = Max(costs.at_zero, costs.at_one, evaluate=False)
    levels = [s for s in symbols_in(arguments.get(traits_of(name).level)) if s.name not in parameters]
    level = levels[0] if len(levels) == 1 else None
    for key, value in arguments.items():
        if symbols_in(value) - {level}:
            limits = [(relation, S(end)) for relation, end in ARGUMENTS[key].limits if isfinite(end)]
            conditions += [build.relation(value, *limit) for limit in limits]
    return Task(right, name, arguments, model, And(*conditions), level, top)


def _exact_argument(name: str, value: object, model: Model | None) -> object:
    if isinstance(value, str) and model is not None and ARGUMENTS[name].form in (Form.NUMBER, Form.LEVEL):
        return read_argument(family_of(model), name, value)
    is_a_name = model is not None and ARGUMENTS[name].form in (Form.LABEL, Form.ACTION, Form.POINT)
    if isinstance(value, Expr if is_a_name else Expr | Real) and not isinstance(value, bool):
        value = exact(laws.in_features(value)[0], "an argument")
        return value if model is None else in_own_symbols(family_of(model), value)
    return value


def _plain(right: Any, task: Task) -> Any:
    if task.is_a_choice_of_action:
        return right
    if right is None:
        return Entries(("none",), are_names=True)
    if isinstance(right, Mapping):
        return Entries(tuple(_plain(own, task) for own in right.values()), False, tuple(map(str, right)))
    if isinstance(right, Contact):
        return [right]
    if isinstance(right, set | frozenset):
        is_numeric = not task.name and right and all(isinstance(member, Expr | Real) for member in right)
        return finite_set(right) if is_numeric else frozenset(right)
    if isinstance(right, list) and all(isinstance(contact, Contact) for contact in right):
        return right
    if isinstance(right, str):
        return right.strip().lower() if right.strip().lower() in KINDS else as_read(read(right, "rule").value)
    if task.model is not None and isinstance(right, Basic):
        return in_positions(right, task.family.problem.categories)
    return right if task.name and isinstance(right, Basic) else as_read(exact(right, "the right value"))
