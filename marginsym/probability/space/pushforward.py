"""The law of a statistic of the features, where its density has a closed form."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from sympy import (
    Add,
    Dummy,
    Ei,
    Expr,
    Function,
    Integral,
    Max,
    Min,
    Mul,
    S,
    Symbol,
    acos,
    asin,
    atan,
    besseli,
    besselk,
    betainc,
    denom,
    gamma,
    oo,
    pi,
    sqrt,
)

from marginsym.cells import intervals
from marginsym.errors import Unsupported, brief
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import derivative, involves, size, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import ascending, compare, is_infinite, sign
from marginsym.exact.solving.monotone import branches, inverses
from marginsym.exact.solving.pieces import Piece, coalesced, pieces
from marginsym.laws.data import Atom, LineLaw, Spread
from marginsym.laws.named import named_law
from marginsym.probability.space.algebra.formulas import linear_form
from marginsym.probability.space.algebra.quadrics import quadric
from marginsym.probability.space.algebra.statistic import through
from marginsym.probability.space.change_of_variable import changes_of_variable, worked_density
from marginsym.probability.space.joint import BlockLaw, as_gaussian, domains, features_of, marginal, normal_law
from marginsym.probability.space.normal_forms import extents, has_no_closed_density, moments, normal_quadratic
from marginsym.probability.space.reasons import (
    Derived,
    as_a_sentence,
    by_arcs,
    of_a_change,
    of_a_normal_form,
    of_an_extreme,
    of_normal_squares,
    of_shells,
    told_law,
    without_roots,
)
from marginsym.probability.space.regions.domains import Domain, conditions_of, restricted, whole_space
from marginsym.probability.space.regions.integrals import mass_of
from marginsym.steps import Letter, Maths, Step, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import spliced

_GAMMAS = ("Exponential", "Gamma")
# All but one of the features are integrated out in closed form, which seldom succeeds for more.
_MOST_SOLVED = 4
# In operations. Every later step would be slow on a longer density.
_LARGEST_DENSITY = 400
_BY_OPERATION = {
    Add: "the density of a sum of independent terms is the convolution of theirs",
    Mul: "the density of a product of independent factors is the multiplicative convolution of theirs",
}


def law_of(inner: Expr, blocks: Sequence[BlockLaw], z: Symbol) -> Derived:
    """The law of z = `inner`, which is not constant."""
    own = marginal(blocks, symbols_of(inner))
    if inner == z and isinstance(own[0], LineLaw):
        return Derived(own[0])
    used = symbols_of(inner).intersection(x for block in own for x in features_of(block))
    for method in (_normal, _gamma, _poisson, _radial, _sliced, _of_one, _composed, _solved):
        if method is _composed and (form := normal_quadratic(inner, own)) and has_no_closed_density(form):
            break
        if (found := method(inner, own, used, z)) is not None:
            return found
    raise Unsupported(f"cannot derive the law of {brief(inner)}")


def has_arcs(law: LineLaw) -> bool:
    """Such a density, as where a circle leaves a square, gives longer means than the features do."""
    return any(spread.density.has(asin, acos, atan, betainc) for spread in law.spreads)


def has_bessel_functions(law: LineLaw) -> bool:
    """Means under such a density have no closed form that we can find, although the features may give one."""
    return any(spread.density.has(besseli, besselk) for spread in law.spreads)


def _normal(inner: Expr, blocks: Sequence[BlockLaw], used: frozenset[Symbol], z: Symbol) -> Derived | None:
    if (found := moments([inner], blocks)) is None:
        return None
    [mean], [[variance]] = found
    law = normal_law(z, mean, variance) if sign(variance) else LineLaw(z, atoms=(Atom(mean, S.One),))
    features = [x for block in blocks for x in features_of(block)]
    line = linear_form(inner, features) or {}
    return of_a_normal_form(law, [line.get(x, S.Zero) for x in features], blocks)


def _gamma(inner: Expr, blocks: Sequence[BlockLaw], used: frozenset[Symbol], z: Symbol) -> Derived | None:
    names = [block.name for block in blocks if isinstance(block, LineLaw) and block.name is not None]
    pairs = [(S.One, 1 / given[0]) if name == "Exponential" else given for name, given in names if name in _GAMMAS]
    line = linear_form(inner, used) if len(pairs) == len(blocks) > 1 else None
    if line is None or line[None] is not S.Zero:
        return None
    scales = {tidy(line[features_of(block)[0]] * scale) for block, (_, scale) in zip(blocks, pairs, strict=True)}
    if len(scales) > 1 or sign(*scales) <= 0:
        return None
    law = named_law(z, "Gamma", (Add(*(shape for shape, _ in pairs)), *scales))
    return Derived(law, "independent exponential or gamma terms of one scale add up to a gamma variable of that scale")


def _poisson(inner: Expr, blocks: Sequence[BlockLaw], used: frozenset[Symbol], z: Symbol) -> Derived | None:
    names = [block.name for block in blocks if isinstance(block, LineLaw) and block.name is not None]
    means = [given[0] for name, given in names if name == "Poisson"]
    if not len(means) == len(blocks) > 1 or inner != Add(*used):
        return None
    return Derived(named_law(z, "Poisson", (Add(*means),)), "independent Poisson counts add up to a Poisson count")


def _radial(inner: Expr, blocks: Sequence[BlockLaw], used: frozenset[Symbol], z: Symbol) -> Derived | None:
    """A definite quadratic, if the density is a function of it and of the other features, which are integrated out."""
    features = [x for block in blocks for x in features_of(block) if x in used]
    if len(features) < 2 or (form := quadric(inner, features)) is None:
        return None
    half, spreads = S(len(features)) / 2, []
    shell = half * form.unit * (form.way * (z - form.extreme)) ** (half - 1)
    span = (form.extreme, oo) if form.way > 0 else (-oo, form.extreme)
    for domain in domains(blocks):
        height = through(restricted(domain.density, conditions_of(domain)), inner, features, z)
        if height is None:
            return None
        others = whole_space((x for x in domain.ranges if x not in used), height)
        spreads += [Spread(a, b, shell * value) for a, b, value in _profile(others, z, *span)]
    normals = [normal for block in blocks if (normal := as_gaussian(block)) is not None]
    is_normal = len(normals) == len(blocks)
    retold = partial(of_normal_squares, form, normals[0].covariance[0][0]) if is_normal else partial(of_shells, form)
    return retold(_added(z, spreads, "").law, inner, z)._replace(retold=retold)


def _profile(others: Domain, z: Symbol, low: Expr, high: Expr) -> Sequence[tuple[Expr, Expr, Expr]]:
    """The mass of a domain whose density holds z, on each interval of z."""
    if not others.ranges:
        return pieces(others.density, z, low, high)
    level = Dummy("z")
    whole = replace(others, density=others.density.xreplace({z: level}))
    parts = intervals(level, low, high, lambda _: _closed(mass_of(whole).value))
    return [(a, b, substitute(mass, level, z)) for a, b, mass in parts]


def _sliced(inner: Expr, blocks: Sequence[BlockLaw], used: frozenset[Symbol], z: Symbol) -> Derived | None:
    """A linear form of a uniform point of an ellipsoid."""
    if (found := extents([inner], blocks)) is None:
        return None
    ([middle], [[square]]), half = found, S(len(features_of(blocks[0]))) / 2
    if not sign(square):
        return None
    reach = sqrt(square)
    height = gamma(half + 1) / (sqrt(pi) * gamma(half + S.Half) * square**half)
    spread = Spread(
        tidy(middle - reach), tidy(middle + reach), height * (square - (z - middle) ** 2) ** (half - S.Half)
    )
    noun = "length of the chord" if half == 1 else "size of the slice"
    reason = (
        f"the density of ${{Z}}$ at ${{z}}$ is proportional to the {noun} of the support on which it has that value"
    )
    return Derived(LineLaw(z, (spread,)), step(reason, z=z, Z=random(z)))


def _of_one(inner: Expr, blocks: Sequence[BlockLaw], used: frozenset[Symbol], z: Symbol) -> Derived | None:
    """A function of one feature, or of one statistic, by its monotone branches."""
    moving = [part for part in inner.args if involves(part, used)]
    first = None
    if len(used) == 1 and isinstance(blocks[0], LineLaw):
        law, f = blocks[0], inner
    elif len(moving) == 1:
        first = law_of(moving[0], blocks, Letter("a", str(moving[0])))
        law = first.law
        f = inner.func(*(law.feature if part in moving else part for part in inner.args))
    else:
        return None
    x, spreads, roots, solutions = law.feature, [], set(), []
    for domain in domains([law]):
        for start, stop, density in pieces(domain.density, x, *domain.ranges[x]):
            for branch in (b for low, high, part in pieces(f, x, start, stop) for b in branches(part, x, low, high)):
                if not branch.direction:
                    return None
                for part, root in inverses(branch, z):
                    stretched = substitute(density, x, root) * branch.direction * derivative(root, z)
                    low, high = (part.start, part.stop)[:: branch.direction]
                    spreads.append(Spread(low, high, without_roots(stretched, z, low)))
                    roots.add(root if branch.direction > 0 else None)
                    solutions += [root] * (root not in solutions)
    if first and first.retold and len(roots) == 1 and None not in roots:
        return first.retold(_added(z, spreads, "").law, inner, roots.pop())
    if not (first and first.reason) or len(law.spreads) != 1:
        return _added(z, spreads, of_a_change(inner, x, z, [] if first else solutions))
    reason = spliced(
        "write ${a} = {part}$. {first} That gives it the density ${q}$. Changing the variable to ${z} = {f}$ "
        "multiplies this by the size of the slope of ${a}$ in ${z}$",
        a=x, part=moving[0], first=as_a_sentence(first.reason), q=law.spreads[0].density, z=z, f=f,
    )  # fmt: skip
    return _added(z, spreads, reason)


def _composed(inner: Expr, blocks: Sequence[BlockLaw], used: frozenset[Symbol], z: Symbol) -> Derived | None:
    """A sum, product, maximum or minimum of independent parts, taken two at a time."""
    if not isinstance(inner, Add | Mul | Max | Min) or len(blocks) < 2:
        return None
    # Normal features stay together, since their sum needs no integral.
    normal = {x for block in blocks if as_gaussian(block) for x in features_of(block)}
    reach = set(normal if inner.is_Add and normal and not used <= normal else features_of(blocks[-1]))
    for _ in blocks:
        last = [part for part in inner.args if involves(part, reach)]
        touched = frozenset().union(*map(symbols_of, last))
        reach |= {x for block in blocks if not touched.isdisjoint(features_of(block)) for x in features_of(block)}
    if used <= reach:
        return None
    sides = inner.func(*(part for part in inner.args if part not in last)), inner.func(*last)
    named = [
        (side, law_of(side, blocks, side if side.is_Symbol else Letter(name, str(side))))
        for side, name in zip(sides, "ab", strict=True)
    ]
    pair = [own.law for _, own in named]
    features = [law.feature for law in pair]
    algebraic = any(not any(spread.density.atoms(Function) for spread in law.spreads) for law in pair)
    if not algebraic and any(map(has_arcs, pair)):
        return None  # the search for that antiderivative is long, and in vain
    found = _solved(inner.func(*features), pair, frozenset(features), z)
    if found and isinstance(inner, Max | Min):
        return of_an_extreme(type(inner), found.law, pair)
    if found is None:
        return None

    def integrated(name: Maths, label: object) -> list[Step]:
        """Over one of two features, or else over one of the two parts, after the law of each."""
        if direct := by_arcs(inner, blocks, found.law, name, label) or worked_density(inner, blocks, z, name, label):
            return direct
        new = [(side, own) for side, own in named if side != own.law.feature]
        if not new or not (last := found.integrated(name, label)):
            return []
        names = [maths("{a} = {part}", a=own.law.feature, part=side) for side, own in new]
        text = "Write {names}, so that ${z} = {whole}$, with independent parts."
        parts = (block for _, own in new for block in told_law(own, label))
        return [step(text, names=names, z=z, whole=inner.func(*features)), *parts, *last]

    return Derived(found.law, _BY_OPERATION[type(inner)], integrated=integrated)


def _solved(inner: Expr, blocks: Sequence[BlockLaw], used: frozenset[Symbol], z: Symbol) -> Derived | None:
    """Put the statistic in the place of a feature, and integrate the others out."""
    if sum(len(features_of(block)) for block in blocks) > _MOST_SOLVED:
        return None
    if (changed := changes_of_variable(inner, blocks, used, level := Dummy("z"))) is None:
        return None
    parts = intervals(level, -oo, oo, lambda _: _closed(Add(*(change.density().value for change in changed))))
    spreads = [Spread(low, high, substitute(density, level, z)) for low, high, density in parts]
    reason = step("we change variables so that ${z}$ is one of them, and integrate over the others", z=z)
    return _added(z, spreads, reason)._replace(integrated=partial(worked_density, inner, blocks, z))


def _closed(density: Expr) -> Expr:
    if density.has(Integral, Inverse, Ei) or size(density) > _LARGEST_DENSITY:
        raise Unsupported(f"the density {brief(density)} has no short closed form")
    return density


def _finite_at(density: Expr, z: Symbol, end: Expr) -> Expr:
    """With arctan(a/b) as the complement of arctan(b/a), where the positive root b is 0 at the end."""

    def turned(u: Expr) -> Expr:
        roots = all(part.is_Pow and abs(part.exp) == S.Half for part in Mul.make_args(u))
        return pi / 2 - atan(1 / u) if roots and substitute(denom(u), z, end) == 0 else atan(u)

    return density if is_infinite(end) else density.replace(atan, turned)


def _added(z: Symbol, spreads: Sequence[Spread], reason: str | Step) -> Derived:
    parts = []
    for low, high in pairwise(ascending(end for spread in spreads for end in (spread.low, spread.high))):
        covering = (s.density for s in spreads if compare(s.low, low) <= 0 <= compare(s.high, high))
        parts.append(Piece(low, high, _closed(tidy(_finite_at(Add(*covering), z, low)))))
    return Derived(LineLaw(z, tuple(Spread(*part) for part in coalesced(parts) if part.value is not S.Zero)), reason)
