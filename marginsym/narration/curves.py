"""The names of the curves and surfaces of degree 1 and 2, and their equations with the squares completed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from sympy import Add, And, ConditionSet, Expr, Interval, Mul, Or, S, Set, Symbol, Tuple, sqrt
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from marginsym.exact.algebra.factoring import factors
from marginsym.exact.algebra.ring import content
from marginsym.exact.calculus import involves
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import is_infinite, known_sign
from marginsym.narration.likelihoods import without_roots
from marginsym.narration.normal import is_spherical
from marginsym.probability.space.algebra.formulas import at, linear_form, polynomial_terms, variables_of
from marginsym.probability.space.algebra.matrices import determinant, dot
from marginsym.probability.space.algebra.quadrics import quadratic_parts, vertex
from marginsym.probability.space.regions.domains import is_ordering
from marginsym.probability.space.sets import lifted, points_where
from marginsym.steps import Evaluated, Maths, Step, maths, step
from marginsym.steps.phrases import added, spliced, weighted


def flat_name(dimension: int) -> str:
    return {2: "line", 3: "plane"}.get(dimension, "hyperplane")


def by_falling_degree(terms: Mapping[Expr, Expr], features: Sequence[Symbol]) -> Maths:
    """A polynomial from the coefficient of each monomial, with the constant last."""

    def place(monomial: Expr) -> tuple[int, ...]:
        powers = [int(monomial.as_powers_dict().get(x, 0)) for x in features]
        return sum(powers), *powers

    found = (tidy(terms[monomial]) * monomial for monomial in sorted(terms, key=place, reverse=True))
    return added(part for term in found if term is not S.Zero for part in Add.make_args(term))


def in_squares(polynomial: Expr, centres: Mapping[Symbol, Expr]) -> Maths | None:
    """A quadratic without mixed terms, in completed squares. A feature that has none is measured from its centre.

    None if there is no square to complete.
    """
    terms = polynomial_terms(polynomial, centres, 2) or {}
    terms = {key: own for key, weight in terms.items() if (own := tidy(weight)) is not S.Zero}
    squared = [x for x in centres if (x, x) in terms]
    if any(len(set(key)) > 1 for key in terms) or not all(known_sign(terms[x, x]) for x in squared):
        return None
    if not any((x,) in terms for x in squared):
        return None
    plain = [x for x in centres if (x,) in terms and x not in squared]
    origin = {**centres} | {x: tidy(-terms.get((x,), S.Zero) / (2 * terms[x, x])) for x in squared}
    parts: list[tuple[Expr, object]] = [(terms[x, x], (x - origin[x]) ** 2) for x in squared]
    parts += [(terms[x,], x if origin[x] is S.Zero else maths("({gap})", gap=x - origin[x])) for x in plain]
    constants = sorted(Add.make_args(tidy(at(polynomial, origin))), key=lambda own: not own.is_Rational)
    ways = {own: -S.One if own.could_extract_minus_sign() else S.One for own in constants if own is not S.Zero}
    return weighted([*parts, *((way, way * own) for own, way in ways.items())])


def curve_name(edge: Expr, features: Sequence[Symbol]) -> Step | None:
    """A noun phrase for the set where `edge` is 0. None if it is flat, or has no one plain name."""
    if (terms := polynomial_terms(edge, features, 2)) is None or not variables_of([edge], features):
        return None
    if all(len(key) < 2 for key in terms):
        return None
    rows, slope = quadratic_parts(terms, features)
    constant = terms.get((), S.Zero)
    if len(features) > 3 or (turn := known_sign(tidy(determinant(rows)))) is None:
        return None
    if not turn:
        bordered = [*([*row, b / 2] for row, b in zip(rows, slope, strict=True)), [*(b / 2 for b in slope), constant]]
        return step("a parabola") if len(features) == 2 and known_sign(tidy(determinant(bordered))) else None
    centre, extreme = vertex(rows, slope, constant)
    values = {"centre": Tuple(*map(tidy, centre))}
    if len(features) == 2 and turn < 0:
        noun = {None: None, 0: "a pair of lines through"}.get(known_sign(extreme), "a hyperbola with centre")
        return step(f"{noun} ${{centre}}$", **values) if noun else None
    way = known_sign(rows[0][0])
    is_definite = way and known_sign(tidy(determinant([row[:2] for row in rows[:2]]))) == 1 and turn == way ** len(rows)
    if not is_definite or known_sign(-way * extreme) != 1:  # type: ignore[operator]
        return None
    if is_spherical(rows):
        noun = "circle" if len(features) == 2 else "sphere"
        radius = Evaluated(sqrt(tidy(-extreme / rows[0][0])))
        return step(f"the {noun} with centre ${{centre}}$ and radius ${{r}}$", r=radius, **values)
    return step(f"an {'ellipse' if len(features) == 2 else 'ellipsoid'} with centre ${{centre}}$", **values)


def with_squares(relation: Boolean, features: Sequence[Symbol]) -> Boolean:
    """A quadratic condition without mixed terms, in completed squares. It is solved for a feature that has none."""
    terms = polynomial_terms(relation.lhs - relation.rhs, features, 2) if relation.is_Relational else None
    if terms is not None and any(len(set(key)) > 1 for key in terms):
        return _as_a_product(relation, features)
    if terms is None or all(len(key) < 2 for key in terms):
        return relation
    squared = [x for x in features if (x, x) in terms]
    plain = [x for x in features if (x,) in terms and x not in squared]
    shifts = {x: tidy(terms.get((x,), S.Zero) / (2 * terms[x, x])) for x in squared}
    constant = terms.get((), S.Zero) - Add(*(terms[x, x] * shift**2 for x, shift in shifts.items()))
    scales = [terms[x, x] for x in squared]
    unit = terms[plain[-1],] if plain else scales[0]
    if not plain and all(scale.is_Rational for scale in scales):
        unit = content(Add(*(scale * x for scale, x in zip(scales, squared, strict=True)))) * known_sign(max(scales))
    if not (way := known_sign(unit)):
        return relation
    squares = Add(*(tidy(terms[x, x] / unit) * (x + shifts[x]) ** 2 for x in squared))
    operator = relation.rel_op if way > 0 else relation.rel_op.translate(str.maketrans("<>", "><"))
    if not plain:
        return build.relation(squares, operator, tidy(-constant / unit))
    others = Add(*(tidy(terms[x,] / unit) * x for x in plain[:-1]))
    return build.relation(plain[-1], operator, tidy(-constant / unit) - squares - others)


def _as_a_product(relation: Boolean, features: Sequence[Symbol]) -> Boolean:
    """Of two linear forms, if it is multiplied out."""
    scale, parts = factors(relation.lhs - relation.rhs)
    lines = [part for part, power in parts if power == 1 and involves(part, features)]
    if len(lines) != 2 or len(parts) != 2 or not (way := known_sign(scale)) or len(Add.make_args(relation.lhs)) < 3:
        return relation
    return build.relation(Mul(*lines), (relation if way > 0 else relation.reversed).rel_op, S.Zero)


def without_a_common_weight(relation: Boolean, features: Sequence[Symbol]) -> Boolean:
    """A linear inequality, divided by a weight such as ln 3 or μ if the others are whole multiples of it."""
    line = linear_form(relation.lhs - relation.rhs, features) if is_ordering(relation) else None
    weights = [(line or {}).get(x, S.Zero) for x in features]
    unit = next((own for own in weights if own is not S.Zero), S.One)
    shares = [tidy(own / unit) for own in weights]
    if line is None or unit.is_Rational or not all(own.is_Integer for own in shares) or not (way := known_sign(unit)):
        return relation
    operator = (relation if way > 0 else relation.reversed).rel_op
    return build.relation(dot(shares, features), operator, tidy(-line[None] / unit))


def facing_one_way(found: Set, features: Sequence[Symbol]) -> Set:
    """With a positive first term in each inequality, so that the two sides of a boundary have one formula."""

    def turned(relation: Relational) -> Boolean:
        terms = polynomial_terms(relation.lhs - relation.rhs, features, 2)
        keys = sorted(terms or (), key=lambda key: (-len(key), [*map(features.index, key)]))
        if not terms or known_sign(terms[keys[0]]) != -1:
            return relation
        left, right = relation.args[::-1] if involves(relation.rhs, features) else (-relation.lhs, -relation.rhs)
        return build.relation(left, relation.reversed.rel_op, right)

    def rebuilt(condition: Boolean) -> Boolean:
        if isinstance(condition, And | Or):
            return build.connected(type(condition), [*map(rebuilt, condition.args)])
        return with_squares(turned(condition), features) if isinstance(condition, Relational) else condition

    if not isinstance(found, ConditionSet):
        return found
    return build.like(found, [found.sym, rebuilt(found.condition), found.base_set])


def shown_set(found: Set, condition: Boolean, features: Sequence[Symbol]) -> Set:
    """A set that was built from a condition, with the squares of that completed."""
    if not isinstance(found, ConditionSet):
        return found
    parts = [
        without_roots(with_squares(part, features)) if part == condition else part
        for part in And.make_args(found.condition)
    ]
    sides = found.base_set.args
    is_a_box = len(sides) == len(features) and all(isinstance(side, Interval) for side in sides)
    if is_a_box and parts[1:] and len(set(sides)) > 1 and any(is_infinite(end) for s in sides for end in s.args[:2]):
        # Such a box is only some of the edges of the support, as of a triangle.
        return points_where(build.connected(And, [*parts, *map(lifted, sides, features)]), features)
    return build.like(found, [found.sym, build.connected(And, parts), found.base_set])


def the_region(lead: Step, found: Set, condition: Boolean, features: Sequence[Symbol]) -> Iterator[Step]:
    """The Bayes region, which is where a condition holds, and the curve that bounds it."""
    yield spliced("{lead}", "{{g^* = ⊕}} = {found}.", lead=lead, found=shown_set(found, condition, features))
    edge = condition.lhs - condition.rhs if condition.is_Relational else None
    if edge is not None and isinstance(found, ConditionSet) and (curve := curve_name(edge, features)) is not None:
        is_whole = isinstance(found, ConditionSet) and found.condition == condition
        is_whole = is_whole and all(side is S.Reals for side in found.base_set.args)
        yield spliced(f"The decision boundary {'is' if is_whole else 'lies on'} {{curve}}.", curve=curve)


def the_boundary(found: Set, condition: Boolean, features: Sequence[Symbol]) -> Step:
    """The decision boundary of the set where a condition holds."""
    if found is S.EmptySet:
        return step("The decision never changes within the support, so the decision boundary is empty.")
    equation = build.relation(condition.lhs, "==", condition.rhs) if condition.is_Relational else condition
    is_named = condition.is_Relational and curve_name(condition.lhs - condition.rhs, features) is not None
    text = "As a set, it is" if is_named else "The decision boundary, where the prediction changes, is"
    return step(text, "B = {found}.", found=shown_set(found, equation, features))
