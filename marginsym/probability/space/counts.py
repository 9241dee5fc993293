"""Counts: features that take infinitely many whole values, beside other features."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sympy import Expr, Symbol

from marginsym.laws.data import LineLaw, Spread
from marginsym.probability.space.joint import BlockLaw, Source


def counts_of(sources: Sequence[Source]) -> list[Symbol]:
    """The features that run through the same consecutive integers in every source."""
    runs = [[run for block in part.blocks if (run := _run_of(block))] for part in sources]
    return [run[0] for run in runs[0] if all(run in own for own in runs)]


def _run_of(block: BlockLaw) -> tuple[Symbol, Expr, Expr] | None:
    """The feature with its least and greatest value, if the law is one formula on consecutive integers."""
    if not isinstance(block, LineLaw) or len(block.lattices) != 1 or block.atoms or block.spreads:
        return None
    return block.feature, block.lattices[0].low, block.lattices[0].high


def interpolated(sources: Sequence[Source]) -> tuple[Source, ...]:
    """With the mass of each count as a formula between the integers too.

    These are no laws, but at each point of the support they have the ratios of the true ones.
    """
    counts = counts_of(sources)

    def spread(block: BlockLaw) -> BlockLaw:
        if not (isinstance(block, LineLaw) and block.feature in counts):
            return block
        return LineLaw(block.feature, tuple(Spread(run.low, run.high, run.mass) for run in block.lattices))

    return (
        tuple(replace(part, blocks=tuple(map(spread, part.blocks))) for part in sources) if counts else tuple(sources)
    )
