"""A model with several features, for numbers or for one case of its parameters."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Basic, Expr, Symbol

from marginsym.exact.calculus import symbols_of
from marginsym.laws.data import LineLaw
from marginsym.probability.space.algebra.statistic import Statistic, statistic_of
from marginsym.probability.space.joint import Source, features_of, marginal
from marginsym.steps import maths
from marginsym.steps.letters import Letter, unused

_LETTERS = "zwvrs"


@dataclass(frozen=True)
class PosedSpace:
    """`taken` holds the names of the parameters and features, which a statistic must not have.

    Without `labels`, the classes are the two that eta is about.
    """

    features: tuple[Symbol, ...]
    sources: tuple[Source, ...]
    eta: Expr
    taken: frozenset[str]
    labels: tuple[Hashable, ...] = ()

    @property
    def by_classes(self) -> bool:
        return self.sources[0].label is not None

    def label_name(self, source: Source) -> object:
        """As the steps write that of a source, if it has one."""
        if source.label is None:
            return None
        return self.labels[source.label] if self.labels not in ((), (0, 1)) else maths("⊖⊕"[source.label])

    @property
    def has_density(self) -> bool:
        """Whether no feature has atoms, so that a set of volume 0 has probability 0."""
        return not any(isinstance(b, LineLaw) and (b.atoms or b.lattices) for part in self.sources for b in part.blocks)

    @cached_property
    def statistic(self) -> Statistic | None:
        return statistic_of(self.eta, self.features, self.fresh()[0])

    def fresh(self) -> list[Symbol]:
        """Three symbols for statistics: that of eta, and two others."""
        names: list[str] = []
        for _ in range(3):
            names.append(unused(_LETTERS, self.taken.union(names)))
        return [Letter(name, "statistic") for name in names]

    def about(self, *exprs: Basic) -> PosedSpace:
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
