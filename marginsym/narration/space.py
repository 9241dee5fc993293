"""The steps that are particular to several features."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from sympy import Add, Expr, Piecewise, S, Symbol, Tuple, denom

from marginsym import laws
from marginsym.exact.forms.tidy import tidy
from marginsym.laws.data import LineLaw
from marginsym.laws.words import is_told_by_name
from marginsym.narration.normal import (
    MOST_ENTRIES,
    describe_normal_classes,
    is_spherical,
    normal_classes,
    point,
    written_matrix,
)
from marginsym.narration.wording import BINARY_LABELS, describe_priors, margin_definition
from marginsym.probability.cut import Cut
from marginsym.probability.space.classes import pointwise_posterior
from marginsym.probability.space.joint import BlockLaw, Source, Written, features_of
from marginsym.probability.space.posed import PosedSpace
from marginsym.steps import NORMAL, Block, Step, step
from marginsym.steps.letters import in_random_variables
from marginsym.steps.phrases import spliced

ETA_MEANING = step("Write $η$ for the probability of class $⊕$, given the features.")
ONLY_JUMPS = step("Since $η$ changes only by jumps, it has no order of contact with the threshold.")


def eta_meaning(features: Sequence[Symbol]) -> Step:
    return step("Write $η({x})$ for the probability of class $⊕$, given the features.", x=point(features)).defining("η")


def without_ties(cut: Cut) -> Step:
    text = "The margin ${margin}$ is $0$ only on the threshold set, which has probability $0$, so $P(M = 0) = 0$."
    return step(text, margin=margin_definition(cut))


def describe_model(posed: PosedSpace, through_a_statistic: bool) -> Iterator[Block]:
    """Where class laws have a statistic, eta is written out in that alone, and later."""
    yield from describe_laws(posed.sources, posed.features)
    if posed.by_classes and through_a_statistic:
        yield ETA_MEANING.on_demand("η")
        return
    eta = pointwise_posterior(posed.sources) if posed.by_classes else posed.eta
    if posed.by_classes and denom(eta).has(Piecewise):
        # One brace over the sum of two others cannot be read.
        yield step(
            "By Bayes' theorem, the probability $η({x})$ of the label $⊕$ is the prior times the density of class $⊕$, "
            "divided by the sum of that product over both classes.",
            x=point(posed.features),
        ).defining("η", "Write $η({x})$ for the probability of the label $⊕$.")
    else:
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
    yield describe_priors([tidy(Add(*(part.weight for part in own))) for own in classes], labels)


def _mixture(parts: Sequence[Source], place: str, known_independent: bool = False, **values: object) -> Iterator[Step]:
    """The sentences on the law of the features, or on that of one class, which the `place` names."""
    share = Add(*(part.weight for part in parts))
    normals = [own for part in parts for own in part.blocks if isinstance(own, laws.Gaussian) and not part.blocks[1:]]
    if len(normals) == len(parts) > 1 and len({(own.features, own.covariance) for own in normals}) == 1:
        covariance = normals[0].covariance
        text = f"{place}, the" if place else "the"
        text += " vector $({x})$ is a mixture of normal laws with the weights {weights}, the means {means}, and the "
        text += "common covariance ${covariance}$" + ", for the identity matrix $𝐈$" * is_spherical(covariance) + "."
        yield step(
            text[0].upper() + text[1:],
            x=point(normals[0].features), weights=[tidy(part.weight / share) for part in parts],
            means=[Tuple(*own.mean) for own in normals], covariance=written_matrix(covariance), **NORMAL, **values,
        )  # fmt: skip
        return
    for index, part in enumerate(parts):
        opening = ", ".join(filter(None, [place, "with probability ${weight}$" * (len(parts) > 1)]))
        clauses = list(_laws(part.blocks))
        if len(part.blocks) > 1 and not known_independent:
            is_plain = all(isinstance(block, LineLaw) for block in part.blocks)
            independent = f"the features are independent{'' if is_plain else ' in groups'}"
            clauses.insert(0, step(independent + ":" * (len(clauses) > 1)))
        text = opening + ", " * bool(opening)
        for number, clause in enumerate(clauses):
            left = len(clauses) - 1 - number
            joint = " " if clause.text.endswith(":") else "." if not left else ", and " if left == 1 else ", "
            text += f"{{clause{number}}}{joint}"
        named = {f"clause{number}": clause for number, clause in enumerate(clauses)}
        # Two components may have a sentence in common, which is then no repeat.
        told = spliced(text, weight=tidy(part.weight / share), source=index, **named, **values)
        yield replace(told, text=told.text[0].upper() + told.text[1:])


def _laws(blocks: Sequence[BlockLaw]) -> Iterator[Step]:
    """A clause for each law. Neighbours with one law are told together."""
    features = [x for block in blocks for x in features_of(block)]
    for _, group in groupby(blocks, key=_kind):
        first, *others = group
        if isinstance(first, LineLaw):
            many = "each of {names}" if len(others) < MOST_ENTRIES else "each of ${names}$"
            names = point([in_random_variables(features_of(block)[0], features) for block in (first, *others)])
            yield laws.describe(first, many if others else "${names}$", "", names=names)
        else:
            yield _law(first, point([in_random_variables(x, features) for x in first.features]))


def _kind(block: BlockLaw) -> object:
    """Equal for laws that one clause describes, which then must not name the feature."""
    is_plain = isinstance(block, LineLaw) and block.name and (block.atoms or is_told_by_name(block))
    return block.name if is_plain and isinstance(block, LineLaw) else block


def _law(block: Written | laws.Gaussian, x: object) -> Step:
    subject = "the vector $({x})$"
    if isinstance(block, Written):
        if block.density is not None and block.density.free_symbols.isdisjoint(block.features):
            text = f"{subject} is uniform on the set where ${{region}}$, with density ${{q}}$"
            return step(text, x=x, region=block.region, q=block.density)
        where = "" if block.region is S.true else " where ${region}$"
        return step(f"{subject} has the density ${{q}}${where}", x=x, region=block.region, q=block.density)
    text = f"{subject} is normal with mean ${{mean}}$ and covariance ${{covariance}}$"
    text += ", for the identity matrix $𝐈$" * is_spherical(block.covariance)
    return step(text, x=x, mean=Tuple(*block.mean), covariance=written_matrix(block.covariance), **NORMAL)
