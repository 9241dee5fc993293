"""A model with several features, for numbers or for one case of its parameters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Add, Basic, Expr, Mul, S, Symbol, exp
from sympy.logic.boolalg import Boolean

from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.tidy import shortest, tidy
from marginsym.laws import Gaussian
from marginsym.space.iterated import Domain
from marginsym.space.joint import Source, conditions_of, domains, features_of, marginal, one_exponential, tilt
from marginsym.space.patches import restricted
from marginsym.space.statistic import Statistic, statistic_of

_LETTERS = "zwvrs"


@dataclass(frozen=True)
class Posed:
    """`taken` holds the names of the parameters and features, which a statistic must not have."""

    features: tuple[Symbol, ...]
    sources: tuple[Source, ...]
    eta: Expr
    taken: frozenset[str]

    @property
    def by_classes(self) -> bool:
        return self.sources[0].label is not None

    @cached_property
    def statistic(self) -> Statistic | None:
        return statistic_of(self.eta, self.features, self.fresh()[0])

    def fresh(self) -> list[Symbol]:
        """Symbols that are free for statistics."""
        names = [*_LETTERS, *(f"z{index}" for index in range(len(self.taken) + 2))]
        return [Symbol(name) for name in names if name not in self.taken]

    def about(self, *exprs: Basic) -> Posed:
        """The same model without the blocks of features that neither eta nor the expressions hold."""
        used = set(self.features).intersection(symbols_of(self.eta).union(*map(symbols_of, exprs))) or {
            self.features[0]
        }
        while True:
            parts = tuple(replace(part, blocks=marginal(part.blocks, used)) for part in self.sources)
            kept = {x for part in parts for block in part.blocks for x in features_of(block)}
            if kept == used:
                return replace(self, features=tuple(x for x in self.features if x in used), sources=parts)
            used = kept

    def domains(self) -> list[tuple[Source, Domain]]:
        """Each with the weight of its source in its density."""
        return [
            (part, replace(domain, density=part.weight * domain.density))
            for part in self.sources
            for domain in domains(part.blocks)
        ]


def posterior(sources: Sequence[Source]) -> Expr:
    """Eta, from the laws in the classes."""
    zero, one = likelihoods(sources)
    return one / (zero + one)


def likelihoods(sources: Sequence[Source]) -> tuple[Expr, Expr]:
    """Each prior times the density in its class, without a positive factor that both share."""
    own = [[b for b in part.blocks if not all(b in other.blocks for other in sources)] for part in sources]
    shapes = [{(b.features, b.covariance) for b in blocks if isinstance(b, Gaussian)} for blocks in own]
    shared = set.intersection(*shapes)
    terms: list[tuple[int | None, Expr, list[Boolean]]] = []
    for part, blocks in zip(sources, own, strict=True):
        tilted = [b for b in blocks if isinstance(b, Gaussian) and (b.features, b.covariance) in shared]
        for domain in domains(b for b in blocks if b not in tilted):
            density = one_exponential(Mul(part.weight, domain.density, *map(tilt, tilted)))
            terms.append((part.label, density, conditions_of(domain)))
    common = [c for c in terms[0][2] if all(c in conditions for _, _, conditions in terms)]
    unit = next(density for label, density, _ in terms if label)
    if any(len(conditions) > len(common) for _, _, conditions in terms):
        unit = S.One
    zero, one = (
        Add(
            *(
                restricted(_over(q, unit), [c for c in held if c not in common])
                for label, q, held in terms
                if label == side
            )
        )
        for side in (0, 1)
    )
    return zero, one


def _over(density: Expr, unit: Expr) -> Expr:
    ratio = one_exponential(density / unit)
    powers = [factor for factor in Mul.make_args(ratio) if isinstance(factor, exp)]
    rest = Mul(*(factor for factor in Mul.make_args(ratio) if factor not in powers))
    return Mul(shortest(rest) if symbols_of(rest) else tidy(rest), *(exp(expand(power.args[0])) for power in powers))
