"""Normal classes with several features: their statement and their densities."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Add, Expr, Matrix, S, Symbol, Tuple

from marginsym.laws import Gaussian
from marginsym.narration.likelihoods import JOINT_DENSITY
from marginsym.probability.space.algebra.matrices import Rows, inverted
from marginsym.probability.space.joint import Source, as_gaussian
from marginsym.steps import NORMAL, Block, Letter, Maths, Step, joined, maths, step
from marginsym.steps.phrases import times

VECTOR, _IDENTITY = maths("𝐱"), maths("𝐈")
# Longer vectors are cut short, and larger matrices left out.
MOST_ENTRIES = 6


def point(features: Sequence[Symbol]) -> object:
    return list(features) if len(features) <= MOST_ENTRIES else maths("{a}, …, {b}", a=features[0], b=features[-1])


def vector_of(features: Sequence[Symbol]) -> Step:
    return step("Write ${x} = ({features})$, as a column.", x=VECTOR, features=point(features))


def joint_normal(source: Source, features: Sequence[Symbol]) -> Gaussian | None:
    """The independent blocks of a source as one normal vector, if they are all normal."""
    blocks = [normal for block in source.blocks if (normal := as_gaussian(block)) is not None]
    if len(blocks) < len(source.blocks):
        return None
    means = {x: mean for block in blocks for x, mean in zip(block.features, block.mean, strict=True)}
    entries = {
        (x, y): entry
        for block in blocks
        for x, row in zip(block.features, block.covariance, strict=True)
        for y, entry in zip(block.features, row, strict=True)
    }
    rows = tuple(tuple(entries.get((x, y), S.Zero) for y in features) for x in features)
    return Gaussian(tuple(features), tuple(means[x] for x in features), rows)


def normal_classes(sources: Sequence[Source], features: Sequence[Symbol]) -> list[Gaussian] | None:
    """The law in each class, if each is one normal law."""
    if [source.label for source in sources] != list(range(len(sources))):
        return None
    laws = [law for source in sources if (law := joint_normal(source, features)) is not None]
    return laws if len(laws) == len(sources) > 1 else None


def covariance_name(label: object = None) -> Maths:
    """A bare Σ with an index would be read as a sum."""
    return maths("Σ" if label is None else "{Sigma}_({k})", Sigma=Letter("Σ"), k=label)


def written_matrix(rows: Rows) -> object:
    diagonal = [row[index] for index, row in enumerate(rows)]
    if not is_diagonal(rows):
        return Matrix(rows) if len(rows) <= MOST_ENTRIES else "as given"
    return times(diagonal[0], _IDENTITY) if is_spherical(rows) else maths('"diag"{d}', d=Tuple(*diagonal))


def is_diagonal(rows: Rows) -> bool:
    return all(entry is S.Zero for index, row in enumerate(rows) for entry in row[:index])


def is_spherical(rows: Rows) -> bool:
    """Whether it is a multiple of the identity."""
    return all(entry == (rows[0][0] if i == j else 0) for i, row in enumerate(rows) for j, entry in enumerate(row))


def describe_normal_classes(laws: Sequence[Gaussian], labels: Sequence[object]) -> Iterator[Block]:
    is_shared = len({law.covariance for law in laws}) == 1
    pairs = list(zip(labels, laws, strict=True))
    means = [maths("μ_({k}) = {mean}", k=k, mean=Tuple(*law.mean)) for k, law in pairs]
    matrices = [
        maths("{name} = {rows}", name=covariance_name(None if is_shared else k), rows=written_matrix(law.covariance))
        for k, law in pairs[: 1 if is_shared else None]
    ]
    has_the_identity = any(is_spherical(law.covariance) for law in laws)
    yield step(
        f"In each class the vector $({{x}})$ is normal. The means and the "
        f"{'common covariance' if is_shared else 'covariances'} are",
        "{rows}" + ("," if has_the_identity else "."),
        x=point(laws[0].features),
        rows=joined(",  ", [*means, *matrices]),
        **NORMAL,
    ).defining("μΣ")
    yield from [step("where ${I}$ is the identity matrix.", I=_IDENTITY).defining("μΣ")] * has_the_identity


def normal_constant(dimension: int) -> Maths:
    """The power of 2π, whose exponent is never a decimal."""
    power = "(2π)^({d}/2)" if dimension % 2 else "(2π)^({half})"
    return maths({1: "√(2π)", 2: "2π"}.get(dimension, power), d=dimension, half=dimension // 2)


def normal_densities(laws: Sequence[Gaussian]) -> Iterator[Block]:
    is_shared = len({law.covariance for law in laws}) == 1
    yield vector_of(laws[0].features)
    yield step(
        "Class $k$ has the density",
        "{f}_k({x}) = (1/({scale}√(det {Sigma}))) exp(−½({x} − μ_k)^⊤{Sigma}⁻¹({x} − μ_k)).",
        x=VECTOR,
        f=JOINT_DENSITY,
        scale=normal_constant(len(laws[0].features)),
        Sigma=covariance_name(None if is_shared else maths("k")),
    )


def distance_defined(laws: Sequence[Gaussian]) -> Step:
    is_shared = len({law.covariance for law in laws}) == 1
    return step(
        "Write $D_k({x}) = ({x} − μ_k)^⊤{Sigma}⁻¹({x} − μ_k)$ for the squared Mahalanobis distance from the mean of "
        "class $k$.",
        x=VECTOR,
        Sigma=covariance_name(None if is_shared else maths("k")),
    )


def squared_distance(law: Gaussian) -> Expr:
    """The squared Mahalanobis distance of the features from the mean, in products of their differences from it."""
    inverse, gaps = inverted(law.covariance)[0], [x - mean for x, mean in zip(law.features, law.mean, strict=True)]
    entries = ((i, j, entry) for i, row in enumerate(inverse) for j, entry in enumerate(row[: i + 1]))
    return Add(*((1 if i == j else 2) * entry * (gaps[i] * gaps[j]) for i, j, entry in entries))
