"""The statement of one question, from its wording and its arguments. It needs no answer, and so gives none away."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from inspect import Parameter, signature
from typing import Any

from sympy import Expr, S, Set, Symbol, Tuple, default_sort_key

from marginsym.bounds.sample_size.question import read_inequality
from marginsym.errors import InvalidInput, brief
from marginsym.grading.sheets.exercises import PosedQuestion
from marginsym.grading.sheets.handout.model import as_random, is_by_classes, label_name, point_of, whole_table
from marginsym.grading.sheets.handout.wording import OF_ETA, OF_THE_MARGIN, PARTS, WORDING
from marginsym.grading.sheets.posing import Exercise
from marginsym.grading.task import symbols_in
from marginsym.model import Model, family_of
from marginsym.narration.wording import BINARY_LABELS, probability
from marginsym.posing.arguments import known_symbols, read_argument
from marginsym.posing.losses import read_loss
from marginsym.posing.text import Texts
from marginsym.questions.arguments import ARGUMENTS, Form
from marginsym.questions.families.sentences import assumptions
from marginsym.questions.losses import SCORE
from marginsym.reading import rule_cases
from marginsym.steps import Block, Step, joined, maths, step
from marginsym.steps.letters import LEVEL_LETTER

_OPTIONAL = re.compile("‹(.*?)›")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
# It has no text, and only asks that an argument be absent.
_ABSENT = re.compile(r"\{no_(\w+)\}")
_NUMBERED = re.compile(r"(.*?[a-z])[ _]?(\d+)")


def all_arguments(call: Exercise) -> dict[str, Any]:
    """With the defaults of those that were left out, unless those are None."""
    parameters = signature(call.question).parameters.values() if call.ask else ()
    defaults = {own.name: own.default for own in parameters if own.default not in (None, Parameter.empty)}
    return defaults | call.arguments


class Statements:
    """Words the questions on one model in their order, and defines each name before the first that uses it."""

    def __init__(self) -> None:
        self._defined: list[Step] = []
        self._data: list[Block] = []

    def of(self, question: PosedQuestion) -> list[Block]:
        """Nothing, for a question that has its own text."""
        if (call := question.call) is None:
            if not question.text:
                raise InvalidInput("a question with a key needs its text")
            return []
        terms = [] if call.model is None else [own for own in _terms(call.ask, call.model) if own not in self._defined]
        # A later rule or loss takes over the letter, so only the last one is still known.
        data = [*_data(call)]
        news, self._data = data if data != self._data else [], data or self._data
        if question.text:
            self._data = [] if news else self._data
            return []
        self._defined += terms
        return [*terms, *news, *_question(call, question.part)]


def _terms(ask: str, model: Model) -> Iterator[Step]:
    """The statement of class laws does not name η."""
    has_eta = ask in OF_ETA or (ask in OF_THE_MARGIN and family_of(model).losses.is_zero_one)
    if has_eta and is_by_classes(model) and len(model.labels) == 2:
        yield step("Write $η({x}) = P(Y = {one} | {at_x})$.", one=label_name(model, model.labels[1]), **point_of(model))
    if ask in OF_THE_MARGIN:
        yield _margin(model)


def _margin(model: Model) -> Step:
    family = family_of(model)
    if len(model.labels) == 2 and family.losses.is_zero_one:
        formula = "|2η({X}) − 1|" if family.margin_scale is S.One else "|η({X}) − 1/2|"
        return step(f"Write $M = {formula}$ for the margin.", X=_feature_list(model))
    half = "" if family.margin_scale is S.One else "half of "
    return step(f"The margin $M$ is {half}what the second-best action costs more than the best, in conditional risk.")


def _feature_list(model: Model) -> object:
    X = point_of(model)["X"]
    return list(X) if isinstance(X, Tuple) else X


def _data(call: Exercise) -> Iterator[Block]:
    """What the question gives beside its model: a rule, a loss or a sample. Several parts may share each."""
    given, model = call.arguments, call.model
    if "rule" in given and model is not None:
        yield from _rule(given["rule"], model)
    if "loss" in given:
        name = f"the {given['loss']} loss" if isinstance(given["loss"], str) else "the loss"
        formula = read_loss(given["loss"]).expr
        yield step("Let $φ({z}) = {formula}$ be {name}.", z=SCORE, formula=formula, name=name)
    if "votes" in given:
        rows = zip(given["labels"], *given["votes"].values(), strict=False)
        numbered = [(number, *row) for number, row in enumerate(rows, 1)]
        yield step("The table gives the label of each point, and what each weak rule predicts there.")
        yield from whole_table(["point", "label", *(maths("{h}", h=h) for h in given["votes"])], numbered)


def _rule(rule: Any, model: Model) -> Iterator[Block]:
    family, actions = family_of(model), model.actions
    if isinstance(rule, str) and actions != (0, 1) and (cases := rule_cases(rule, actions)):
        yield _by_cases([(actions[place], condition) for place, condition in cases], model)
    elif family.problem.table_values is not None and isinstance(found := read_argument(family, "rule", rule), Mapping):
        taken = found if actions == (0, 1) else {value: actions[place] for value, place in found.items()}
        yield step("Let $g$ be the rule in this table.")
        yield from whole_table(["$x$", "$g(x)$"], [(v, label_name(model, a)) for v, a in taken.items()])
    elif isinstance(rule, Mapping):
        yield _by_cases(list(rule.items()), model)
    elif isinstance(rule := _read(rule, model, "rule"), Expr) and not isinstance(rule, Set):
        yield step("Let $g$ be the rule $g({x}) = {rule}$.", rule=rule, **point_of(model))
    else:
        yield _by_cases([(actions[1], rule), (actions[0], None)], model)


def _by_cases(cases: list[tuple[Any, Any]], model: Model) -> Step:
    """Of the pairs of an action and its condition, the first that holds decides."""
    clauses = []
    values: dict[str, object] = {}
    for index, (action, given) in enumerate(cases):
        condition = S.true if given in (None, True) else _read(given, model, "region")
        values |= {f"action{index}": label_name(model, action), f"condition{index}": condition}
        link = "on" if isinstance(condition, Set | frozenset) else "where"
        where = "elsewhere" if index else "everywhere"
        where = where if condition is S.true else f"{link} ${{condition{index}}}$"
        clauses.append(f"{'else ' * (index > 0 and condition is not S.true)}${{action{index}}}$ {where}")
    ending = f"{', '.join(clauses[:-1])}, and {clauses[-1]}" if clauses[1:] else clauses[0]
    return Step(f"Let $g$ be the rule that {_takes(model)} {ending}.", values=values)


def _takes(model: Model) -> str:
    return "predicts" if model.actions == model.labels else "chooses"


def _read(given: object, model: Model, expected: str) -> Any:
    """A text that was left for the model to read, with its labels as they were written."""
    family = family_of(model)
    if isinstance(given, str) and family.problem.table_values is not None:
        return read_argument(family, "rule" if expected == "rule" else "event", given)
    return Texts(known_symbols(family)).value(given, expected)


def _question(call: Exercise, part: str | None) -> list[Block]:
    """The question itself, after what it assumes of its own symbols."""
    model, arguments = call.model, all_arguments(call)
    blocks: list[Block] = []
    if call.ask == "sample_size":
        given = read_inequality(**arguments)
        arguments = {"bound": given.bound, "target": given.target, "n": given.n}
        if parameters := symbols_in([given.bound, given.target]) - {given.n}:
            blocks.append(assumptions(sorted(parameters, key=default_sort_key), given.assume))
    if arguments.get("margin_error") == 0:
        del arguments["margin_error"]
    values = {key: _shown(key, value, model) for key, value in arguments.items()} | _derived(arguments, model)
    shape = part
    if part is not None:
        shape, inside = _shape_of(call.ask, part, model)
        values |= {"part": part, **inside}
    phrases = _phrases(call.ask, shape, arguments, model)
    for template in WORDING.get(call.ask, ()):
        text = _PLACEHOLDER.sub(lambda found: phrases.get(found[1], found[0]), _with_noun(template, phrases))
        text = _OPTIONAL.sub(lambda clause: clause[1] if _is_given(clause[1], values) else "", text)
        if _is_given(text, values):
            text = _ABSENT.sub("", text)
            return [*blocks, Step(text, values={name: values[name] for name in _PLACEHOLDER.findall(text)})]
    asked = call.ask + ("" if part is None else f" with the part {brief(part, 40)}")
    raise InvalidInput(f"there is no wording for {asked}; give the question its text")


def _shape_of(ask: str, part: str, model: Model | None) -> tuple[str, dict[str, object]]:
    """The key of a part in `PARTS`, and what else it names: a round, a symbol, or a class and an action."""
    path = re.split(r"\s*[.,]\s*", part.strip(), maxsplit=1)
    if ask == "adaboost" and (numbered := _NUMBERED.fullmatch(part)):
        return numbered[1], {"number": int(numbered[2])}
    if ask == "best_rule" and path[1:]:
        return f"{path[0]}.symbol", {"symbol": Symbol(path[1])}
    if ask == "confusion" and model is not None:
        names = {str(name): label_name(model, name) for name in (*model.labels, *model.actions)}
        named = {key: names[name] for key, name in zip(("truth", "taken"), path, strict=False) if name in names}
        return ", ".join(named), named
    return part, {}


def _with_noun(template: str, phrases: Mapping[str, str]) -> str:
    return template.replace("{noun}", phrases.get("noun", "{noun}"))


def _is_given(text: str, values: Mapping[str, object]) -> bool:
    needed = _PLACEHOLDER.findall(_ABSENT.sub("", text))
    return all(name in values for name in needed) and not any(name in values for name in _ABSENT.findall(text))


def _shown(key: str, value: Any, model: Model | None) -> object:
    """An argument as a statement writes it."""
    match ARGUMENTS[key].form:
        case Form.LABEL | Form.ACTION:
            return BINARY_LABELS[value == 1] if model is None else label_name(model, value)
        case Form.EVENT if model is not None:
            event = _read(value, model, "region")
            if isinstance(event, Set | frozenset):
                return maths("{X} ∈ {event}", X=point_of(model)["X"], event=event)
            return as_random(event, model.features)
        case Form.FORMULA if model is not None and key == "f":
            return as_random(value, model.features)
        case Form.POINT if model is not None and model.features:
            family = family_of(model)
            pairs = zip(family.problem.features, read_argument(family, key, value), strict=True)
            point = tuple(family.problem.categories[x][v] if x in family.problem.categories else v for x, v in pairs)
            return point if point[1:] else point[0]
        case Form.NUMBERS:
            # The printer would leave out the middle of a long list.
            return joined(", ", value)
    return value


def _derived(arguments: Mapping[str, Any], model: Model | None) -> dict[str, object]:
    """The values that `wording` lists, and others that one template needs."""
    values: dict[str, object] = {}
    if model is not None:
        ties, t = arguments.get("ties", True), arguments.get("t", LEVEL_LETTER)
        second = label_name(model, model.labels[-1])
        values |= point_of(model) | {"cdf": probability(t, ties), "cdf_of_t": probability(LEVEL_LETTER, ties)}
        values |= {"second": second} | {key: second for key in ("label", "action") if key not in arguments}
        values |= {"in_t": t} if isinstance(t, Symbol) else {}
    if "rule" in arguments:
        values["g"] = maths("g")
    for key, name in (("delta", "confidence"), ("eta", "other_share")):
        values |= {name: 1 - arguments[key]} if key in arguments else {}
    for key in ("estimate", "score"):
        values |= {f"{key}_by_value": arguments[key]} if isinstance(arguments.get(key), Mapping) else {}
    if "alpha" in arguments:
        values["power"] = maths("t" if arguments["alpha"] == 1 else "t^{alpha}", alpha=arguments["alpha"])
    for key, name in (("terms", "several_terms"), ("k", "several_neighbours")):
        values |= {name: arguments[key]} if arguments.get(key, 1) != 1 else {}
    return values


def _phrases(ask: str, part: str | None, arguments: Mapping[str, Any], model: Model | None) -> dict[str, str]:
    """Prose of ours that stands for a placeholder."""
    phrases = {"rule_name": "$g$" if "rule" in arguments else "the Bayes rule"}
    if model is not None:
        phrases["takes"] = _takes(model)
    if part in PARTS.get(ask, ()):
        phrases["noun"] = PARTS[ask][part]
    return phrases
