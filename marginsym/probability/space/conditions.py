"""Shorter conditions for the same set of points, exactly: edges and single points are kept."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations, product

from sympy import Add, And, Basic, Expr, Not, Or, Piecewise, S, Symbol, default_sort_key, oo
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from marginsym.exact.algebra.ring import content, expand
from marginsym.exact.calculus import involves, size
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import RELATIONS, known_sign
from marginsym.probability.space.algebra.formulas import comparison, linear_form

# With more alternatives, a condition is left as it is. They are compared in pairs.
_MOST_ALTERNATIVES = 60
# Elimination can square the number of inequalities at each step. Past this it gives up, and proves nothing.
_MOST_INEQUALITIES = 150

# Relations that all hold.
Conjunction = frozenset[Boolean]
# The coefficients of a linear form, its constant last, and whether it is positive or only nonnegative.
_Inequality = tuple[list[Expr], bool]


def without_cases(condition: Boolean) -> Boolean:
    """With the conditions of each `Piecewise` taken out of the relations, by Shannon's expansion."""
    cases = sorted(condition.atoms(Piecewise), key=default_sort_key)
    if not cases:
        return condition.replace(lambda node: node.is_Relational and not node.free_symbols, _decided)
    test = cases[0].args[0].cond
    yes, no = (without_cases(_given(condition, test, truth)) for truth in (True, False))
    if yes == no:
        return yes
    return Or(And(test, yes), no if yes is S.true else And(Not(test), no))


def _decided(relation: Relational) -> Boolean:
    found = known_sign(relation.lhs - relation.rhs)
    return relation if found is None else S(found in RELATIONS[relation.rel_op])


def _given(node: Basic, test: Boolean, truth: bool) -> Basic:
    if not node.has(Piecewise):
        return node
    if isinstance(node, Piecewise) and node.args[0].cond == test:
        return _given(node.args[0].expr if truth else build.cases([row.args for row in node.args[1:]]), test, truth)
    arguments = [_given(part, test, truth) for part in node.args]
    return node.func(*arguments) if node.is_Add or node.is_Mul or node.is_Pow else build.like(node, arguments)


class Polyhedra:
    """Unions of conjunctions within a `box`. Only linear relations are understood, and any others are carried along."""

    def __init__(self, features: Sequence[Symbol], box: Iterable[Boolean] = ()) -> None:
        self._features, self._box = features, frozenset(box)

    def shortest(self, condition: Boolean) -> Boolean:
        """Without empty alternatives, relations that follow from others, and alternatives that lie within others."""
        if (found := self.alternatives(condition)) is None:
            return condition
        found = sorted({self._essential(own) for own in found}, key=lambda own: default_sort_key(And(*own)))
        while (shorter := self._with_two_joined(found)) is not None:
            found = shorter
        return build.connected(Or, (build.connected(And, own) for own in found))

    def alternatives(self, condition: Boolean) -> list[Conjunction] | None:
        """A disjunctive normal form, without what is seen to be empty. None if it is too long."""
        if isinstance(condition, Not) and not condition.args[0].is_Atom:
            condition = condition.to_nnf(simplify=False)
        if not isinstance(condition, And | Or):
            own = frozenset([self._plain(condition)]) - {S.true}
            return [] if self.is_empty(own) else [own]
        found: list[Conjunction] = [] if isinstance(condition, Or) else [frozenset()]
        for part in sorted(condition.args, key=size):
            if (more := self.alternatives(part)) is None:
                return None
            if isinstance(condition, Or):
                found = [*found, *more]
            else:
                found = [own for a, b in product(found, more) if not self.is_empty(own := a | b)]
            if len(found := [*dict.fromkeys(found)]) > _MOST_ALTERNATIVES:
                return None
        return found

    def _plain(self, relation: Boolean) -> Boolean:
        """A linear one in whole numbers where it can be, with its constant on the right."""
        if (
            not relation.is_Relational
            or linear_form(gap := expand(relation.lhs - relation.rhs), self._features) is None
        ):
            return relation
        if not involves(gap, self._features):
            return _decided(relation)
        constant = gap.xreplace(dict.fromkeys(self._features, S.Zero))
        scale = content(gap if constant.is_Rational and len(gap.free_symbols) > 1 else gap - constant)
        terms = sorted(Add.make_args(gap := expand(gap / scale)), key=lambda term: term.could_extract_minus_sign())
        if constant == 0 and [term.could_extract_minus_sign() for term in terms] == [False, True]:
            return build.relation(terms[0], relation.rel_op, -terms[1])
        return comparison(gap, relation.rel_op, self._features)

    def is_empty(self, relations: Collection[Boolean]) -> bool:
        """By Fourier–Motzkin elimination. False only says that it is not proved."""
        if S.false in relations:
            return True
        rows = [row for relation in (*relations, *self._box) for row in self._inequalities(relation)]
        for column in range(len(self._features)):
            by_sign = {way: [row for row in rows if known_sign(row[0][column]) == way] for way in (-1, 0, 1)}
            if len(by_sign[-1]) * len(by_sign[1]) > _MOST_INEQUALITIES:
                return False
            rows = by_sign[0] + [
                ([expand(b * up[column] - a * down[column]) for a, b in zip(up, down, strict=True)], first or second)
                for (up, first), (down, second) in product(by_sign[1], by_sign[-1])
            ]
        return any(known_sign(form[-1]) in ((-1, 0) if is_strict else (-1,)) for form, is_strict in rows)

    def _inequalities(self, relation: Boolean) -> list[_Inequality]:
        is_known = relation.is_Relational and relation.rel_op != "!=" and not relation.has(oo, -oo)
        if not is_known or (line := linear_form(relation.lhs - relation.rhs, self._features)) is None:
            return []
        form, signs = [line.get(x, S.Zero) for x in (*self._features, None)], RELATIONS[relation.rel_op]
        return [([way * c for c in form], 0 not in signs) for way in (1, -1) if -way not in signs]

    def _implies(self, known: Conjunction, relation: Boolean) -> bool:
        if relation in known or not relation.is_Relational:
            return relation in known
        others = [way for way, signs in (("<", -1), ("==", 0), (">", 1)) if signs not in RELATIONS[relation.rel_op]]
        return all(self.is_empty([*known, build.relation(relation.lhs, way, relation.rhs)]) for way in others)

    def _essential(self, relations: Conjunction) -> Conjunction:
        """The longest go first, and equations last."""
        for relation in sorted(relations, key=lambda own: (own.is_Equality, -size(own), default_sort_key(own))):
            if self._implies(relations - {relation}, relation):
                relations -= {relation}
        return relations

    def _with_two_joined(self, found: list[Conjunction]) -> list[Conjunction] | None:
        """None unless one alternative holds another, or two differ in one relation each, of which one always holds."""
        for first, second in combinations(found, 2):
            rest, both = [own for own in found if own not in (first, second)], first & second
            for inner, outer in ((first, second), (second, first)):
                if all(self._implies(inner, relation) for relation in outer):
                    return [*rest, outer]
            if len(first) == len(second) == len(both) + 1:
                (a,), (b,) = first - both, second - both
                if self._implies(both | {~a}, b):
                    return [*rest, self._essential(both)]
        return None
