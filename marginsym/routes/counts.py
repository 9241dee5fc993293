"""The error rates of two classes with independent features, of which some are counts."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import count

from sympy import Add, ConditionSet, Expr, S
from sympy.logic.boolalg import Boolean

from marginsym.exact.calculus import derivative, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, floor_of, sign
from marginsym.laws.data import LineLaw
from marginsym.laws.named import named_law
from marginsym.narration.means import written_out
from marginsym.probability.distribution import Mean, Region
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.space.algebra.formulas import linear_form, variables_of
from marginsym.probability.space.algebra.matrices import dot
from marginsym.probability.space.regions.domains import edge_of, is_ordering
from marginsym.routes.base import OffRoute, Steps
from marginsym.routes.classes import Chance, Chances
from marginsym.routes.independent import Independent
from marginsym.steps import Approximately, Evaluated, Letter, Role, Table, joined, maths, step
from marginsym.steps.letters import in_random_variables, random
from marginsym.steps.phrases import chain

_TOTAL, _BOUND = Letter("n", "total count", integer=True), Letter("h", "bound on a feature")
# More rows than this make too long a table.
_MOST_ROWS = 12
# A reader cannot compare fractions with a larger one, so the table rounds them.
_LARGEST_DENOMINATOR = 10**5


def _chance(law: LineLaw, condition: Boolean) -> Mean:
    return LineDistribution([law]).expect(S.One, condition, bounded=True)


def _values(law: LineLaw) -> Iterator[Expr]:
    """Those of a count, from the least on."""
    yield from sorted((atom.point for atom in law.atoms), key=by_value)
    for run in law.lattices:
        yield from map(S, count(run.low) if run.high is S.Infinity else range(run.low, run.high + 1))


class Counts(Independent):
    @cached_property
    def _poisson_totals(self) -> list[Expr] | None:
        """The mean of the total count in each class, if all features are Poisson."""
        names = [[law.name for law in own if law.name and law.name[0] == "Poisson"] for own in self.laws]
        is_poisson = all(len(own) == len(self.model.features) for own in names)
        return [Add(*(name[1][0] for name in own)) for own in names] if is_poisson else None

    def _test_of_the_total(self) -> tuple[Expr, Expr, bool] | None:
        """If only a Poisson total matters: the bound on it, the nearest whole one, and whether large ones predict 1."""
        if self._poisson_totals is None or len(set(self.weights)) > 1 or self.weights[0] is S.Zero:
            return None
        bound, is_rising = tidy((self.level - self.offset) / self.weights[0]), sign(self.weights[0]) > 0
        return None if symbols_of(bound) else (bound, -floor_of(-bound) if is_rising else floor_of(bound), is_rising)

    def regions(self, rule: object) -> Steps:
        if rule is None:
            return super().regions(rule)
        return [step("The rule $g$ predicts $⊕$ where ${rule}$.", rule=self._condition(rule))]

    def _condition(self, rule: object) -> Boolean:
        if not isinstance(rule, Boolean) or isinstance(rule, Expr):
            raise OffRoute
        return rule

    def _is_a_half_space(self, found: Region) -> bool:
        is_one_relation = isinstance(found, ConditionSet) and is_ordering(found.condition)
        return is_one_relation and linear_form(edge_of(found.condition), self.model.features) is not None

    def solved(self) -> Steps:
        if (test := self._test_of_the_total()) is not None:
            relation = "≥" if test[2] else "≤"
            yield step(
                f"In terms of the total count ${{n}} = {{total}}$, this is ${{n}} {relation} {{bound}}$"
                + f", that is, ${{n}} {relation} {{whole}}$" * (test[0] != test[1]) + ".",
                n=_TOTAL, total=Add(*self.model.features), bound=Evaluated(test[0]), whole=test[1],
            )  # fmt: skip
        elif self._is_a_half_space(self.model.region(None, 1)):
            yield from super().solved()
        else:
            # The engine lists the points or the cases of a finite feature, or has not taken logarithms.
            line = build.relation(dot(self.weights, self.model.features), ">=", tidy(self.level - self.offset))
            line = self._plain(line)
            text = "So it predicts $⊕$ at the points of the support with"
            told = step(text, "{line}{size}.", line=line, size=Approximately(line.rhs))
            yield told.that(Role.CONCLUDES)

    def chances(self, rule: object) -> Chances:
        if self.model.losses.cut is None:
            raise OffRoute
        if rule is not None:
            condition = self._condition(rule)
            return self._by_a_given_total(condition) or self._by_one_feature(condition)
        if (test := self._test_of_the_total()) is not None:
            return self._by_the_total(*test[1:])
        if len(self.weights) > 2 or symbols_of(Add(*self.weights, self.offset, self.level)) or 0 in self.weights:
            raise OffRoute
        # The feature with the fewer values is held fixed.
        outer, inner = sorted((0, 1), key=lambda j: _number_of_values(self.laws[0][j]))
        stairs = None if self.laws[0][inner].spreads else self._stairs(outer, inner)
        return self._by_a_series(outer, inner) if stairs is None else self._by_stairs(outer, inner, stairs)

    def _of_one_law(self, law: LineLaw, condition: Boolean, shown: object, label: int) -> Chance:
        mean = _chance(law, condition)
        name = maths("P({event} | Y = {k})", event=shown, k=self.model.label_names[label])
        return Chance([name, written_out(mean)], mean.value, mean.value)

    def _by_one_feature(self, rule: Boolean) -> Chances:
        features = self.model.features
        if len(used := variables_of([rule], features)) != 1:
            raise OffRoute

        def of(action: int, label: int) -> Chance:
            event, law = rule if action else ~rule, self.laws[label][features.index(used[0])]
            return self._of_one_law(law, event, in_random_variables(event, features), label)

        return Chances((), "The law of that one feature gives", of)

    def _by_a_given_total(self, rule: Boolean) -> Chances | None:
        """For a rule that compares the total of Poisson counts with a number."""
        if self._poisson_totals is None or not is_ordering(rule):
            return None
        edge, total = edge_of(rule), Add(*self.model.features)
        slope = derivative(edge, self.model.features[0])
        if not (slope.is_Rational and slope != 0 and (bound := tidy(total - edge / slope)).is_Rational):
            return None
        way = sign(slope)
        whole = floor_of(way * bound) + 1 if rule.rel_op in ("<", ">") else -floor_of(-way * bound)
        chances = self._by_the_total(way * whole, way > 0)
        return chances._replace(steps=(step("Write ${n} = {total}$.", n=_TOTAL, total=total), *chances.steps))

    def _by_the_total(self, whole: Expr, is_rising: bool) -> Chances:
        totals = self._poisson_totals or []
        sides = [("<=", whole - 1), (">=", whole)] if is_rising else [(">=", whole + 1), ("<=", whole)]

        def of(action: int, label: int) -> Chance:
            events = (build.relation(own, *sides[action]) for own in (_TOTAL, random(_TOTAL)))
            return self._of_one_law(named_law(_TOTAL, "Poisson", (totals[label],)), next(events), next(events), label)

        told = step(
            "A sum of independent Poisson counts is Poisson, so ${N}$ has the mean ${zero}$ in class $⊖$, and ${one}$ "
            "in class $⊕$.",
            N=random(_TOTAL), zero=totals[0], one=totals[1],
        )  # fmt: skip
        return Chances([told], "Adding up its masses gives", of)

    def _bound(self, outer: int, inner: int, value: Expr) -> Expr:
        """Where the decision changes along the inner feature, for a value of the outer one."""
        return tidy((self.level - self.offset - self.weights[outer] * value) / self.weights[inner])

    def _stairs(self, outer: int, inner: int) -> dict[Expr, Expr] | None:
        """For each outer value that has any, the greatest inner one below the bound. None if they are too many."""
        tops, least = {}, next(_values(self.laws[0][inner]))
        is_falling = sign(self.weights[outer]) == sign(self.weights[inner])
        for row, value in enumerate(_values(self.laws[0][outer])):
            bound = self._bound(outer, inner, value)
            # A tie goes to the action 1.
            top = floor_of(bound) if sign(self.weights[inner]) < 0 else -floor_of(-bound) - 1
            if top >= least:
                tops[value] = top
            elif is_falling:
                break
            if row == _MOST_ROWS:
                return None
        return tops

    def _by_stairs(self, outer: int, inner: int, tops: dict[Expr, Expr]) -> Chances:
        if not tops:
            raise OffRoute
        x, y = (self.model.features[j] for j in (outer, inner))
        small = int(sign(self.weights[inner]) < 0)

        def factors(value: Expr, label: int) -> list[Expr]:
            events = (outer, build.relation(x, "==", value)), (inner, build.relation(y, "<=", tops[value]))
            return [_chance(self.laws[label][j], event).value for j, event in events]

        found = [[factors(value, label) for value in tops] for label in (0, 1)]

        def of(action: int, label: int) -> Chance:
            total = tidy(Add(*(a * b for a, b in found[label])))
            value = total if action == small else tidy(1 - total)
            is_long = value.is_Rational and value.q > _LARGEST_DENOMINATOR
            column = maths("S_({k})" if action == small else "1 − S_({k})", k=self.model.label_names[label])
            return Chance([column], value, value, is_named=is_long)

        told = step(
            "It therefore predicts ${a}$ where ${y} ≤ m$, with the following $m$ for each ${x}$. The last two "
            "columns give the probability of those points, $P({x} | Y = k)·P({y} ≤ m | Y = k)$.",
            a=self.model.action_names[small], x=x, y=y,
        )  # fmt: skip
        header = [x, "$m$", *(maths('"in class " {k}', k=k) for k in self.model.label_names)]
        rows = [[*own, *map(_product, row)] for own, *row in zip(tops.items(), *found, strict=True)]
        return Chances([told, Table(header, rows)], "With $S_k$ for the sum of the column of class $k$,", of)

    def _by_a_series(self, outer: int, inner: int) -> Chances:
        """Its sum is the engine's."""
        x, y = (self.model.features[j] for j in (outer, inner))
        actions, is_rising = self.model.actions(), sign(self.weights[inner]) > 0
        sides = ("<", "≥") if is_rising else (">", "≤")

        def of(action: int, label: int) -> Chance:
            mean = actions.population.expect(S.One, actions.bayes_rule[action], given=label, bounded=True)
            template = f"Σ_({{x}}) P({{x}} | Y = {{k}})·P({{y}} {sides[action]} {{h}}({{x}}) | Y = {{k}})"
            series = maths(template, x=x, y=y, h=_BOUND, k=self.model.label_names[label])
            return Chance([series], mean.value, mean.value, is_named=True)

        told = step(
            f"For a given ${{x}}$, it predicts $⊕$ where ${{y}} {sides[1]} {{h}}({{x}})$, with "
            "${h}({x}) = {bound}$.",
            x=x, y=y, h=_BOUND, bound=self._bound(outer, inner, x),
        )  # fmt: skip
        return Chances([told], "Conditioning on that feature, and adding up the series numerically, gives", of)


def _number_of_values(law: LineLaw) -> tuple[bool, bool, int]:
    """As a key that puts a count after any finite feature, and a density last."""
    return bool(law.spreads), bool(law.lattices), len(law.atoms)


def _product(factors: list[Expr]) -> object:
    value, shown = factors[0] * factors[1], joined("·", factors)
    if not value.is_Rational:
        return maths("{shown}{size}", shown=shown, size=Approximately(value))
    return Approximately(value) if value.q > _LARGEST_DENOMINATOR else chain(shown, value)
