"""An answer that is a supremum is one exact object where no formula for it is found within a counted budget.

The object holds the model. Once its parameters have values, it asks the same question of the model with those values.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from flint import arb, ctx
from sympy import Abs, Basic, Expr, Mul, S, Symbol, Tuple, default_sort_key

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.balls.enclose import UNKNOWN, enclose
from marginsym.exact.balls.supremum import DeferredSupremum, Statement
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.integrals import DefiniteIntegral
from marginsym.limits import within_budget
from marginsym.narration.wording import probability
from marginsym.probability.attempts import open_integrals
from marginsym.questions import plug_in, quantiles, tsybakov
from marginsym.questions.families.family import Family
from marginsym.questions.margins import condition, margin_cdf
from marginsym.questions.question import Question
from marginsym.questions.supremum import Unsettled
from marginsym.steps import Approximately, Block, Maths, Worked, maths, step
from marginsym.steps.letters import unused

# In the units of `limits.spend`, about a second. No answer with a formula in the tests needs more than half of it.
_BUDGET = 40_000
# Before an object without symbols is handed out, so many of its bits are proved.
_TRIAL_BITS = 64

# The family of a model, with values for some of its parameters. It can be pickled.
Posing = Callable[[Mapping[Symbol, Expr]], Family]


class _Kind(NamedTuple):
    """The question for numbers, and what states it as a supremum, with the steps that say why it is one."""

    question: Question[..., Expr]
    stated: Callable[..., Worked[Statement]]
    name: Maths


def _level(family: Family, *arguments: Expr | None) -> Symbol:
    taken = {str(symbol) for given in arguments if given is not None for symbol in symbols_of(given)}
    return Symbol(unused("tsu", {*taken, *family.symbols, *map(str, family.problem.features)}))


def _ratio(family: Family, alpha: Expr, ties: bool, up_to: Expr | None = None) -> Worked[Statement]:
    t = _level(family, alpha, up_to)
    law = family.ask(margin_cdf, t=t, ties=ties)
    if open_integrals(law.result) and family.parameters and len(family.problem.features) > 1:
        raise Unsupported(
            "P(M <= t) is an integral with parameters, whose ratio has no proved bounds; give them values"
        )
    told = step(
        "For the exponent $α = {alpha}$, the least such $C$ is the supremum of ${left}/{t}^α$ over those ${t}$.",
        alpha=alpha,
        left=probability(t, ties),
        t=t,
    )
    domain = build.interval(S.Zero, S.Infinity if up_to is None else up_to, low_open=True)
    found = Statement(Mul(t**-alpha, law.result, evaluate=False), t, domain)
    return Worked(found, lambda: (*law.steps(), condition(ties, up_to), told))


def _conjugate(family: Family, p: Expr) -> Worked[Statement]:
    """The integral of the quantile function is the convex conjugate of that of the distribution function."""
    t = _level(family, p)
    law, scale = family.ask(margin_cdf, t=t, ties=True), family.margin_scale
    function = (p * t - DefiniteIntegral(law.result, (t, S.Zero, t))) / scale
    told = step(
        "Let $Q$ be the quantile function of $M$. A rule pays least by disagreeing with the Bayes rule where $M$ is "
        "smallest. For a disagreement of probability $p$, that costs"
        f"{'' if scale is S.One else ' twice'}",
        "∫_0^p Q(v) dv = sup_({t} > 0) (p·{t} − ∫_0^{t} P(M ≤ v) dv).",
        t=t,
    )
    return Worked(Statement(function, t, build.interval(S.Zero, S.Infinity, True)), lambda: (*law.steps(), told))


def _error(family: Family, estimate: Expr) -> Worked[Statement]:
    features, support = family.problem.features, family.ask(plug_in.support, estimate=estimate)
    if len(features) != 1 or family.problem.table_values is not None:
        raise Unsupported("cannot find the largest error with parameters and several features; give them values")
    error = Abs(estimate - family.problem.posterior(1), evaluate=False)
    told = step("The largest error ${e}$ is the supremum of $|η̂ − η|$ over the support.", e=plug_in.ERROR)
    return Worked(Statement(error, features[0], support.result), lambda: (*support.steps(), told))


_KINDS = {
    "tsybakov_constant": _Kind(tsybakov.tsybakov_constant, _ratio, maths("C")),
    "least_excess_risk": _Kind(quantiles.least_excess_risk, _conjugate, maths("∫_0^p Q(v) dv")),
    "sup_error": _Kind(plug_in.sup_error, _error, maths("{e}", e=plug_in.ERROR)),
}


def ask(family: Family, posing: Posing, question: Question[..., Expr], **arguments: Any) -> Worked[Expr]:
    """As `Family.ask`, for one of the questions above, or its version for a free symbol."""
    name = question.supremum
    own = symbols_of(Tuple(*(value for value in arguments.values() if isinstance(value, Basic))))
    symbols = sorted(own.union(family.parameters).difference(family.problem.features), key=default_sort_key)
    try:
        if not symbols:
            return family.ask(question, **arguments)
        return within_budget(_BUDGET, lambda: family.ask(question, **arguments))
    except Unsupported as refusal:
        if not (symbols or isinstance(refusal, Unsettled)):
            raise
    if not symbols:
        family.ask(tsybakov.nearly_least_constant, bits=_TRIAL_BITS, **arguments)
    stated = _KINDS[name].stated(family, **arguments)
    value = DeferredSupremum.of(stated.result, symbols, _Solver(posing, name, arguments))

    def steps() -> Iterator[Block]:
        yield from stated.steps()
        if symbols:
            yield step(
                "We find no formula for it in {names}. For given values it can be found numerically.", names=symbols
            )
        else:
            text = "A search with interval arithmetic gives ${name} {digits}$."
            yield step(text, name=_KINDS[name].name, digits=Approximately(value))

    return Worked(value, steps)


@dataclass
class _Solver:
    """Pickles of answers name this class, and hold its first three fields."""

    posing: Posing
    name: str
    arguments: Mapping[str, Any]
    # SymPy asks for the same value several times, at rising precisions.
    _last: tuple[Any, ...] = field(default=(None,), repr=False)

    def __call__(self, values: Mapping[Symbol, Expr]) -> arb:
        given = {name: v.xreplace(values) if isinstance(v, Basic) else v for name, v in self.arguments.items()}
        try:
            if self._last[0] != values:
                family = self.posing(values)
                self._last = values, family, _unless_unsettled(family, _KINDS[self.name].question, given)
        except InvalidInput:  # outside the model's conditions there is no value
            return UNKNOWN
        _, family, exact = self._last
        if exact is not None:
            return enclose(exact)
        least = enclose(family.ask(tsybakov.nearly_least_constant, bits=ctx.prec, **given).result)
        return least.union(least * (1 + arb(2) ** -ctx.prec))


def _unless_unsettled(family: Family, question: Question[..., Expr], arguments: Mapping[str, Any]) -> Expr | None:
    try:
        return family.ask(question, **arguments).result
    except Unsettled:
        return None
