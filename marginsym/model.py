"""The model, and the questions that can be asked of it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

from sympy import Abs, Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from marginsym.answering import explainable, handed_over
from marginsym.decision.contact import Contact
from marginsym.errors import brief
from marginsym.exact.given import exact_expression
from marginsym.limits import DEFAULT_SECONDS, guarded
from marginsym.posing import arguments, problems
from marginsym.problems.labelled import TableProblem
from marginsym.problems.problem import ByClasses, ByEta, Problem
from marginsym.questions import example, margins, neighbours, quantiles, risks, surrogates, tsybakov
from marginsym.questions.families.family import Family
from marginsym.questions.losses import read_loss
from marginsym.questions.question import Question
from marginsym.steps import Letter, Maths, Typeset, Worked, maths

_T = Symbol("t")


class Model(Typeset):
    """A classification problem: eta(x) = P(Y=1 | X=x), and the law of each feature.

    `assume` is a condition on the parameters, and `time_limit` the seconds for one question, or None.

    >>> from sympy import symbols
    >>> from sympy.stats import Uniform
    >>> x, t = symbols("x t")
    >>> m = Model(1/2 + x**2/8, Uniform(x, -1, 1))
    >>> m.margin_cdf(t)
    Piecewise((0, t < 0), (2*sqrt(t), t < 1/4), (1, True))
    """

    __slots__ = ("_family", "_features", "_time_limit")

    def __init__(
        self,
        eta: object,
        *laws: object,
        false_positive_cost: object = 1,
        false_negative_cost: object = 1,
        assume: object = True,
        time_limit: float | None = DEFAULT_SECONDS,
    ) -> None:
        problem, features = guarded(lambda: problems.regression(eta, laws))
        self._set_up(problem, features, false_positive_cost, false_negative_cost, assume, time_limit)

    @classmethod
    def from_classes(cls, class0: object, class1: object, prior: object = S.Half, **options: Any) -> Model:
        """The model with the law of X in each class, and `prior` = P(Y=1). It takes the keywords of `Model`.

        >>> from sympy.stats import Uniform
        >>> Model.from_classes(Uniform("x", 0, 2), Uniform("x", 1, 6)).bayes_risk()
        1/10
        """
        return cls._of(guarded(lambda: problems.classes(class0, class1, prior)), options)

    @classmethod
    def from_table(cls, table: Mapping[Any, object], **options: Any) -> Model:
        """The model on finitely many values, from {value: (probability, eta)}. It takes the keywords of `Model`.

        Values may be any hashable labels, and the sets of the model are frozensets of them.

        >>> m = Model.from_table({"a": (0.2, 0.9), "b": (0.5, 0.5), "c": (0.3, 0.2)})
        >>> m.threshold_set(), m.bayes_risk(), m.excess_risk({"c"})
        (frozenset({'b'}), 33/100, 17/50)
        """
        model = cls._of(guarded(lambda: TableProblem.read(table)), options)
        guarded(lambda: model._family.conditions, model.time_limit)
        return model

    @classmethod
    def _of(cls, problem: Problem, options: Mapping[str, Any]) -> Model:
        model = cls.__new__(cls)
        model._set_up(problem, problem.features, **options)
        return model

    def _set_up(
        self,
        problem: Problem,
        features: tuple[Symbol, ...],
        false_positive_cost: object = 1,
        false_negative_cost: object = 1,
        assume: object = True,
        time_limit: float | None = DEFAULT_SECONDS,
    ) -> None:
        def family() -> Family:
            costs = arguments.costs(false_positive_cost, false_negative_cost)
            return Family(problem, costs, arguments.assumption(assume))

        self._family, self._features = guarded(family), features
        self._time_limit = arguments.seconds(time_limit)

    def __reduce__(self) -> tuple[Callable[[], Model], tuple[()]]:
        """A pickle holds a call of the public interface, and so does not depend on what lies behind that."""
        family, kind = self._family, type(self)
        problem, options = family.problem, {"assume": family.assume, "time_limit": self._time_limit}
        options |= {
            "false_positive_cost": family.costs.false_positive,
            "false_negative_cost": family.costs.false_negative,
        }
        if isinstance(problem, ByEta):
            return functools.partial(kind, self.eta, *problem.laws, **options), ()
        if isinstance(problem, ByClasses):
            return functools.partial(kind.from_classes, problem.class0, problem.class1, problem.prior, **options), ()
        assert isinstance(problem, TableProblem)
        return functools.partial(
            kind.from_table, {value: tuple(pair) for value, *pair in problem.entries}, **options
        ), ()

    @property
    def time_limit(self) -> float | None:
        return self._time_limit

    @property
    def features(self) -> tuple[Symbol, ...]:
        """The symbols of the features."""
        return self._features

    @property
    def eta(self) -> Any:
        """P(Y=1 | X=x)."""
        eta = guarded(self._family.problem.eta, self._time_limit)
        spelt = self._family.symbols | {feature.name: feature for feature in self._features}
        return arguments.renamed(eta, spelt) if isinstance(eta, Basic) else eta

    @property
    def margin(self) -> Any:
        """The margin |2 eta - 1| or, with costs, what the better prediction saves."""
        eta, signed = self.eta, self._family.costs.signed_margin
        return Abs(signed(eta)) if isinstance(eta, Basic) else {value: Abs(signed(row)) for value, row in eta.items()}

    @property
    def conditions(self) -> Boolean:
        """The values of the parameters for which the model is valid."""
        return guarded(lambda: handed_over(self._family.conditions), self._time_limit)

    def __repr__(self) -> str:
        return f"<Model with eta = {brief(self.eta)}>"

    def _as_maths(self) -> Maths:
        return maths("η({features}) = {eta}", features=list(self._features) or Letter("x"), eta=self.eta)

    def _worked_example(self, rule: object = None) -> Worked[dict[str, object]]:
        """What `explain` makes of the model itself. Each part, with its steps, has the whole time limit."""

        def ask(question: Question[..., Any], **given: object) -> Worked[Any]:
            work = functools.partial(self._family.ask, question, **given)
            return guarded(lambda: example.with_its_steps(work), self._time_limit)

        return example.worked_example(ask, self._family, None if rule is None else arguments.rule(self._family, rule))

    @explainable
    def threshold_set(self) -> Worked[Any]:
        """The points of the support at which eta = 1/2.

        >>> Model(x**2, Uniform(x, -1, 1)).threshold_set()
        {-sqrt(2)/2, sqrt(2)/2}
        """
        return self._family.ask(margins.threshold_set)

    @explainable
    def contacts(self) -> Worked[list[Contact]]:
        """Each isolated point of the threshold set, from left to right, with its order and kind.

        >>> Model(1/2 + x**2/8, Uniform(x, -1, 1)).contacts()
        [<Contact at 0: tangency of order 2>]
        """
        worked = self._family.ask(margins.contacts)
        return Worked(list(worked.result), worked.steps)

    @explainable
    def tie_mass(self) -> Worked[Expr]:
        """P(M = 0).

        >>> Model(Max(1/2, x), Uniform(x, 0, 1)).tie_mass()
        1/2
        """
        return self._family.ask(margins.tie_mass)

    @explainable
    def margin_gap(self) -> Worked[Expr]:
        """The essential infimum of the positive margins, or `oo` if there are none.

        >>> Model(x, Uniform(x, 0.6, 1)).margin_gap()
        1/5
        """
        return self._family.ask(margins.margin_gap)

    @explainable
    def margin_cdf(self, t: object = _T, ties: bool = True) -> Worked[Expr]:
        """P(M <= t), or P(0 < M <= t) without `ties`, for a number or for every real t.

        >>> Model(1/2 + x**2/8, Uniform(x, -1, 1)).margin_cdf(0.01)
        1/5
        """
        return self._family.ask(margins.margin_cdf, t=arguments.level(self._family, t), ties=arguments.flag(ties))

    @explainable
    def margin_asymptotic(self, t: object = _T, ties: bool = True, terms: int = 1) -> Worked[Expr]:
        """The first nonzero terms of `margin_cdf` as t falls to 0.

        >>> Model(1/2 + x - sin(x), Uniform(x, -1, 1)).margin_asymptotic(t, terms=2)
        3**(1/3)*t**(1/3) + t/20
        """
        count, level = arguments.term_count(terms), arguments.level(self._family, t)
        return self._family.ask(margins.margin_asymptotic, t=level, ties=arguments.flag(ties), terms=count)

    @explainable
    def margin_exponent(self, ties: bool = True) -> Worked[Expr]:
        """The supremum of the alpha for which Tsybakov's condition holds: 0 if none does, and `oo` if all do.

        >>> Model(1/2 + x**3/4, Uniform(x, -1, 1)).margin_exponent()
        1/3
        """
        return self._family.ask(margins.margin_exponent, ties=arguments.flag(ties))

    @explainable
    def tsybakov_constant(self, alpha: object, ties: bool = True) -> Worked[Expr]:
        """The least C with P(M <= t) <= C t**alpha for all t > 0, or `oo`.

        >>> Model(1/2 + x**2/8, Uniform(x, -1, 1)).tsybakov_constant(1/4)
        sqrt(2)
        """
        return self._family.ask(
            tsybakov.tsybakov_constant, ties=arguments.flag(ties), alpha=arguments.number(self._family, alpha, "alpha")
        )

    @explainable
    def bayes_region(self) -> Worked[Any]:
        """The points of the support at which the Bayes rule predicts 1: those with eta >= 1/2.

        >>> Model(x, Uniform(x, 0, 1)).bayes_region()
        Interval(1/2, 1)
        """
        return self._family.ask(risks.bayes_region)

    @explainable
    def decision_boundary(self) -> Worked[Any]:
        """The points with a different Bayes decision on each side. A jump counts, and a tangency does not.

        >>> Model(1/2 + x**2*(x - 1/2)/4, Uniform(x, -1, 1)).decision_boundary()
        {1/2}
        """
        return self._family.ask(risks.decision_boundary)

    @explainable
    def bayes_risk(self) -> Worked[Expr]:
        """The least risk of any rule.

        >>> Model(x, Uniform(x, 0, 1)).bayes_risk()
        1/4
        """
        return self._family.ask(risks.bayes_risk)

    @explainable
    def risk(self, rule: object) -> Worked[Expr]:
        """The risk of a rule: a condition or set where it predicts 1, or a formula with values 0 and 1, or -1 and 1.

        >>> Model(x, Uniform(x, 0, 1)).risk(x >= 0.7)
        29/100
        """
        return self._family.ask(risks.risk, rule=arguments.rule(self._family, rule))

    @explainable
    def excess_risk(self, rule: object) -> Worked[Expr]:
        """The risk of a rule less the Bayes risk.

        >>> Model(x, Uniform(x, 0, 1)).excess_risk(x >= 0.7)
        1/25
        """
        return self._family.ask(risks.excess_risk, rule=arguments.rule(self._family, rule))

    @explainable
    def disagreement(self, rule: object) -> Worked[Expr]:
        """The probability that a rule differs from the Bayes rule.

        >>> Model(x, Uniform(x, 0, 1)).disagreement(x >= 0.7)
        1/5
        """
        return self._family.ask(risks.disagreement, rule=arguments.rule(self._family, rule))

    def plot(self) -> Any:
        """A matplotlib figure of eta, the law of X and P(M <= t). It needs the extra `plot`.

        >>> [axes.get_xlabel() for axes in Model(x, Uniform(x, 0, 1)).plot().axes]
        ['', '$x$', '$t$']
        """
        from marginsym.plots.model import model_picture

        return model_picture(self._family, self._time_limit)

    @explainable
    def least_excess_risk(self, p: object) -> Worked[Expr]:
        """The least excess risk of a rule, which may randomise, that disagrees with the Bayes rule with probability p.

        A formula in a symbol holds for 0 <= p <= 1.

        >>> Model(x, Uniform(x, 0, 1)).least_excess_risk(symbols("p"))
        p**2/2
        """
        share = arguments.number(self._family, p, "p")
        if share.is_Symbol and share.name not in self._family.symbols:
            return self._family.ask(quantiles.least_excess_risk_formula, p=share)
        return self._family.ask(quantiles.least_excess_risk, p=share)

    @explainable
    def knn_risk(self, k: object = 1) -> Worked[Expr]:
        """The risk of the majority vote of k nearest neighbours, k odd, in the limit of a large sample.

        >>> Model(x, Uniform(x, 0, 1)).knn_risk(3)
        3/10
        """
        return self._family.ask(neighbours.knn_risk, k=neighbours.neighbour_count(exact_expression(k, "k")))

    @explainable
    def surrogate_risk(self, loss: object) -> Worked[Expr]:
        """The least phi-risk, for "hinge", "exponential", "logistic", "squared" or a convex formula in one symbol.

        >>> Model(x, Uniform(x, 0, 1)).surrogate_risk("exponential")
        pi/4
        """
        return self._family.ask(surrogates.surrogate_risk, loss=read_loss(loss))


def family_of(model: Model) -> Family:
    """What lies behind a model, for the checker."""
    return model._family


def with_family(model: Model, family: Family) -> Model:
    """The questions of a model, asked of another family in the same features."""
    other = Model.__new__(Model)
    other._family, other._features, other._time_limit = family, model._features, model._time_limit
    return other
