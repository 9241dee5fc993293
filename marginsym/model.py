"""The model, and the questions that can be asked of it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any

from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from marginsym.answering import explainable, handed_over
from marginsym.decision.contact import Contact
from marginsym.errors import InvalidInput, brief
from marginsym.exact.balls.supremum import Supremum
from marginsym.exact.calculus import symbols_of
from marginsym.exact.decimals import Decimals
from marginsym.laws.rebuilding import in_labels
from marginsym.limits import guarded
from marginsym.narration.labels import with_labels
from marginsym.posing import problems
from marginsym.posing.arguments import family_of_rules, read_argument, renamed
from marginsym.posing.recipe import Options, Recipe
from marginsym.posing.substitution import substituted
from marginsym.posing.text import Texts
from marginsym.problems.labelled import TableProblem
from marginsym.questions import (
    deferred,
    error_rates,
    example,
    formulas,
    margins,
    neighbours,
    plug_in,
    points,
    probabilities,
    quantiles,
    rates,
    risks,
    surrogates,
    tsybakov,
    worst_case,
)
from marginsym.questions.best_rule import BestRule, best_rule
from marginsym.questions.families.family import Family
from marginsym.questions.question import Question
from marginsym.questions.roc import area, optimal
from marginsym.steps import Letter, Maths, Typeset, Worked, joined, maths

_T, _U = Symbol("t"), Symbol("u")
_POSED_BY: dict[str, Callable[..., problems.ProblemAndInputs]] = {
    "": problems.by_eta,
    "from_posteriors": problems.by_posteriors,
    "from_classes": problems.by_classes,
    "from_table": problems.by_table,
}


class Model(Typeset):
    r"""A classification problem: eta(x) = P(Y=1 | X=x), and the law of each feature. Each may be given as text.

    | keyword | meaning |
    | --- | --- |
    | `false_positive_cost`, `false_negative_cost` | what each error costs, 1 by default |
    | `loss` | in their place, {action: {label: cost, ...}, ...} |
    | `reject_cost` | adds the action "reject", at this cost in every class |
    | `half_margin` | M is half the usual margin, so \|eta - 1/2\| |
    | `assume` | a condition on the parameters |
    | `time_limit` | the seconds for one question, or None |

    >>> m = Model(1/2 + x**2/8, Uniform(x, -1, 1))
    >>> m.margin_cdf(t)
    Piecewise((0, t < 0), (2*sqrt(t), t < 1/4), (1, True))
    >>> Model("1/2 + x^2/8", "x ~ U(-1, 1)").bayes_risk()
    11/24
    """

    __slots__ = ("_family", "_features", "_recipe", "_time_limit", "as_typed")

    def __init__(self, eta: object, *laws: object, **keywords: Any) -> None:
        self._pose("", (eta, *laws), keywords)

    @classmethod
    def from_classes(cls, class0: object, class1: object = None, prior: object = None, **keywords: Any) -> Model:
        """From the law of X in each class: two laws and P(Y=1), or {label: law, ...} and {label: prior, ...}.

        The priors are equal by default. It takes the keywords of `Model`.

        >>> Model.from_classes(Uniform("x", 0, 2), Uniform("x", 1, 6)).bayes_risk()
        1/10
        >>> Model.from_classes({"a": "x ~ U(0, 1)", "b": "x ~ U(0, 2)", "c": "x ~ U(0, 4)"}).bayes_region("b")
        Interval.Lopen(1, 2)
        """
        return cls.__new__(cls)._pose("from_classes", (class0, class1, prior), keywords)

    @classmethod
    def from_posteriors(cls, posteriors: Mapping[Any, object], *laws: object, **keywords: Any) -> Model:
        """From {label: P(Y = label | X = x), ...} and the law of each feature. It takes the keywords of `Model`.

        >>> Model.from_posteriors({"a": (1 - x)**2, "b": 2*x*(1 - x), "c": x**2}, Uniform(x, 0, 1)).bayes_risk()
        10/27
        """
        return cls.__new__(cls)._pose("from_posteriors", (posteriors, *laws), keywords)

    @classmethod
    def from_table(cls, table: Mapping[Any, object], **keywords: Any) -> Model:
        """On finitely many values, from {value: (probability, eta)} or {value: (probability, {label: posterior})}.

        Values may be any hashable objects, and the sets of the model are frozensets of them. It takes the keywords of
        `Model`.

        >>> m = Model.from_table({"a": (0.2, 0.9), "b": (0.5, 0.5), "c": (0.3, 0.2)})
        >>> m.threshold_set(), m.bayes_risk(), m.excess_risk({"c"})
        (frozenset({'b'}), 33/100, 17/50)
        """
        return cls.__new__(cls)._pose("from_table", (table,), keywords)._validated()

    def _pose(self, constructor: str, arguments: tuple[Any, ...], keywords: Mapping[str, Any]) -> Model:
        given = Options.of(keywords)

        def pose() -> None:
            texts = Texts()
            assumed = texts.assumptions(given.assume)
            problem, exact = _POSED_BY[constructor](texts, *arguments)
            options = given.read(texts, assumed)
            losses = options.losses(problem.labels)
            if isinstance(problem, TableProblem):
                problem = replace(problem, taken=frozenset(map(str, losses.symbols | symbols_of(options.assume))))
            self._family = Family(problem, losses, options.assume, S.Half if options.half_margin else S.One)
            self._recipe, self._time_limit = Recipe(constructor, exact, options), options.time_limit
            spelt = {symbol.name: symbol for symbol in symbols_of(exact[0])} if isinstance(exact[0], Basic) else {}
            self._features = tuple(spelt.get(feature.name, feature) for feature in problem.features)

        guarded(pose)
        # A derivation looks here for decimals, so as to write its own numbers in the same way.
        self.as_typed: object = arguments, [value for name, value in keywords.items() if name != "time_limit"]
        return self

    def _validated(self) -> Model:
        guarded(lambda: self._family.conditions, self._time_limit)
        return self

    def _call(self, recipe: Recipe) -> Callable[[], Model]:
        constructor = getattr(type(self), recipe.constructor) if recipe.constructor else type(self)
        return functools.partial(constructor, *recipe.arguments, **vars(recipe.options))

    def __reduce__(self) -> tuple[Callable[[], Model], tuple[()], list[str] | None]:
        """A pickle holds a call of the public interface, and so does not depend on what lies behind that."""
        return self._call(self._recipe), (), Decimals.typed_in(self).numerals() or None

    def __setstate__(self, numerals: list[str]) -> None:
        self.as_typed = numerals

    def subs(self, symbol: object, value: object = None, /) -> Model:
        """The model with a value for one parameter, or with a dict of them. They must meet its `conditions`.

        >>> a = symbols("a")
        >>> Model(1/2 + a*x**2, Uniform(x, -1, 1)).subs(a, 1/8).bayes_risk()
        11/24
        """
        if value is None and not isinstance(symbol, Mapping | list | tuple):
            raise TypeError("subs() takes a parameter and its value, or a dict of them")
        values = dict(symbol) if value is None else {symbol: value}  # type: ignore[call-overload]
        model = guarded(lambda: self._call(substituted(self._recipe, self._family, values))())
        model.as_typed = self.as_typed, values
        return model._validated()

    @property
    def time_limit(self) -> float | None:
        return self._time_limit

    @property
    def features(self) -> tuple[Symbol, ...]:
        """The symbols of the features."""
        return self._features

    @property
    def labels(self) -> tuple[Hashable, ...]:
        return self._family.losses.labels

    @property
    def actions(self) -> tuple[Hashable, ...]:
        return self._family.losses.actions

    @property
    def eta(self) -> Any:
        """P(Y=1 | X=x), for two labels."""
        return self._formula(
            lambda: self._family.problem.posterior(
                read_argument(self._family, "label", or_the_second(self, None, "label"))
            )
        )

    @property
    def margin(self) -> Any:
        """The margin |2 eta - 1| or, in general, what the best action saves over the second best."""
        return self._formula(lambda: formulas.margin(self._family))

    def _formula(self, work: Callable[[], Any]) -> Any:
        """In the features as the caller spelt them."""
        found = guarded(work, self._time_limit)
        spelt = self._family.symbols | {feature.name: feature for feature in self._features}
        return self._in_labels(renamed(found, spelt)) if isinstance(found, Basic) else found

    @property
    def conditions(self) -> Boolean:
        """The values of the parameters for which the model is valid."""
        return guarded(lambda: handed_over(self._family.conditions), self._time_limit)

    def __repr__(self) -> str:
        if len(self.labels) > 2:
            return f"<Model with the labels {brief(', '.join(map(repr, self.labels)))}>"
        return f"<Model with eta = {brief(self.eta)}>"

    def _as_maths(self) -> Maths:
        point = list(self._features) or Letter("x")
        if len(self.labels) == 2:
            return maths("η({point}) = {eta}", point=point, eta=self.eta)
        rows = (maths("η_({k})({point}) = {eta}", k=k, point=point, eta=self.posterior(k)) for k in self.labels)
        return joined(",  ", rows)

    def _ask(self, question: Question[..., Any], /, **arguments: object) -> Worked[Any]:
        """An argument that is None is left out."""
        read = {
            name: read_argument(self._family, name, value)
            for name, value in arguments.items()
            if value is not None or name not in question.optional
        }
        return self._answer(question, **read)

    def _answer(self, question: Question[..., Any], /, **read: object) -> Worked[Any]:
        if question.supremum:
            return deferred.ask(self._family, functools.partial(family_at, self), question, **read)
        worked = self._family.ask(question, **read)
        if not (categories := self._family.problem.categories):
            return worked
        return Worked(self._in_labels(worked.result), lambda: with_labels([*worked.steps()], categories))

    def _is_free(self, given: object, name: str) -> bool:
        """Whether an argument is a symbol of its own, so that the answer is one formula for all its values."""
        read = read_argument(self._family, name, given)
        return bool(read.is_Symbol and read.name not in self._family.symbols)

    def _in_labels(self, answer: Any) -> Any:
        if isinstance(answer, dict):
            return {key: self._in_labels(value) for key, value in answer.items()}
        is_coded = isinstance(answer, Basic) and self._family.problem.categories
        return in_labels(answer, self._family.problem.categories) if is_coded else answer

    def _worked_example(self, rule: object = None) -> Worked[dict[str, object]]:
        """What `explain` makes of the model itself. Each part, with its steps, has the whole time limit."""

        def ask(question: Question[..., Any], **given: object) -> Worked[Any]:
            work = functools.partial(self._family.ask, question, **given)
            return guarded(lambda: example.with_its_steps(work), self._time_limit)

        return example.worked_example(
            ask, self._family, None if rule is None else read_argument(self._family, "rule", rule)
        )

    @explainable
    def probability(self, event: object, given: object = None) -> Worked[Expr]:
        """The probability of a condition on the features, under their law or that of the class `given`.

        >>> Model(x, Uniform(x, 0, 1)).probability(x > 1/2, given=1)
        3/4
        """
        return self._ask(probabilities.probability, event=event, given=given)

    @explainable
    def expectation(self, f: object, given: object = None) -> Worked[Expr]:
        """The mean of a formula in the features, which may be infinite, under their law or that of the class `given`.

        >>> Model(x, Uniform(x, 0, 1)).expectation(x**2), Model(x, Uniform(x, 0, 1)).expectation(1/x)
        (1/3, oo)
        """
        return self._ask(probabilities.expectation, f=f, given=given)

    @explainable
    def posterior(self, label: object = None, at: object = None) -> Worked[Any]:
        """P(Y = label | X = x), at a point or as a formula. With two labels, the second by default.

        >>> Model.from_classes(Uniform(x, 0, 2), Uniform(x, 1, 6)).posterior(at=1.5)
        2/7
        """
        label = or_the_second(self, label, "label")
        if at is not None:
            return self._ask(points.posterior, label=label, at=at)
        place = read_argument(self._family, "label", label)
        return formulas.told_posterior(
            self._family, place, self._formula(lambda: self._family.problem.posterior(place))
        )

    @explainable
    def conditional_risk(self, action: object, at: object = None) -> Worked[Any]:
        """The mean cost of an action, at a point or as a formula.

        >>> Model(x, Uniform(x, 0, 1), false_negative_cost=4).conditional_risk(0)
        4*x
        """
        if at is not None:
            return self._ask(points.conditional_risk, action=action, at=at)
        place = read_argument(self._family, "action", action)
        return formulas.told_risk(
            self._family, place, self._formula(lambda: formulas.conditional_risk(self._family, place))
        )

    @explainable
    def bayes_decision(self, at: object) -> Worked[Any]:
        """The best action at a point.

        >>> [Model(x, Uniform(x, 0, 1), reject_cost=0.25).bayes_decision(point) for point in (0.1, 0.4, 0.75)]
        [0, 'reject', 1]
        """
        worked = self._ask(points.bayes_decision, at=at)
        return Worked(points.named_action(worked.result, self.actions), worked.steps)

    @explainable
    def confusion(self, rule: object = None) -> Worked[dict[Any, dict[Any, Expr]]]:
        """P(action | Y = label), by label and then by action, for a rule or else the Bayes rule.

        >>> Model(x, Uniform(x, 0, 1)).confusion()
        {0: {0: 3/4, 1: 1/4}, 1: {0: 1/4, 1: 3/4}}
        """
        return self._ask(error_rates.confusion, rule=rule)

    @explainable
    def false_positive_rate(self, rule: object = None) -> Worked[Expr]:
        """The probability that a rule, or the Bayes rule, predicts the second of two labels in the first class.

        >>> Model(x, Uniform(x, 0, 1)).false_positive_rate(x >= 0.7)
        9/100
        """
        return self._ask(error_rates.false_positive_rate, rule=rule)

    @explainable
    def false_negative_rate(self, rule: object = None) -> Worked[Expr]:
        """The probability that a rule, or the Bayes rule, predicts the first of two labels in the second class.

        >>> Model(x, Uniform(x, 0, 1)).false_negative_rate(x >= 0.7)
        49/100
        """
        return self._ask(error_rates.false_negative_rate, rule=rule)

    @explainable
    def roc(self, u: object = _U) -> Worked[Expr]:
        """The greatest true-positive rate of a rule, which may randomise, with a false-positive rate of at most u.

        A formula in a symbol holds for 0 <= u <= 1.

        >>> Model(x, Uniform(x, 0, 1)).roc()
        2*sqrt(u) - u
        """
        return self._ask(area.roc_formula if self._is_free(u, "u") else area.roc, u=u)

    @explainable
    def auc(self) -> Worked[Expr]:
        """The area under the ROC curve.

        >>> Model(x, Uniform(x, 0, 1)).auc()
        5/6
        """
        return self._ask(area.auc)

    @explainable
    def neyman_pearson(self, level: object) -> Worked[optimal.NeymanPearsonTest]:
        """The most powerful test whose false-positive rate is at most `level`.

        >>> Model(x, Uniform(x, 0, 1)).neyman_pearson(0.04)
        NeymanPearsonTest(cut=4, region=Interval.Lopen(4/5, 1), randomisation=0, power=9/25)
        """
        return self._ask(optimal.neyman_pearson, level=level)

    @explainable
    def minimax(self) -> Worked[optimal.MinimaxRule]:
        """The rule whose greatest risk over all priors is least, and the least favourable prior.

        >>> Model.from_classes(Uniform(x, 0, 2), Uniform(x, 1, 5)).minimax()
        MinimaxRule(prior=2/3, risk=1/6, region=Interval(1, 5), randomisation=1/3)
        """
        return self._ask(optimal.minimax)

    @explainable
    def best_rule(self, rule: object, over: object = (), *others: object) -> Worked[BestRule]:
        """The least risk of a rule as the symbols `over`, and any `others`, in it range over their allowed values.

        >>> Model(x**2, Uniform(x, -1, 1)).best_rule("x >= theta", "theta")
        BestRule(risk=1/2 - sqrt(2)/6, at={theta: sqrt(2)/2})
        """
        family, arguments = family_of_rules(self._family, rule, (over, *others))
        return family.ask(best_rule, **arguments)

    @explainable
    def chernoff_bound(self, s: object = None) -> Worked[Expr]:
        """E[eta**s (1 - eta)**(1 - s)], which bounds the least error probability. By default, its infimum over s.

        A formula in a symbol holds for 0 < s < 1.

        >>> Model.from_classes("x ~ N(0, 1)", "x ~ N(2, 1)").chernoff_bound(symbols("s"))
        exp(-2*s*(1 - s))/2
        """
        # It loads the code for several features, which other questions need not wait for.
        from marginsym.questions import chernoff

        is_free = s is not None and self._is_free(s, "s")
        return self._ask(chernoff.chernoff_formula if is_free else chernoff.chernoff_bound, s=s)

    @explainable
    def bhattacharyya_bound(self) -> Worked[Expr]:
        """The Chernoff bound at s = 1/2.

        >>> Model(x, Uniform(x, 0, 1)).bhattacharyya_bound()
        pi/8
        """
        from marginsym.questions import chernoff

        return self._ask(chernoff.bhattacharyya_bound)

    @explainable
    def threshold_set(self) -> Worked[Any]:
        """The points of the support at which eta = 1/2.

        >>> Model(x**2, Uniform(x, -1, 1)).threshold_set()
        {-sqrt(2)/2, sqrt(2)/2}
        """
        return self._ask(margins.threshold_set)

    @explainable
    def contacts(self) -> Worked[list[Contact]]:
        """Each isolated point of the threshold set, from left to right, with its order and kind.

        >>> Model(1/2 + x**2/8, Uniform(x, -1, 1)).contacts()
        [<Contact at 0: tangency of order 2>]
        """
        worked = self._ask(margins.contacts)
        return Worked(list(worked.result), worked.steps)

    @explainable
    def tie_mass(self) -> Worked[Expr]:
        """P(M = 0).

        >>> Model(Max(1/2, x), Uniform(x, 0, 1)).tie_mass()
        1/2
        """
        return self._ask(margins.tie_mass)

    @explainable
    def margin_gap(self) -> Worked[Expr]:
        """The essential infimum of the positive margins, or `oo` if there are none.

        >>> Model(x, Uniform(x, 0.6, 1)).margin_gap()
        1/5
        """
        return self._ask(margins.margin_gap)

    @explainable
    def margin_cdf(self, t: object = _T, ties: bool = True) -> Worked[Expr]:
        """P(M <= t), or P(0 < M <= t) without `ties`, for a number or for every real t.

        >>> Model(1/2 + x**2/8, Uniform(x, -1, 1)).margin_cdf(0.01)
        1/5
        """
        return self._ask(margins.margin_cdf, t=t, ties=ties)

    @explainable
    def margin_asymptotic(self, t: object = _T, ties: bool = True, terms: int = 1) -> Worked[Expr]:
        """The first nonzero terms of `margin_cdf` as t falls to 0.

        >>> Model(1/2 + x - sin(x), Uniform(x, -1, 1)).margin_asymptotic(t, terms=2)
        3**(1/3)*t**(1/3) + t/20
        """
        return self._ask(margins.margin_asymptotic, t=t, ties=ties, terms=terms)

    @explainable
    def margin_exponent(self, ties: bool = True) -> Worked[Expr]:
        """The supremum of the alpha for which Tsybakov's condition holds: 0 if none does, and `oo` if all do.

        >>> Model(1/2 + x**3/4, Uniform(x, -1, 1)).margin_exponent()
        1/3
        """
        return self._ask(margins.margin_exponent, ties=ties)

    @explainable
    def tsybakov_constant(self, alpha: object, ties: bool = True, *, up_to: object = None) -> Worked[Expr]:
        """The least C with P(M <= t) <= C t**alpha for all t > 0, or for 0 < t <= `up_to`. It may be `oo`.

        >>> m = Model(1/2 + x**2/8, Uniform(x, -1, 1))
        >>> m.tsybakov_constant(1/4), m.tsybakov_constant(1/4, up_to=1/16)
        (sqrt(2), 1)
        """
        return self._ask(tsybakov.tsybakov_constant, alpha=alpha, ties=ties, up_to=up_to)

    @explainable
    def worst_excess_risk(self, eps: object) -> Worked[Expr]:
        """E[M; M <= 2 eps]: the most that a plug-in rule can lose if its estimate is within `eps` of eta.

        >>> Model(x, Uniform(x, 0, 1)).worst_excess_risk(symbols("eps"))
        Piecewise((2*eps**2, eps < 1/2), (1/2, True))
        """
        return self._ask(worst_case.worst_excess_risk, eps=eps)

    @explainable
    def plug_in(self, estimate: object) -> Worked[plug_in.PlugIn]:
        """The rule that cuts an estimate of eta at the threshold, with its excess risk and the bounds on that.

        >>> rule = Model(x, Uniform(x, 0, 1)).plug_in(x + 1/10)
        >>> rule.region, rule.excess_risk, rule.margin_bound, rule.l1_bound
        (Interval(2/5, 1), 1/100, 1/50, 1/5)
        """
        read = read_argument(self._family, "estimate", estimate)
        self._family.ask(plug_in.check_estimate, estimate=read)
        found = plug_in.PlugIn(functools.partial(self._of_a_plug_in_rule, read))
        return Worked(found, lambda: plug_in.steps(functools.partial(self._of_an_estimate, read)))

    def _of_a_plug_in_rule(self, estimate: Expr, field: str) -> Any:
        ask = functools.partial(self._of_an_estimate, estimate, plug_in.FIELDS[field])
        return guarded(lambda: handed_over(ask().result), self._time_limit)

    def _of_an_estimate(self, estimate: Expr, question: Question[..., Any]) -> Worked[Any]:
        if question is plug_in.margin_bound:
            error = self._answer(plug_in.sup_error, estimate=estimate)
            if error.result.has(Supremum):
                return plug_in.at_an_error(self._answer(worst_case.worst_excess_risk, eps=worst_case.ERROR), error)
        return self._answer(question, estimate=estimate)

    @explainable
    def rates(self, smoothness: object = None) -> Worked[rates.Rates]:
        """The exponents r of the rates n**-r that the margin exponent gives. The plug-in rate needs a `smoothness`.

        >>> Model(1/2 + x**2/8, Uniform(x, -1, 1)).rates(smoothness=2)
        Rates(alpha=1/2, kappa=3, erm=3/5, plug_in=3/5)
        """
        return self._ask(rates.rates, smoothness=smoothness)

    @explainable
    def bayes_region(self, action: object = None) -> Worked[Any]:
        """The points of the support at which the Bayes rule takes an action: by default 1, where eta >= 1/2.

        >>> Model(x, Uniform(x, 0, 1)).bayes_region()
        Interval(1/2, 1)
        """
        return self._ask(risks.bayes_region, action=or_the_second(self, action, "action"))

    @explainable
    def bayes_rule(self) -> Worked[dict[Any, Any]]:
        """The Bayes region of each action.

        >>> Model(x, Uniform(x, 0, 1), reject_cost=0.25).bayes_rule()
        {0: Interval(0, 1/4), 1: Interval(3/4, 1), 'reject': Interval.open(1/4, 3/4)}
        """
        return self._ask(risks.bayes_rule)

    @explainable
    def decision_boundary(self) -> Worked[Any]:
        """The points with a different Bayes decision on each side. A jump counts, and a tangency does not.

        >>> Model(1/2 + x**2*(x - 1/2)/4, Uniform(x, -1, 1)).decision_boundary()
        {1/2}
        """
        return self._ask(risks.decision_boundary)

    @explainable
    def bayes_risk(self) -> Worked[Expr]:
        """The least risk of any rule.

        >>> Model(x, Uniform(x, 0, 1)).bayes_risk()
        1/4
        """
        return self._ask(risks.bayes_risk)

    @explainable
    def risk(self, rule: object) -> Worked[Expr]:
        """The risk of a rule: a condition or set where it predicts 1, or a formula with values 0 and 1, or -1 and 1.

        With more actions it is a dict from actions to conditions, of which the first that holds decides.

        >>> Model(x, Uniform(x, 0, 1)).risk(x >= 0.7)
        29/100
        """
        return self._ask(risks.risk, rule=rule)

    @explainable
    def excess_risk(self, rule: object) -> Worked[Expr]:
        """The risk of a rule less the Bayes risk. The rule is given as for `risk`.

        >>> Model(x, Uniform(x, 0, 1)).excess_risk(x >= 0.7)
        1/25
        """
        return self._ask(risks.excess_risk, rule=rule)

    @explainable
    def disagreement(self, rule: object) -> Worked[Expr]:
        """The probability that a rule, given as for `risk`, differs from the Bayes rule.

        >>> Model(x, Uniform(x, 0, 1)).disagreement(x >= 0.7)
        1/5
        """
        return self._ask(risks.disagreement, rule=rule)

    def plot(self, rule: object = None) -> Any:
        """A matplotlib figure of the posteriors, the law of X and the Bayes rule. It needs the extra `plot`.

        With two actions it shows P(M <= t) too. With a rule, it shades where that errs.

        >>> [axes.get_xlabel() for axes in Model(x, Uniform(x, 0, 1)).plot().axes]
        ['', '$x$', '$t$']
        """
        from marginsym.plots.model import model_picture

        read = None if rule is None else guarded(lambda: read_argument(self._family, "rule", rule))
        return model_picture(self._family, self._time_limit, read)

    def plot_roc(self) -> Any:
        """A matplotlib figure of the ROC curve, with its area and the Bayes rule's point. It needs the extra `plot`.

        >>> Model(x, Uniform(x, 0, 1)).plot_roc().axes[0].get_xlabel()
        'false-positive rate'
        """
        from marginsym.plots.roc import roc_picture

        return roc_picture(self._family, self._time_limit)

    @explainable
    def least_excess_risk(self, p: object) -> Worked[Expr]:
        """The least excess risk of a rule, which may randomise, that disagrees with the Bayes rule with probability p.

        A formula in a symbol holds for 0 <= p <= 1.

        >>> Model(x, Uniform(x, 0, 1)).least_excess_risk(symbols("p"))
        p**2/2
        """
        is_free = self._is_free(p, "p")
        return self._ask(quantiles.least_excess_risk_formula if is_free else quantiles.least_excess_risk, p=p)

    @explainable
    def knn_risk(self, k: object = 1) -> Worked[Expr]:
        """The risk of the majority vote of k nearest neighbours, k odd, in the limit of a large sample.

        >>> Model(x, Uniform(x, 0, 1)).knn_risk(3)
        3/10
        """
        return self._ask(neighbours.knn_risk, k=k)

    @explainable
    def surrogate_risk(self, loss: object, score: object = None) -> Worked[Expr]:
        """The phi-risk of a score or, for a convex loss, the least of any score.

        A loss is "hinge", "exponential", "logistic", "squared" or a formula. Beside parameters, its variable is z.

        >>> m = Model(x, Uniform(x, 0, 1))
        >>> m.surrogate_risk("exponential"), m.surrogate_risk("hinge", score=2*x - 1)
        (pi/4, 2/3)
        """
        if score is not None:
            return self._ask(surrogates.risk_of_a_score, loss=loss, score=score)
        return self._ask(surrogates.surrogate_risk, loss=loss)


def or_the_second(model: Model, given: object, noun: str) -> object:
    """With two labels, a label or an action may be left out."""
    names = model.labels if noun == "label" else model.actions
    if given is not None:
        return given
    if len(model.labels) != 2 or (len(names) != 2 and model.labels[1] not in names):
        raise InvalidInput(f"say which {noun} is meant, of {brief(', '.join(map(repr, names)))}")
    return model.labels[1] if model.labels[1] in names else names[1]


def family_of(model: Model) -> Family:
    """What lies behind a model, for the checker."""
    return model._family


def family_at(model: Model, values: Mapping[Symbol, Expr]) -> Family:
    """The model's family, with `values` put in for its own symbols. Pickles of answers name this function."""
    own = {symbol: value for symbol, value in values.items() if symbol.name in model._family.symbols}
    return (model.subs(own) if own else model)._family


def with_family(model: Model, family: Family) -> Model:
    """The questions of a model, asked of another family in the same features."""
    other = Model.__new__(Model)
    other._family, other._features, other._time_limit = family, model._features, model._time_limit
    other._recipe, other.as_typed = model._recipe, model.as_typed
    return other
