"""Small margins of three or more normal classes under the 0–1 loss, from the log ratio of each pair."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from sympy import Add, Expr, S, Symbol, Tuple, exp, log

from marginsym.decision.actions import Actions
from marginsym.decision.sufficient import class_laws, normal_moments, on_a_line
from marginsym.errors import Unsupported
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import involves, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals.quadratic_forms.form import analytic_ranges
from marginsym.exact.series import Term
from marginsym.exact.series.scale import Monomial
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.probability.space.algebra.exponentials import split_exponential
from marginsym.probability.space.algebra.formulas import linear_form
from marginsym.probability.space.joint import domains
from marginsym.probability.space.normal_forms import normal_quadratic
from marginsym.probability.space.regions.domains import whole_space
from marginsym.probability.space.regions.integrals import integral
from marginsym.probability.statistic import SmallMargins
from marginsym.steps import Block, Evaluated, Table, Worked, maths, step

# The integral over a face is an iterated one, which is closed or quick only in one variable.
_MOST_FEATURES = 2


@dataclass(frozen=True)
class NormalLeads:
    """`logs` has the logarithm of each class's weight, a polynomial of degree 2.

    With d the lead of the greatest of those, (1 - exp(-d))/K ≤ M ≤ d. No two of them agree at a stationary point of
    their difference, which so has a bounded density near 0. And the Bayes decision is not the same everywhere.
    """

    actions: Actions
    features: tuple[Symbol, ...]
    logs: Sequence[Expr]

    @classmethod
    def of(cls, actions: Actions) -> NormalLeads | None:
        """None unless all that is so. A model that has a sufficient statistic is better served by its line."""
        population = actions.population
        features, classes = population.distribution.features, class_laws(population)
        if not actions.losses.is_zero_one or classes is None or not (normal := normal_moments(classes, features)):
            return None
        weights = (split_exponential(own.weight * domains(own.blocks)[0].density) for own in classes)
        logs = [expand(exponent) + tidy(log(scale)) for scale, exponent in weights]
        if symbols_of(Tuple(*logs)) - set(features) or on_a_line(population):
            return None
        for first, second in combinations(logs, 2):
            if linear_form(gap := expand(first - second), features) is not None:
                is_regular = involves(gap, features) or bool(sign(gap))
            else:
                form = normal_quadratic(gap, classes[0].blocks)
                ends = [end for span in analytic_ranges(form) for end in span] if form else [S.Zero]
                is_regular = all(is_infinite(end) or sign(end) for end in ends)
            if not is_regular:
                return None
        # Of classes with one covariance, an outermost one wins far out, and so does another opposite it.
        is_shared = len({covariance for _, covariance in normal}) == 1 < len({tuple(mean) for mean, _ in normal})
        changes = is_shared or len({actions.bayes_decision(Tuple(*mean)) for mean, _ in normal}) > 1
        return cls(actions, features, logs) if changes else None

    def _comparison(self) -> Block:
        return step(
            "Let $w_a$ and $w_b$ be the two greatest of the classes' densities times their priors, and $q$ the sum of "
            "all ${count}$. Then $M = (w_a − w_b)/q$, and $w_a/q$ lies between ${least}$ and $1$. So $M$ is small "
            "exactly where the log ratio $ln(w_a/w_b)$ is, and within constant factors of it.",
            count=len(self.logs),
            least=S.One / len(self.logs),
        )

    def margin_gap(self) -> Worked[Expr]:
        told = step("That ratio is continuous, and passes through $0$ on the decision boundary, so the gap is $0$.")
        return Worked(S.Zero, lambda: (self._comparison(), told))

    def leading_power(self, t: Symbol) -> Worked[SmallMargins]:
        told = step(
            "Each log ratio is a polynomial in normal features with a nonzero gradient wherever it is $0$, so it has a "
            "bounded density near $0$. The decision boundary is not empty, so $P(M ≤ {t})$ lies between two constant "
            "multiples of ${t}$ as ${t} ↓ 0$.",
            t=t,
        )
        return Worked(SmallMargins((_linear_term(S.One),), sharp=False), lambda: (self._comparison(), told))

    def small_margins(self, t: Symbol, scale: Expr) -> Worked[SmallMargins]:
        """The first term, for a margin that is `scale` times the lead."""
        faces = {pair: self._along(*pair) for pair in combinations(range(len(self.logs)), 2)}
        term = _linear_term(tidy(2 * Add(*faces.values()) / scale))

        def steps() -> Iterator[Block]:
            yield self._comparison()
            yield step(
                "Let $F_(a, b)$ be the part of the decision boundary between two classes. Across it the log ratio "
                "changes at a constant rate $v_(a, b)$, so the set $M ≤ {t}$ is a strip with a width of about "
                "${width}$ on each side. Its probability is about ${factor}$ times the following integral.",
                t=t, width=maths("({t} q)/(w_a v_(a, b))", t=t / scale), factor=2 * t / scale,
            )  # fmt: skip
            labels = self.actions.losses.labels
            rows = [[labels[a], labels[b], Evaluated(own)] for (a, b), own in faces.items() if own != 0]
            yield Table(["$a$", "$b$", maths("∫_(F_(a, b)) q²/(w_a v_(a, b))")], rows)

        return Worked(SmallMargins((term,)), steps)

    def _along(self, a: int, b: int) -> Expr:
        """The integral of q²/(w_a·|∇ ln(w_a/w_b)|) over the face on which the two classes lead together."""
        line = linear_form(gap := expand(self.logs[a] - self.logs[b]), self.features)
        if line is None or len(self.features) > _MOST_FEATURES:
            raise Unsupported("cannot integrate along the boundary of so many normal classes; try margin_exponent()")
        if (x := next((x for x in self.features if sign(line.get(x, S.Zero))), None)) is None:
            return S.Zero
        logs = [expand(substitute(own, x, expand(x - gap / line[x]))) for own in self.logs]
        gaps = [expand(logs[a] - own) for k, own in enumerate(logs) if k not in (a, b)]
        if any(not involves(own, self.features) and not sign(own) for own in gaps):
            raise Unsupported("three classes tie along a whole face; try margin_exponent()")
        leads = [build.relation(own, ">", S.Zero) for own in gaps]
        # Term by term, q²/w_a is a sum of normal densities.
        height = Add(*(exp(expand(first + second - logs[a])) for first in logs for second in logs)) / abs(line[x])
        face = whole_space((y for y in self.features if y != x), height)
        return tidy(integral(leads, lambda *holds: S(int(all(holds))), face).value)


def _linear_term(coefficient: Expr) -> Term:
    return Term(coefficient, Monomial((S.NegativeOne,)))
