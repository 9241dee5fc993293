"""The steps that are particular to several features."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from sympy import Add, Expr, S, Symbol, Tuple

from marginsym import laws
from marginsym.exact.forms.tidy import tidy
from marginsym.laws.data import LineLaw
from marginsym.narration.normal import MOST_ENTRIES, describe_normal_classes, normal_classes, point, written_matrix
from marginsym.narration.wording import BINARY_LABELS
from marginsym.probability.space.classes import pointwise_posterior
from marginsym.probability.space.joint import BlockLaw, Source, Written, features_of
from marginsym.probability.space.posed import Posed
from marginsym.steps import NORMAL, Block, Step, maths, step


def describe_model(posed: Posed) -> Iterator[Block]:
    yield from describe_laws(posed.sources, posed.features)
    eta = pointwise_posterior(posed.sources) if posed.by_classes else posed.eta
    yield describe_eta(posed.features, eta, posed.by_classes)


def describe_eta(features: Sequence[Symbol], eta: Expr, by_classes: bool = False) -> Step:
    opening = "By Bayes' theorem, the" if by_classes else "The"
    told = step(f"{opening} probability of the label $⊕$ is", "η({x}) = {eta}.", x=point(features), eta=eta)
    return told.defining("η", "Write $η({x})$ for the probability of the label $⊕$.")


def describe_laws(
    sources: Sequence[Source], features: Sequence[Symbol], labels: Sequence[object] = BINARY_LABELS
) -> Iterator[Block]:
    if sources[0].label is None:
        yield from _mixture(sources, "")
        return
    classes = [list(group) for _, group in groupby(sources, key=lambda part: part.label)]
    if (normals := normal_classes(sources, features)) is not None:
        yield from describe_normal_classes(normals, labels)
    else:
        is_naive = all(len(own) == 1 and all(isinstance(b, LineLaw) for b in own[0].blocks) for own in classes)
        yield from [step("Within each class the features are independent.")] * is_naive
        for label, own in zip(labels, classes, strict=True):
            yield from _mixture(own, "in class ${k}$", is_naive, k=label)
    priors = [tidy(Add(*(part.weight for part in own))) for own in classes]
    if len(set(priors)) == 1:
        yield step("The classes have equal priors.")
    else:
        rows = [maths("P(Y = {k}) = {prior}", k=k, prior=prior) for k, prior in zip(labels, priors, strict=True)]
        yield step("The prior is {rows}." if len(rows) == 2 else "The priors are {rows}.", rows=rows[len(rows) == 2 :])


def _mixture(parts: Sequence[Source], place: str, known_independent: bool = False, **values: object) -> Iterator[Step]:
    """The sentences on the law of the features, or on that of one class, which the `place` names."""
    share = Add(*(part.weight for part in parts))
    for index, part in enumerate(parts):
        opening = ", ".join(filter(None, [place, "with probability ${weight}$" * (len(parts) > 1)]))
        clauses = list(_laws(part.blocks))
        if len(part.blocks) > 1 and not known_independent:
            is_plain = all(isinstance(block, LineLaw) for block in part.blocks)
            clauses.insert(0, step(f"the features are independent{'' if is_plain else ' in groups'}:"))
        text, own = opening + ", " * bool(opening), dict(values, weight=tidy(part.weight / share), source=index)
        for number, clause in enumerate(clauses):
            text += re.sub(r"\{(\w+)\}", rf"{{\1_{number}}}", clause.text)
            own |= {name if name in NORMAL else f"{name}_{number}": value for name, value in clause.values.items()}
            left = len(clauses) - 1 - number
            text += " " if clause.text.endswith(":") else "." if not left else ", and " if left == 1 else ", "
        yield Step(text[0].upper() + text[1:], values=own)


def _laws(blocks: Sequence[BlockLaw]) -> Iterator[Step]:
    """A clause for each law. Neighbours with one law are told together."""
    for _, group in groupby(blocks, key=lambda block: getattr(block, "name", None) or block):
        first, *others = group
        if isinstance(first, LineLaw):
            many = "each of {names}" if len(others) < MOST_ENTRIES else "each of ${names}$"
            names = point([features_of(block)[0] for block in (first, *others)])
            yield laws.describe(first, many if others else "${names}$", "", names=names)
        else:
            yield _law(first)


def _law(block: Written | laws.Gaussian) -> Step:
    x, subject = point(block.features), "the vector $({x})$"
    if isinstance(block, Written):
        if block.density is not None and block.density.free_symbols.isdisjoint(block.features):
            text = f"{subject} is uniform on the set where ${{region}}$, with density ${{q}}$"
            return step(text, x=x, region=block.region, q=block.density)
        where = "" if block.region is S.true else " where ${region}$"
        return step(f"{subject} has the density ${{q}}${where}", x=x, region=block.region, q=block.density)
    text = f"{subject} is normal with mean ${{mean}}$ and covariance ${{covariance}}$"
    return step(text, x=x, mean=Tuple(*block.mean), covariance=written_matrix(block.covariance), **NORMAL)
