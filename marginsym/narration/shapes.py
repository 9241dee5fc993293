"""Plain regions by their names, and their areas or volumes by the formulas of school geometry."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, product
from operator import sub
from typing import NamedTuple

from sympy import Abs, Add, Expr, Mul, ProductSet, S, Symbol, Tuple, sqrt
from sympy.logic.boolalg import Boolean

from marginsym.errors import OutOfTime, Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite, known_sign
from marginsym.narration.integrals import iterated
from marginsym.probability.distribution import Mean
from marginsym.probability.space.algebra.formulas import at, linear_form
from marginsym.probability.space.algebra.quadrics import Quadric, quadric
from marginsym.probability.space.regions.domains import Domain, conditions_of, edge_of, edges_of, is_ordering, narrowed
from marginsym.probability.space.regions.integrals import mass_of
from marginsym.steps import Step, joined, maths, step
from marginsym.steps.phrases import spliced
from marginsym.sympy_internals import raw_node

# More boxes than this are left to their integrals.
_MOST_BOXES = 4


class Shape(NamedTuple):
    """A noun phrase, if the region has a name, the sides of an equation that lead to its size, and that size."""

    name: Step | None
    working: Sequence[object]
    size: Expr


def size_noun(dimension: int) -> str:
    return "area" if dimension == 2 else "volume"


def shape_within(base: Domain, conditions: Sequence[Boolean]) -> Shape:
    """The part of a region where some conditions hold. One that has no plain name may be what a plain one leaves."""
    base = Domain(base.ranges, base.conditions)
    own = shape_of(narrowed(base, conditions))
    if own.name is not None or len(conditions) != 1 or not is_ordering(conditions[0]):
        return own
    whole, hole = shape_of(base), shape_of(narrowed(base, [conditions[0].negated]))
    if whole.name is None or hole.name is None or is_infinite(whole.size):
        return own
    name = spliced("{whole} without {hole}", whole=whole.name, hole=hole.name)
    return Shape(name, [maths("{whole} − {hole}", whole=whole.size, hole=hole.size)], own.size)


def shape_of(domain: Domain) -> Shape:
    """For a domain of density 1."""
    if S.false in domain.conditions:
        return Shape(None, (), S.Zero)
    found = mass_of(domain)
    size = tidy(found.value)
    if size is S.Zero:
        return Shape(None, (), size)
    named = _plain(domain, found, size) or _with_a_hole(domain)
    return Shape(*named, size) if named else Shape(None, iterated(found), size)


def plain_shape(base: Domain, conditions: Sequence[Boolean]) -> Shape:
    """As `shape_within`, with no working, and with a name only if the part is one plain shape."""
    domain = narrowed(Domain(base.ranges, base.conditions), conditions)
    if S.false in domain.conditions or (size := tidy((found := mass_of(domain)).value)) is S.Zero:
        return Shape(None, (), S.Zero)
    named = _plain(domain, found, size)
    return Shape(named[0] if named else None, (), size)


Named = tuple[Step, Sequence[object]]


def _plain(domain: Domain, found: Mean, size: Expr) -> Named | None:
    return _boxes(found, list(domain.ranges)) or _round(domain, size) or _polygon(_without_bars(domain))


def _with_a_hole(domain: Domain) -> Named | None:
    """A plain shape without another, as for a ring, or a square that has lost a corner."""
    if not symbols_of(Tuple(*conditions_of(domain))) <= domain.ranges.keys():
        return None  # the two may need new cases of the parameters
    for condition in filter(is_ordering, domain.conditions):
        whole = Domain(domain.ranges, tuple(own for own in domain.conditions if own != condition))
        if not whole.conditions and any(is_infinite(end) for span in whole.ranges.values() for end in span):
            continue
        try:
            found = [(own, mass_of(own)) for own in (whole, narrowed(whole, [condition.negated]))]
        except OutOfTime:
            raise
        except Unsupported:  # without that condition, the region has no bounds
            continue
        sizes = [tidy(mass.value) for _, mass in found]
        if not any(map(is_infinite, sizes)):
            outer, hole = (_plain(*own, size) for own, size in zip(found, sizes, strict=True))
            if outer and hole:
                return spliced("{outer} without {hole}", outer=outer[0], hole=hole[0]), [joined(" − ", sizes)]
    return None


def _without_bars(domain: Domain) -> Domain:
    """A bound on a sum of absolute values, such as |x| + |y| ≤ 1, is one bound for each choice of their signs."""
    found = []
    for condition in domain.conditions:
        bars = condition.atoms(Abs)
        if not (is_ordering(condition) and all(known_sign(edge_of(condition).coeff(own)) == -1 for own in bars)):
            return domain
        choices = product(*((own.args[0], -own.args[0]) for own in bars))
        found += [condition.xreplace(dict(zip(bars, choice, strict=True))) for choice in choices]
    return Domain(domain.ranges, tuple(found))


def _boxes(found: Mean, features: Sequence[Symbol]) -> Named | None:
    boxes = [{x: (low, high) for x, low, high in limits} for _, limits, *_ in found.summands]
    ends = (end for box in boxes for span in box.values() for end in span)
    if not 0 < len(boxes) <= _MOST_BOXES or any(set(box) != set(features) for box in boxes):
        return None
    if any(symbols_of(end).intersection(features) for end in ends):
        return None
    sides = [[tidy(box[x][1] - box[x][0]) for x in features] for box in boxes]
    nouns = ("square", "rectangle") if len(features) == 2 else ("cube", "box")
    noun = nouns[any(len(set(own)) > 1 for own in sides)]
    sets = [raw_node(ProductSet, *(build.interval(*box[x]) for x in features)) for box in boxes]
    if len(boxes) == 1:
        return step(f"the {noun} ${{box}}$", box=sets[0]), ()
    plural = noun + ("es" if noun == "box" else "s")
    return step(f"the union of the {plural} {{sets}}", sets=sets), [joined(" + ", (Mul(*own) for own in sides))]


def _round(domain: Domain, size: Expr) -> Named | None:
    """A region that lies in a ball, or in a half or a quarter of one, and has the size of that, is that."""
    features = list(domain.ranges)
    for condition in filter(is_ordering, domain.conditions):
        form = quadric(-edge_of(condition), features)
        if form is None or form.way < 0 or len(features) > 3:
            continue
        centre = dict(zip(features, form.centre, strict=True))
        flat = [edge for edge in edges_of(domain) if linear_form(edge, features) and vanishes(at(edge, centre))]
        share = S.Half ** len(flat)
        is_square = len(flat) < 2 or all(len(symbols_of(edge) & centre.keys()) == 1 for edge in flat)
        if is_square and vanishes(share * form.unit * (-form.extreme) ** (S(len(features)) / 2) - size):
            return _ball(form, share)
    return None


def _ball(form: Quadric, share: Expr) -> Named | None:
    rows, is_plane = form.inverse, len(form.centre) == 2
    if any(entry is not S.Zero for index, row in enumerate(rows) for entry in row[:index]):
        return None
    axes = [tidy(sqrt(-form.extreme * row[index])) for index, row in enumerate(rows)]
    part = {S.One: "", S.Half: "half of ", S.Half**2: "a quarter of ", S.Half**3: "an eighth of "}[share]
    values = {
        "centre": Tuple(*form.centre),
        "r": axes[0],
        "axes": axes,
        "factor": share * (1 if is_plane else S(4) / 3),
    }
    factor = "{factor}" * (values["factor"] != 1) + "π"
    if len(set(axes)) == 1:
        name = f"{part}the {'disc' if is_plane else 'ball'} with centre ${{centre}}$ and radius ${{r}}$"
        return step(name, **values), [maths(factor + f"·{{r}}{'²' if is_plane else '³'}", **values)] * (
            axes[0] != 1 and not axes[0].is_Symbol and not axes[0].is_Pow
        )
    name = f"{part}the {'ellipse' if is_plane else 'ellipsoid'} with centre ${{centre}}$ and semi-axes {{axes}}"
    return step(name, **values), [maths(factor + "·{product}", product=joined("·", axes), **values)]


def _polygon(domain: Domain) -> Named | None:
    """A triangle, a trapezium whose parallel sides lie along an axis, or a rhombus whose diagonals do."""
    corners = _corners(domain)
    if corners is None or len(corners) not in (3, 4):
        return None
    for axis in (0, 1):
        levels = list(dict.fromkeys(corner[axis] for corner in corners))
        if len(levels) == 2:
            rows = [[corner[1 - axis] for corner in corners if corner[axis] == level] for level in levels]
            bases = [_length(row[0] - row[-1]) for row in rows if len(row) == 2]
            height = _length(levels[0] - levels[1])
            working = maths("½·{base}·{height}", base=joined(" + ", bases), height=height)
            noun = "triangle" if len(corners) == 3 else "trapezium"
            return step(f"the {noun} with the corners {{corners}}", corners=corners), [working]
    spans = [[corner[axis] for corner in corners] for axis in (0, 1)]
    middles = [tidy(Add(*own) / len(own)) for own in spans]
    if len(corners) == 4 and all(own.count(middle) == 2 for own, middle in zip(spans, middles, strict=True)):
        diagonals = [_length(sub(*(end for end in own if end != m))) for own, m in zip(spans, middles, strict=True)]
        return step("the rhombus with the corners {corners}", corners=corners), [joined("·", [maths("½"), *diagonals])]
    return (step("the triangle with the corners {corners}", corners=corners), ()) if len(corners) == 3 else None


def _length(gap: Expr) -> Expr:
    return tidy(-gap if known_sign(gap) == -1 else gap if known_sign(gap) == 1 else abs(gap))


def _corners(domain: Domain) -> list[Tuple] | None:
    """Those of a region of the plane that only lines bound. None if that takes a new case of the parameters."""
    features, edges = list(domain.ranges), edges_of(domain)
    lines = [line for edge in edges if (line := linear_form(edge, features))]
    if len(features) != 2 or len(lines) < len(edges) or not all(map(is_ordering, domain.conditions)):
        return None
    rows, found = [[line.get(key, S.Zero) for key in (*features, None)] for line in lines], []
    for (a, b, e), (c, d, f) in combinations(rows, 2):
        if vanishes(determinant := a * d - b * c):
            continue
        corner = Tuple(tidy((b * f - d * e) / determinant), tidy((c * e - a * f) / determinant))
        signs = [known_sign(tidy(at(edge, dict(zip(features, corner, strict=True))))) for edge in edges]
        if -1 not in signs and (None in signs or known_sign(determinant) is None):
            return None
        found += [corner] * (-1 not in signs and corner not in found)
    return found
