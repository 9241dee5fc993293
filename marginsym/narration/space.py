"""The steps that are particular to several features."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from sympy import Expr, Matrix, S, Symbol, Tuple

from marginsym import laws
from marginsym.exact.forms.tidy import tidy
from marginsym.laws.data import LineLaw
from marginsym.narration.wording import BINARY_LABELS
from marginsym.probability.space.classes import pointwise_posterior
from marginsym.probability.space.joint import BlockLaw, Source, Written, features_of
from marginsym.probability.space.posed import Posed
from marginsym.steps import NORMAL, Block, Step, maths, step

# A longer vector is too wide for a sentence.
_MOST_ENTRIES = 6


def point(features: Sequence[Symbol]) -> object:
    return list(features) if len(features) <= _MOST_ENTRIES else maths("{a}, …, {b}", a=features[0], b=features[-1])


def describe_model(posed: Posed) -> Iterator[Block]:
    yield from describe_laws(posed.sources)
    eta = pointwise_posterior(posed.sources) if posed.by_classes else posed.eta
    yield describe_eta(posed.features, eta, posed.by_classes)
    if not posed.by_classes:
        yield step("On the support it stays within $[0, 1]$, as a probability must.")


def describe_eta(features: Sequence[Symbol], eta: Expr, by_classes: bool = False) -> Step:
    opening = "By Bayes' theorem, the" if by_classes else "The"
    return step(f"{opening} probability of the label $⊕$ is", "η({x}) = {eta}.", x=point(features), eta=eta)


def describe_laws(sources: Sequence[Source], labels: Sequence[object] = BINARY_LABELS) -> Iterator[Block]:
    for label, group in groupby(sources, key=lambda part: part.label):
        parts = list(group)
        share = sum(part.weight for part in parts)
        if label is not None:
            yield step("Class ${k}$ has the probability $P(Y = {k}) = {share}$.", k=labels[label], share=share)
        for part in parts:
            openings = ["in it"] * (label is not None) + ["with probability ${weight}$"] * (len(parts) > 1)
            lead = f"{', '.join(openings).capitalize()}, the" if openings else "The"
            # Two classes or components may have a sentence in common, which is then no repeat.
            values = {"weight": tidy(part.weight / share), "source": sources.index(part)}
            if len(part.blocks) > 1:
                groups = (
                    "features" if all(isinstance(b, LineLaw) for b in part.blocks) else "following groups of features"
                )
                yield Step(f"{lead} {groups} are independent.", values=values)
                lead = "The"
            for sentence in _laws(part.blocks, lead):
                yield replace(sentence, values={**sentence.values, **values})


def _laws(blocks: Sequence[BlockLaw], lead: str) -> Iterator[Step]:
    """Neighbours with one law are told together."""
    for _, group in groupby(blocks, key=lambda block: getattr(block, "name", None) or block):
        first, *others = group
        if isinstance(first, LineLaw):
            many = "Each of {names}" if len(others) < _MOST_ENTRIES else "Each of ${names}$"
            subject = many if others else f"{lead} feature ${{names}}$"
            yield laws.describe(first, subject, names=point([features_of(block)[0] for block in (first, *others)]))
        else:
            yield _law(first, f"{lead} vector $({{x}})$")


def _law(block: Written | laws.Gaussian, subject: str) -> Step:
    x = point(block.features)
    if isinstance(block, Written):
        if block.density is not None and block.density.free_symbols.isdisjoint(block.features):
            return step(
                f"{subject} is uniform where ${{region}}$, with density ${{q}}$.",
                x=x,
                region=block.region,
                q=block.density,
            )
        where = "" if block.region is S.true else " where ${region}$"
        return step(f"{subject} has the density ${{q}}${where}.", x=x, region=block.region, q=block.density)
    if len(block.features) > _MOST_ENTRIES:
        return step(f"{subject} is normal, with the given mean and covariance.", x=x, **NORMAL)
    return step(
        f"{subject} is normal, with mean ${{mean}}$ and covariance",
        "{covariance}.",
        x=x,
        mean=Tuple(*block.mean),
        covariance=Matrix(block.covariance),
        **NORMAL,
    )
