"""The law of several features: a mixture of sources, each of which is a product of independent blocks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from sympy import Abs, Add, And, Expr, Max, Mul, S, Symbol, exp, pi, sqrt
from sympy.logic.boolalg import Boolean

from marginsym import laws
from marginsym.errors import Unsupported
from marginsym.exact.algebra.ring import expand
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import compare, sign
from marginsym.laws import Density, Gaussian, Mixture, UniformOn
from marginsym.laws.data import LineLaw
from marginsym.laws.named import named_law
from marginsym.probability.line.validity import prove_law, require
from marginsym.probability.space.algebra.exponentials import one_exponential
from marginsym.probability.space.algebra.formulas import Point
from marginsym.probability.space.algebra.matrices import dot, inverted
from marginsym.probability.space.algebra.quadrics import Quadric, quadric
from marginsym.probability.space.regions.domains import (
    Domain,
    conditions_of,
    edge_of,
    is_ordering,
    narrowed,
    restricted,
    whole_space,
)

# Mixtures of independent features multiply, and each part is integrated by itself.
_MOST_TERMS = 256


@dataclass(frozen=True)
class Written:
    """A density on a region. That of a uniform law is None until the volume is known."""

    features: tuple[Symbol, ...]
    region: Boolean
    density: Expr | None
    # If not, it is known to be a density but for its mass.
    is_scaled: bool = True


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
    elif isinstance(law, laws.Truncated):
        yield _restricted(sources(law.laws, values, Source(S.One, ())), features, law.condition.xreplace(values))
    else:
        normal = laws.gaussian_of(law)
        assert normal is not None
        require((need.xreplace(values) for need in normal.conditions), features)
        mean, *rows = (tuple(entry.xreplace(values) for entry in row) for row in (normal.mean, *normal.covariance))
        yield Source(S.One, (Gaussian(features, mean, tuple(rows)),))


def _restricted(parts: Sequence[Source], features: tuple[Symbol, ...], condition: Boolean) -> Source:
    """The density of some sources where a condition holds, which is yet to be divided by its mass."""
    blocks = [block for part in parts for block in part.blocks]
    for block in blocks:
        if isinstance(block, LineLaw):
            prove_law(block)
    found = mixed_domains(parts)
    if len(found) > 1 and any(isinstance(block, Written) for block in blocks):
        raise Unsupported("cannot truncate a mixture of written laws of several features; write its Density")
    if len(found) == 1:
        region, density = And(condition, *conditions_of(found[0])), found[0].density
    else:
        region, density = condition, Add(*(restricted(own.density, conditions_of(own)) for own in found))
    return Source(S.One, (Written(features, _without_kinks(region), density, is_scaled=False),))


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


class Conditional(NamedTuple):
    """Values of some features, their probability, and the law of the others given them."""

    values: Point
    weight: Expr
    sources: list[Source]


def by_finite_features(parts: Sequence[Source]) -> list[Conditional]:
    """The values of the features that are finite in every source, their probability, and the sources given them."""
    finite = [
        {b.feature: b for b in part.blocks if isinstance(b, LineLaw) and not (b.spreads or b.lattices)}
        for part in parts
    ]
    names = [x for x in finite[0] if all(x in own for own in finite)]
    if not names:
        return [Conditional({}, S.One, list(parts))]
    masses: defaultdict[tuple[Expr, ...], dict[Source, Expr]] = defaultdict(lambda: defaultdict(int))
    seen: dict[Symbol, list[Expr]] = {x: [] for x in names}
    for part, own in zip(parts, finite, strict=True):
        rest = replace(part, blocks=tuple(b for b in part.blocks if not any(b is own[x] for x in names)))
        for atoms in choices([own[x].atoms for x in names]):
            if sign(mass := Mul(*(atom.mass for atom in atoms))):
                masses[tuple(_spelled(atom.point, seen[x]) for x, atom in zip(names, atoms, strict=True))][rest] += mass
    found = []
    for values, shares in masses.items():
        weight = tidy(Add(*(part.weight * mass for part, mass in shares.items())))
        given = [replace(part, weight=tidy(part.weight * mass / weight)) for part, mass in shares.items()]
        found.append(Conditional(dict(zip(names, values, strict=True)), weight, given))
    return found


def _spelled(point: Expr, seen: list[Expr]) -> Expr:
    """The first spelling of this value. Two atoms may meet, as 0 and theta do, and then the classes share them."""
    if point not in seen:
        seen.append(point := next((other for other in seen if not compare(other, point)), point))
    return point
