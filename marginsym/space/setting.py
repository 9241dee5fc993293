"""The steps that are particular to several features."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from sympy import Matrix, S, Symbol, Tuple

from marginsym import laws
from marginsym.exact.forms.tidy import tidy
from marginsym.laws.data import LineLaw
from marginsym.space.joint import BlockLaw, Written, features_of
from marginsym.space.posed import Posed
from marginsym.steps import NORMAL, Block, Step, maths, step

_MOST_ENTRIES = 6


def point(features: Sequence[Symbol]) -> object:
    return list(features) if len(features) <= _MOST_ENTRIES else maths("{a}, …, {b}", a=features[0], b=features[-1])


def describe_model(posed: Posed) -> Iterator[Block]:
    for label, group in groupby(posed.sources, key=lambda part: part.label):
        parts = list(group)
        share = sum(part.weight for part in parts)
        if label is not None:
            yield step(f"Class ${'⊖⊕'[label]}$ has the prior probability ${{share}}$.", share=share)
        for part in parts:
            openings = ["in it"] * (label is not None) + ["with probability ${weight}$"] * (len(parts) > 1)
            lead = f"{', '.join(openings).capitalize()}, the" if openings else "The"
            weight = {"weight": tidy(part.weight / share)}
            if len(part.blocks) > 1:
                groups = (
                    "features" if all(isinstance(b, LineLaw) for b in part.blocks) else "following groups of features"
                )
                yield Step(f"{lead} {groups} are independent.", values=weight)
                lead = "The"
            for sentence in _laws(part.blocks, lead):
                yield Step(sentence.text, sentence.display, {**sentence.values, **weight})
    opening = "By Bayes' theorem, the" if posed.by_classes else "The"
    yield step(f"{opening} probability of the label $⊕$ is", "η({x}) = {eta}.", x=point(posed.features), eta=posed.eta)
    if not posed.by_classes:
        yield step("On the support it stays within $[0, 1]$, as a probability must.")


def _laws(blocks: Sequence[BlockLaw], lead: str) -> Iterator[Step]:
    """Neighbours with one law are told together."""
    for _, group in groupby(blocks, key=lambda block: getattr(block, "name", None) or block):
        first, *others = group
        if isinstance(first, LineLaw):
            many = "Each of {names}" if len(others) < _MOST_ENTRIES else "Each of ${names}$"
            subject = many if others else f"{lead} feature ${{names}}$"
            sentence = laws.describe(first, subject)
            names = point([features_of(block)[0] for block in (first, *others)])
            yield Step(sentence.text, sentence.display, {**sentence.values, "names": names})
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
        f"{subject} is normal, with mean and covariance",
        "μ = {mean},  {sigma} = {covariance}.",
        x=x,
        mean=Tuple(*block.mean),
        sigma=Symbol("Sigma"),
        covariance=Matrix(block.covariance),
        **NORMAL,
    )
