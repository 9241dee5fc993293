"""The law of several features: a mixture of sources, each of which is a product of independent blocks."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from sympy import Abs, And, Expr, Max, Mul, S, Symbol, exp, pi, sqrt
from sympy.logic.boolalg import Boolean

from marginsym import laws
from marginsym.errors import Unsupported
from marginsym.exact.algebra.ring import expand
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import sign
from marginsym.laws import Density, Gaussian, Mixture, UniformOn
from marginsym.laws.data import LineLaw
from marginsym.laws.named import named_law
from marginsym.probability.line.validity import require
from marginsym.probability.space.algebra.exponentials import one_exponential
from marginsym.probability.space.algebra.matrices import dot, inverted
from marginsym.probability.space.algebra.quadrics import Quadric, quadric
from marginsym.probability.space.regions.domains import Domain, edge_of, is_ordering, narrowed, whole_space

_MOST_TERMS = 256


@dataclass(frozen=True)
class Written:
    """A density on a region. That of a uniform law is None until the volume is known."""

    features: tuple[Symbol, ...]
    region: Boolean
    density: Expr | None


BlockLaw = LineLaw | Gaussian | Written


@dataclass(frozen=True)
class Source:
    """With probability `weight` the blocks are independent, and the label is `label` if class laws were given."""

    weight: Expr
    blocks: tuple[BlockLaw, ...]
    label: int | None = None


def features_of(block: BlockLaw) -> tuple[Symbol, ...]:
    return (block.feature,) if isinstance(block, LineLaw) else block.features


def sources(given: Sequence[object], values: Mapping[Symbol, Expr], whole: Source) -> list[Source]:
    """Independent laws, with values for some parameters, as parts that share the weight and label of `whole`."""
    return [
        Source(
            whole.weight * Mul(*(part.weight for part in parts)),
            tuple(block for part in parts for block in part.blocks),
            whole.label,
        )
        for parts in choices([list(_alternatives(law, values)) for law in given])
    ]


def choices(options: Sequence[Sequence]) -> Iterator[tuple]:
    """Each way to take one of each list, unless there are too many."""
    if Mul(*map(len, options)) > _MOST_TERMS:
        raise Unsupported(f"the law of the features is a mixture of more parts than the limit of {_MOST_TERMS}")
    return product(*options)


def _alternatives(law: object, values: Mapping[Symbol, Expr]) -> Iterator[Source]:
    features = laws.features(law)
    if len(features) == 1:
        yield Source(S.One, (laws.substituted(laws.line_law(law), values),))
    elif isinstance(law, Mixture):
        require((need.xreplace(values) for need in law.conditions), features)
        for weight, part in law.components:
            if sign(share := weight.xreplace(values)):
                yield from sources([part], values, Source(share, ()))
    elif isinstance(law, UniformOn | Density):
        density = law.density.xreplace(values) if isinstance(law, Density) else None
        yield Source(S.One, (Written(features, _without_kinks(law.region.xreplace(values)), density),))
    else:
        normal = laws.gaussian(law)
        require((need.xreplace(values) for need in normal.conditions), features)
        mean, *rows = (tuple(entry.xreplace(values) for entry in row) for row in (normal.mean, *normal.covariance))
        yield Source(S.One, (Gaussian(features, mean, tuple(rows)),))


def _without_kinks(region: Boolean) -> Boolean:
    """|u| <= c as two inequalities, so that a box is seen to be one, and is not cut along u = 0."""
    if isinstance(region, And):
        return And(*map(_without_kinks, region.args))
    if not (is_ordering(region) and isinstance(region.lts, Abs | Max)):
        return region
    parts = region.lts.args if isinstance(region.lts, Max) else (region.lts.args[0], -region.lts.args[0])
    return And(*(_without_kinks(build.relation(part, "<=", region.gts)) for part in parts))


def marginal(blocks: Iterable[BlockLaw], used: Collection[Symbol]) -> tuple[BlockLaw, ...]:
    """The blocks that the used features are in. A normal one is cut down to them, and a written one stays whole."""
    found: list[BlockLaw] = []
    for block in blocks:
        kept = [index for index, x in enumerate(features_of(block)) if x in used]
        if isinstance(block, Gaussian) and kept:
            features, mean = (tuple(row[i] for i in kept) for row in (block.features, block.mean))
            rows = tuple(tuple(block.covariance[i][j] for j in kept) for i in kept)
            if any(rows[i][j] is not S.Zero for i in range(len(kept)) for j in range(i)):
                found.append(Gaussian(features, mean, rows))
            else:
                found += [normal_law(x, mean[i], rows[i][i]) for i, x in enumerate(features)]
        elif kept:
            found.append(block)
    return tuple(found)


def normal_law(x: Symbol, mean: Expr, variance: Expr) -> LineLaw:
    return named_law(x, "Normal", (mean, sqrt(variance)))


def as_gaussian(block: BlockLaw) -> Gaussian | None:
    if isinstance(block, LineLaw) and block.name is not None and block.name[0] == "Normal":
        mean, deviation = block.name[1]
        return Gaussian((block.feature,), (mean,), ((deviation**2,),))
    return block if isinstance(block, Gaussian) else None


def domains(blocks: Iterable[BlockLaw]) -> list[Domain]:
    """Densities that add up to the joint one."""
    return [
        Domain(
            {x: span for part in parts for x, span in part.ranges.items()},
            tuple(condition for part in parts for condition in part.conditions),
            one_exponential(Mul(*(part.density for part in parts))),
        )
        for parts in choices([_domains(block) for block in blocks])
    ]


def mixed_domains(parts: Iterable[Source]) -> list[Domain]:
    """Those of all the sources, each with the weight of its source in its density."""
    return [replace(own, density=part.weight * own.density) for part in parts for own in domains(part.blocks)]


def _domains(block: BlockLaw) -> list[Domain]:
    if isinstance(block, LineLaw):
        if block.atoms or block.lattices:
            raise Unsupported(
                f"beside other features, {block.feature} must have a density or take finitely many values"
            )
        return [Domain({block.feature: (part.low, part.high)}, (), part.density) for part in block.spreads]
    if isinstance(block, Written):
        return [narrowed(whole_space(block.features, block.density or S.One), And.make_args(block.region))]
    precision, determinant = inverted(block.covariance)
    centred = [x - mean for x, mean in zip(block.features, block.mean, strict=True)]
    form = expand(dot(centred, (dot(row, centred) for row in precision)))
    return [whole_space(block.features, exp(-form / 2) / sqrt((2 * pi) ** len(centred) * determinant))]


def ellipsoid(block: BlockLaw) -> Quadric | None:
    """If the region of a written law is an ellipsoid, the quadratic that is negative inside it."""
    if not isinstance(block, Written) or not is_ordering(block.region):
        return None
    form = quadric(-edge_of(block.region), block.features)
    return form if form is not None and form.way > 0 and sign(form.extreme) < 0 else None
