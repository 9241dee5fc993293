"""Ask a question of a model for all values of its parameters, case by case, and put the answers together."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar

from sympy import Basic, Dummy, Expr, Piecewise, S, Symbol, Tuple, default_sort_key
from sympy.logic.boolalg import Boolean

from marginsym.cells import Cell, describe, explore, root_cell
from marginsym.decision.contact import UnlistableContacts
from marginsym.decision.losses import LossTable
from marginsym.errors import InvalidInput
from marginsym.exact.calculus import symbols_of
from marginsym.exact.solving.pieces import value_at
from marginsym.probability.cut import Cut
from marginsym.problems.instance import Instance
from marginsym.problems.problem import Problem
from marginsym.questions.families.answers import merged
from marginsym.questions.families.derivation import case_by_case
from marginsym.questions.families.sentences import assumptions, conclusion, restriction
from marginsym.questions.question import Question
from marginsym.steps import Block, Step, Worked, step

Outcome = TypeVar("Outcome")


class Family:
    """A problem with its losses and assumptions. Without parameters, it is a family of one.

    `symbols` maps each name in the problem, the losses or the assumptions to the one symbol that stands for it.
    `parameters` leaves out those that only an assumption names.
    """

    def __init__(self, problem: Problem, losses: LossTable, assume: Boolean, margin_scale: Expr = S.One) -> None:
        self.problem, self.losses, self.margin_scale = problem, losses, margin_scale
        spellings = problem.parameters | losses.symbols
        every = spellings | symbols_of(assume)
        for symbol in every:
            if any(symbol.name == feature.name for feature in problem.features):
                raise InvalidInput(f"{symbol} is a feature, so it cannot also stand in a cost, an assumption or a law")
        # Of namesakes, the one that assumes the most is kept.
        ranked = sorted(every, key=lambda s: (len(s.assumptions0), default_sort_key(s)))
        self.symbols = {symbol.name: symbol for symbol in ranked}
        self._renamed = {symbol: self.symbols[symbol.name] for symbol in ranked if self.symbols[symbol.name] != symbol}
        self.assume = assume.xreplace(self._renamed) if self._renamed else assume
        self.parameters = sorted({self.symbols[symbol.name] for symbol in spellings}, key=default_sort_key)
        self._answers: dict[Hashable, Worked[Any]] = {}
        self._instances: dict[Cell | None, Instance] = {}
        self._cells: dict[tuple[Boolean, tuple[Symbol, ...]], list[Cell]] = {}

    def altered(self, problem: Problem | None = None, losses: LossTable | None = None) -> Family:
        return Family(problem or self.problem, losses or self.losses, self.assume, self.margin_scale)

    def instance(self, cell: Cell | None, *, valid: bool = False) -> Instance:
        """What an instance works out in one cell holds in that cell alone, so each has its own."""
        cell = cell if self.parameters else None
        if cell not in self._instances:
            values: dict[Symbol, Basic] = dict(self._renamed)
            if cell is not None:
                values = {s: cell.apply(values.get(s, s)) for s in (*values, *cell.substitution)}
            known = valid and cell is not None
            self._instances[cell] = Instance(self.problem, values, self.losses.at(values), self.margin_scale, known)
        return self._instances[cell]

    def _roots(self, condition: Boolean, others: tuple[Symbol, ...] = ()) -> list[Cell]:
        """The same cells each time, so that what one question has proved on them serves the next."""
        if (condition, others) not in self._cells:
            self._cells[condition, others] = root_cell([*self.parameters, *others], condition)
        if not self._cells[condition, others]:
            raise InvalidInput(f"no values of the parameters satisfy the assumption {self.assume}")
        return self._cells[condition, others]

    @cached_property
    def _shorter(self) -> tuple[Family, Step] | None:
        """A simpler family with the same law of the margin, and the step that says why."""
        losses = self.losses
        is_binary = len(losses.labels) == 2 and losses.prices_errors_only and self.problem.is_checked_by_its_geometry
        found = (
            self.problem.shortened(Cut(losses.rows[1][0], losses.rows[0][1])) if self.parameters and is_binary else None
        )
        if found is None or found[0].parameters != self.problem.parameters:
            return None
        return self.altered(found[0]), found[1]

    @cached_property
    def _valid(self) -> Boolean:
        """The assumptions, and what else the model needs."""
        if self._shorter is not None:
            return self._shorter[0]._valid
        outcomes = explore(self._roots(self.assume), self.instance)
        cells = [cell for cell, _ in _valid_outcomes(outcomes)]
        return self.assume if len(cells) == len(outcomes) else describe(cells, root_cell([*self.symbols.values()]))

    @cached_property
    def conditions(self) -> Boolean:
        """For which values the model is valid. This raises `InvalidInput` if there are none."""
        if not self.symbols:
            self._require_true_assumption()
            self.instance(None)
            return S.true
        if self._valid is not self.assume or self.assume is S.true:
            return self._valid
        return describe(self._roots(self.assume), root_cell([*self.symbols.values()]))

    def _require_true_assumption(self) -> None:
        if self.assume is not S.true:
            raise InvalidInput(f"the assumption {self.assume} does not hold")

    def ask(self, question: Question[..., Any], /, **arguments: object) -> Worked[Any]:
        """The answer for all values of the parameters: the model's, and any others that the arguments hold."""
        if not all(isinstance(value, Basic | int | None) for value in arguments.values()):
            return self._answer(question, arguments)
        return self.remembered((question, *arguments.items()), lambda: self._answer(question, arguments))

    def remembered(self, key: Hashable, work: Callable[[], Worked[Any]]) -> Worked[Any]:
        if key not in self._answers:
            self._answers[key] = work()
        return self._answers[key]

    def on_each_cell(self, work: Callable[[Instance], Outcome]) -> list[tuple[Any, Outcome]]:
        """The outcomes as they are, for a caller who merges them. Without symbols, the one cell is None."""
        if not self.symbols:
            self._require_true_assumption()
            return [(None, work(self.instance(None)))]
        return _valid_outcomes(explore(self._roots(self._valid), lambda cell: work(self.instance(cell, valid=True))))

    def narrated(self, work: Callable[[Instance], Worked[Any]], ending: Step | None) -> Iterator[Block]:
        """The model, and the steps of one case for each different result. The `ending` sums up several cases."""
        outcomes = self.on_each_cell(work)
        if not self.symbols:
            yield from (*self.instance(None).setting(), *outcomes[0][1].steps())
            return
        yield assumptions([*dict.fromkeys([*self.parameters, *self.symbols.values()])], self.conditions)
        yield from case_by_case(
            [(cell, worked.result) for cell, worked in outcomes],
            lambda cell: self.instance(cell, valid=True).setting(),
            lambda cell: work(self.instance(cell, valid=True)).steps(),
            ending,
        )

    def _answer(self, question: Question[..., Any], arguments: Mapping[str, object]) -> Worked[Any]:
        formulas = (v for name, v in arguments.items() if isinstance(v, Basic) and name != question.variable)
        own = set().union(*map(symbols_of, formulas)) - {*self.symbols.values(), *self.problem.features}
        if isinstance(varied := arguments.get(question.variable or ""), Tuple):
            own -= set(varied)
        others = tuple(sorted(own, key=default_sort_key))
        if not others and not self.symbols:
            self._require_true_assumption()
            instance = self.instance(None)
            worked = question(instance, **arguments)
            return Worked(worked.result, lambda: (*question.setting(instance), *worked.steps()))
        if question.of_the_margin and self._shorter is not None:
            shorter, reason = self._shorter
            return shorter._answer_on_cells(question, arguments, others, reason)
        return self._answer_on_cells(question, arguments, others)

    def _answer_on_cells(
        self, question: Question[..., Any], arguments: Mapping[str, object], others: tuple[Symbol, ...], *preface: Step
    ) -> Worked[Any]:
        """`others` are the parameters of the question alone, and the `preface` follows the assumptions."""

        def in_cell(cell: Cell) -> Worked[Any]:
            given = {name: v if name == question.variable else _argument_on(cell, v) for name, v in arguments.items()}
            try:
                return question(self.instance(cell, valid=True), **given)
            except UnlistableContacts as refusal:
                return Worked(refusal, refusal.steps)

        explored = explore(self._roots(self._valid, others), in_cell)
        outcomes = [(cell, worked.result) for cell, worked in _valid_outcomes(explored)]

        def steps(result: object) -> Iterator[Block]:
            yield assumptions([*dict.fromkeys([*self.parameters, *self.symbols.values(), *others])], self.conditions)
            told = [own for own in outcomes if not question.is_at_a_trivial_end(arguments, own[0].apply)] or outcomes
            if len(told) < len(explored):
                yield restriction(
                    describe([cell for cell, _ in told], [cell for cell, _ in explored]), self.conditions is S.true
                )
            yield from preface
            if (direct := self._at_once(question, told, result)) is not None:
                yield from direct
                return
            yield from case_by_case(
                told,
                lambda cell: question.setting(self.instance(cell, valid=True)),
                lambda cell: in_cell(cell).steps(),
                conclusion(question, self.instance(outcomes[0][0], valid=True), arguments, result),
                question.noun,
            )

        try:
            result = merged(outcomes)
        except UnlistableContacts as refusal:
            refusal.steps = lambda: steps(None)
            raise
        return Worked(result, lambda: steps(result))

    def _at_once(
        self, question: Question[..., Any], outcomes: list[tuple[Cell, Any]], result: object
    ) -> list[Block] | None:
        """In place of several cases. It is told on a cell where every parameter still stands for itself."""
        free = [(cell, own) for cell, own in outcomes if not cell.substitution]
        if (tell := question.at_once) is None or len({own for _, own in free}) < 2:
            return None
        told = explore([free[0][0]], lambda cell: tell(self.instance(cell, valid=True), result))
        return _valid_outcomes(told)[0][1]


def for_all_values(symbols: Iterable[Symbol], work: Callable[[Cell], Worked[Expr]], noun: str) -> Worked[Expr]:
    """One answer for all values of the symbols, merged from cells, to a question without a model.

    `work` must make the cell's substitution in its input.
    """
    ordered = sorted(symbols, key=default_sort_key)
    explored = explore(root_cell(ordered), work)
    outcomes = [(cell, worked.result) for cell, worked in _valid_outcomes(explored)]
    result = merged(outcomes)

    def steps() -> Iterator[Block]:
        valid = S.true if len(outcomes) == len(explored) else describe([c for c, _ in outcomes], root_cell(ordered))
        yield assumptions(ordered, valid)
        ending = step(f"Taking the cases together, {noun} is", "{result}.", result=result)
        yield from case_by_case(outcomes, lambda _: (), lambda cell: work(cell).steps(), ending, noun)

    return Worked(result, steps)


def _argument_on(cell: Cell, value: object) -> object:
    """An argument that is itself in cases, such as a family's own exponent, has one formula on a cell."""
    if isinstance(value, Expr) and value.has(Piecewise) and symbols_of(value) <= set(cell.symbols):
        value = value_at(value, Dummy(), S.Zero)
    return cell.apply(value) if isinstance(value, Basic) else value


def _valid_outcomes(outcomes: list[tuple[Cell, Any]]) -> list[tuple[Cell, Any]]:
    """The outcomes where the input is valid. It must be so somewhere."""
    valid = [(cell, outcome) for cell, outcome in outcomes if not isinstance(outcome, InvalidInput)]
    if not valid:
        raise InvalidInput(f"this is valid for no value of the parameters; for instance, {outcomes[-1][1]}")
    if len(valid) < len(outcomes) and not any(cell.inhabited for cell, _ in valid):
        valid[0][0].require_inhabited()
    return valid
