"""An answer that is a supremum is one exact object, if no short formula for it is found within a counted budget.

The object holds the model. Once its parameters have values, it asks the same question of the model with those values.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from flint import arb, ctx
from sympy import Abs, Basic, Expr, Integral, S, Symbol, Tuple, default_sort_key, preorder_traversal

from marginsym.answering import handed_over
from marginsym.cells import root_cell
from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.balls.enclose import UNKNOWN, enclose
from marginsym.exact.balls.nodes import Enclosed
from marginsym.exact.balls.supremum import DeferredSupremum, Statement
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms import build
from marginsym.limits import within_budget
from marginsym.narration.wording import probability
from marginsym.probability.margin_law import MarginCDF
from marginsym.questions import example, plug_in, quantiles, tsybakov
from marginsym.questions.families.family import Family
from marginsym.questions.margins import condition, margin_cdf
from marginsym.questions.question import Question
from marginsym.questions.supremum import Unsettled
from marginsym.steps import Approximately, Block, Worked, step
from marginsym.steps.letters import LEVEL_LETTER, unused

# In the steps of `limits.spend`: a second or so, and several times what any formula in the tests takes.
_BUDGET = 24_000
# A longer answer with implicit parts prints as more than 2,000 characters.
_LONGEST_ANSWER = 450
# Before an object for numbers is handed out, so many of its bits are proved.
_TRIAL_BITS = 64

# The family of a model, with values for some of its parameters. It can be pickled.
Posing = Callable[[Mapping[Symbol, Expr]], Family]


class _Kind(NamedTuple):
    """The question for numbers, its answer as a supremum, and the steps that say why it is that."""

    question: Question[..., Expr]
    statement: Callable[..., Statement]
    steps: Callable[..., Iterator[Block]]


def _level(family: Family, *arguments: Expr) -> Symbol:
    return Symbol(unused("tsu", {*family.symbols, *map(str, symbols_of(Tuple(*arguments)))}))


def _law(family: Family, t: Symbol, ties: bool) -> Expr:
    """A name stands for the law, which may be long or have no formula in the parameters."""
    return MarginCDF(t, S(int(ties)), *family.parameters)


def _law_steps(family: Family, ties: bool) -> list[Block]:
    """Only the setting, if the law has no formula in the parameters."""
    with suppress(Unsupported):
        return within_budget(lambda: list(family.ask(margin_cdf, t=LEVEL_LETTER, ties=ties).steps()), _BUDGET)
    return list(family.ask(example.setting).steps())


def _ratio(family: Family, alpha: Expr, ties: bool, up_to: Expr = S.Infinity) -> Statement:
    t = _level(family, alpha, up_to)
    return Statement(_law(family, t, ties) / t**alpha, t, build.interval(S.Zero, up_to, low_open=True))


def _ratio_steps(family: Family, alpha: Expr, ties: bool, up_to: Expr | None = None) -> Iterator[Block]:
    yield from (*_law_steps(family, ties), condition(ties, up_to))
    text = "For the exponent $α = {alpha}$, the least such $C$ is the supremum of ${left}/t^α$ over those $t$."
    yield step(text, alpha=alpha, left=probability(LEVEL_LETTER, ties))


def _conjugate(family: Family, p: Expr) -> Statement:
    """The integral of the quantile function is the convex conjugate of that of the distribution function."""
    t = _level(family, p)
    v = _level(family, p, t)
    function = (p * t - Integral(_law(family, v, True), (v, 0, t))) / family.margin_scale
    return Statement(function, t, build.interval(S.Zero, S.Infinity, low_open=True))


def _conjugate_steps(family: Family, p: Expr) -> Iterator[Block]:
    yield from _law_steps(family, True)
    yield step(
        "A rule pays least by disagreeing with the Bayes rule where $M$ is smallest. With the quantile function $Q$ of "
        f"$M$, a disagreement of probability $p = {{p}}$ then costs{'' if family.margin_scale is S.One else ' twice'}",
        "∫_0^p Q(v) dv = sup_(t > 0) (p·t − ∫_0^t P(M ≤ v) dv).",
        p=p,
    )


def _error(family: Family, estimate: Expr) -> Statement:
    features = family.problem.features
    if len(features) != 1 or family.problem.table_values is not None:
        raise Unsupported("cannot find the largest error of the estimate with these parameters; give them values")
    error = Abs(estimate - family.problem.posterior(1), evaluate=False)
    return Statement(error, features[0], family.ask(plug_in.support).result)


def _error_steps(family: Family, estimate: Expr) -> Iterator[Block]:
    yield from family.ask(plug_in.check_estimate, estimate=estimate).steps()
    yield step("The largest error ${e}$ is the essential supremum of $|η̂ − η|$ over the support.", e=plug_in.ERROR)


_KINDS = {
    "tsybakov_constant": _Kind(tsybakov.tsybakov_constant, _ratio, _ratio_steps),
    "least_excess_risk": _Kind(quantiles.least_excess_risk, _conjugate, _conjugate_steps),
    "sup_error": _Kind(plug_in.sup_error, _error, _error_steps),
}


def ask(family: Family, posing: Posing, question: Question[..., Expr], **arguments: Any) -> Worked[Expr]:
    """As `Family.ask`, for a question that names its kind of `supremum`."""
    key = ask, question, *arguments.items()
    return family.remembered(key, lambda: _answer(family, question, _Solver(posing, question.supremum, arguments)))


def _answer(family: Family, question: Question[..., Expr], solver: _Solver) -> Worked[Expr]:
    kind, arguments = _KINDS[solver.kind], solver.arguments
    own = symbols_of(Tuple(*(value for value in arguments.values() if isinstance(value, Basic))))
    symbols = sorted(own.union(family.parameters).difference(family.problem.features), key=default_sort_key)

    def as_an_object() -> Expr:
        return DeferredSupremum.of(kind.statement(family, **arguments), symbols, solver)

    def attempt() -> Worked[Expr]:
        return family.ask(question, **arguments)

    try:
        worked = within_budget(attempt, _BUDGET) if symbols else attempt()
    except Unsupported as refusal:
        if not (symbols or isinstance(refusal, Unsettled)):
            raise
        if not symbols:
            solver.remember_unsettled(family)
        _try_out(family, solver, symbols)
        value = as_an_object()
        if symbols:
            text = "We have no formula for it in {symbols}. For given values, it is found with interval arithmetic."
        else:
            text = "A search with interval arithmetic gives $C {digits}$."
        ending = step(text, symbols=symbols, digits=Approximately(value))
        return Worked(value, lambda: (*kind.steps(family, **arguments), ending))
    if size(worked.result) > _LONGEST_ANSWER and any(
        isinstance(n, Enclosed) for n in preorder_traversal(worked.result)
    ):
        with suppress(Unsupported):  # a long form is still an answer
            return Worked(as_an_object(), worked.steps)
    return worked


def _try_out(family: Family, solver: _Solver, symbols: Sequence[Symbol]) -> None:
    """Refuse an object that would have no digits. On the line nearly all have, and so those with symbols pass."""
    if symbols and len(family.problem.features) <= 1:
        return
    points = (
        (cell.point for cell in root_cell(symbols, family.conditions) if not cell.substitution) if symbols else [{}]
    )
    if (point := next((point for point in points if point is not None), None)) is not None:
        with ctx.workprec(_TRIAL_BITS):
            solver.enclosure({symbol: point[symbol] for symbol in symbols})


class _Solver:
    """Pickles of answers name this class."""

    def __init__(self, posing: Posing, kind: str, arguments: Mapping[str, Any]) -> None:
        self.posing, self.kind, self.arguments = posing, kind, arguments
        # SymPy asks for one value several times, at rising precisions.
        self._last: tuple[Mapping[Symbol, Expr], Family, Expr | None] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.posing, self.kind, self.arguments)

    def remember_unsettled(self, family: Family) -> None:
        """For a family without parameters, whose exact search has failed and need not run again."""
        self._last = {}, family, None

    def _given(self, values: Mapping[Symbol, Expr]) -> dict[str, Any]:
        return {name: own.xreplace(values) if isinstance(own, Basic) else own for name, own in self.arguments.items()}

    def _solved(self, values: Mapping[Symbol, Expr]) -> tuple[Family, Expr | None]:
        if self._last is None or self._last[0] != values:
            family = self.posing(values)
            try:
                self._last = values, family, family.ask(_KINDS[self.kind].question, **self._given(values)).result
            except Unsettled:
                self._last = values, family, None
        return self._last[1:]

    def exact(self, values: Mapping[Symbol, Expr]) -> Expr | None:
        return handed_over(self._solved(values)[1])

    def enclosure(self, values: Mapping[Symbol, Expr]) -> arb:
        try:
            family, found = self._solved(values)
        except InvalidInput:  # outside the model's conditions there is no value
            return UNKNOWN
        if found is not None:
            return enclose(found)
        least = enclose(family.ask(tsybakov.nearly_least_constant, bits=ctx.prec, **self._given(values)).result)
        return least.union(least * (1 + arb(2) ** -ctx.prec))
