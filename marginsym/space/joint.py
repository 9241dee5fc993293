"""The law of several features: a mixture of sources, each of which is a product of independent blocks."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

from flint import fmpq_mat
from sympy import Abs, Add, And, Expr, Matrix, Max, Mul, S, Symbol, cancel, exp, oo, pi, sqrt
from sympy.logic.boolalg import Boolean

from marginsym import laws
from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.algebra.factoring import coefficients
from marginsym.exact.algebra.polynomials import from_fmpq, to_fmpq
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import by_value, compare, is_infinite, sign
from marginsym.exact.solving.pieces import value_at
from marginsym.laws import Density, Gaussian, Mixture, UniformOn
from marginsym.laws.data import LineLaw
from marginsym.laws.named import named_law
from marginsym.space.iterated import Domain

Rows = tuple[tuple[Expr, ...], ...]
_MOST_TERMS = 256


@dataclass(frozen=True)
class Written:
    """A density on a region. That of a uniform law is None until the volume is known."""

    features: tuple[Symbol, ...]
    region: Boolean
    density: Expr | None


Block = LineLaw | Gaussian | Written


@dataclass(frozen=True)
class Source:
    """With probability `weight` the blocks are independent, and the label is `label` if class laws were given."""

    weight: Expr
    blocks: tuple[Block, ...]
    label: int | None = None


def features_of(block: Block) -> tuple[Symbol, ...]:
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
    if Mul(*map(len, options)) > _MOST_TERMS:
        raise Unsupported(f"the law of the features is a mixture of more parts than the limit of {_MOST_TERMS}")
    return product(*options)


def _alternatives(law: object, values: Mapping[Symbol, Expr]) -> Iterator[Source]:
    features = laws.features(law)
    if len(features) == 1:
        yield Source(S.One, (laws.substituted(laws.line_law(law), values),))
    elif isinstance(law, Mixture):
        _require(law.conditions, values, features)
        for weight, part in law.components:
            if sign(share := weight.xreplace(values)):
                yield from sources([part], values, Source(share, ()))
    elif isinstance(law, UniformOn | Density):
        density = law.density.xreplace(values) if isinstance(law, Density) else None
        yield Source(S.One, (Written(features, _without_kinks(law.region.xreplace(values)), density),))
    else:
        normal = laws.gaussian(law)
        _require(normal.conditions, values, features)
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


def _require(conditions: Iterable[Boolean], values: Mapping[Symbol, Expr], features: Sequence[Symbol]) -> None:
    for condition in conditions:
        if not value_at(condition.xreplace(values), features[0], S.Zero):
            raise InvalidInput(f"the law of {', '.join(map(str, features))} needs {condition}")


def marginal(blocks: Iterable[Block], used: Collection[Symbol]) -> tuple[Block, ...]:
    """The blocks that the used features are in. A normal one is cut down to them, and a written one stays whole."""
    found: list[Block] = []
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


def as_gaussian(block: Block) -> Gaussian | None:
    if isinstance(block, LineLaw) and block.name is not None and block.name[0] == "Normal":
        mean, deviation = block.name[1]
        return Gaussian((block.feature,), (mean,), ((deviation**2,),))
    return block if isinstance(block, Gaussian) else None


@lru_cache(16)
def inverted(rows: Rows) -> tuple[Rows, Expr]:
    """The inverse of a regular matrix, and its determinant."""
    if all(entry.is_Rational for row in rows for entry in row):
        numbers = fmpq_mat([[to_fmpq(entry) for entry in row] for row in rows])
        return tuple(tuple(map(from_fmpq, row)) for row in numbers.inv().tolist()), from_fmpq(numbers.det())
    matrix = Matrix(rows)
    determinant = cancel(matrix.det())
    return tuple(tuple(cancel(e / determinant) for e in row) for row in matrix.adjugate().tolist()), determinant


def dot(left: Iterable[Expr], right: Iterable[Expr]) -> Expr:
    pairs = [(a, b) for a, b in zip(left, right, strict=True) if a is not S.Zero and b is not S.Zero]
    if all(a.is_Rational and b.is_Rational for a, b in pairs):
        return from_fmpq(sum((to_fmpq(a) * to_fmpq(b) for a, b in pairs), to_fmpq(S.Zero)))
    return Add(*(a * b for a, b in pairs))


def tilt(normal: Gaussian) -> Expr:
    """The density over that of the centred law with the same covariance."""
    pull = [dot(row, normal.mean) for row in inverted(normal.covariance)[0]]
    return exp(dot(pull, normal.features) - dot(pull, normal.mean) / 2, evaluate=False)


def domains(blocks: Iterable[Block]) -> list[Domain]:
    """Densities that add up to the joint one."""
    return [
        Domain(
            {x: span for part in parts for x, span in part.ranges.items()},
            tuple(condition for part in parts for condition in part.conditions),
            one_exponential(Mul(*(part.density for part in parts))),
        )
        for parts in choices([_domains(block) for block in blocks])
    ]


def _domains(block: Block) -> list[Domain]:
    if isinstance(block, LineLaw):
        if block.atoms or block.lattices:
            raise Unsupported(
                f"beside other features, {block.feature} must have a density or take finitely many values"
            )
        return [Domain({block.feature: (part.low, part.high)}, (), part.density) for part in block.spreads]
    everywhere = dict.fromkeys(block.features, (-oo, oo))
    if isinstance(block, Written):
        return [narrowed(Domain(everywhere, (), block.density or S.One), And.make_args(block.region))]
    precision, determinant = inverted(block.covariance)
    centred = [x - mean for x, mean in zip(block.features, block.mean, strict=True)]
    form = expand(dot(centred, (dot(row, centred) for row in precision)))
    return [Domain(everywhere, (), exp(-form / 2) / sqrt((2 * pi) ** len(centred) * determinant))]


def narrowed(domain: Domain, conditions: Iterable[Boolean]) -> Domain:
    """The part where the conditions hold. Those that bound one feature go into its range."""
    ranges, others = dict(domain.ranges), list(domain.conditions)
    for condition in conditions:
        moving = symbols_of(condition).intersection(ranges)
        ordering = len(moving) == 1 and is_ordering(condition)
        line = coefficients(condition.gts - condition.lts, *moving) if ordering else None
        if line is not None and len(line) == 2 and line[1].is_Rational and not is_infinite(line[0]):
            [x] = moving
            (low, high), end = ranges[x], -line[0] / line[1]
            ranges[x] = (max(low, end, key=by_value), high) if line[1] > 0 else (low, min(high, end, key=by_value))
            if compare(*ranges[x]) >= 0:
                ranges[x] = low, high
                others.append(S.false)
        elif condition is not S.true:
            others.append(condition)
    return replace(domain, ranges=ranges, conditions=tuple(others))


def is_ordering(condition: Boolean) -> bool:
    return bool(condition.is_Relational and condition.rel_op not in ("==", "!="))


def conditions_of(domain: Domain) -> list[Boolean]:
    """The ranges as conditions too."""
    ends = [
        (x, operator, end)
        for x, span in domain.ranges.items()
        for operator, end in zip((">=", "<="), span, strict=True)
    ]
    return [*(build.relation(*end) for end in ends if not is_infinite(end[2])), *domain.conditions]


def edges_of(domain: Domain) -> tuple[Expr, ...]:
    """What is positive inside the domain, for each inequality that bounds it."""
    return tuple(dict.fromkeys(c.gts - c.lts for c in conditions_of(domain) if is_ordering(c)))


def one_exponential(expr: Expr) -> Expr:
    """A product with its exponentials joined."""
    powers = [factor for factor in Mul.make_args(expr) if isinstance(factor, exp)]
    if len(powers) < 2:
        return expr
    return Mul(exp(expand(Add(*(p.args[0] for p in powers)))), *(f for f in expr.args if not isinstance(f, exp)))
