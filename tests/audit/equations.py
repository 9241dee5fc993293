"""Each chain of equations holds, and so no name gets two values.

A chain with free letters may be meant for a range that only its words give. So it passes if it holds at two random
points, which a wrong formula all but never does.
"""

import math
import random
import re
from contextlib import suppress
from itertools import pairwise

from sympy import Rational, S

from audit.formulas import NO_VALUE, Reader, Unknown, bare, split, text_of
from marginsym.render.tree.boxes import Fenced, kind
from marginsym.render.writers.text_maths import line

POINTS = 400
# Quadrature and a difference quotient are good to the first of these, and sums of four-digit decimals to the second.
EXACTLY, ROUGHLY = 1e-6, 2e-3
# Within a sentence, only these words introduce a name. After others an equation is a condition.
INTRODUCES = re.compile(r"\b([Ww]rite|Let|Here|Suppose that|with|log odds are)\b")
# They are free in every derivation, and a sentence never defines them.
LEVEL, STATISTICS = "t", ("η", "M")


def false_equations(page):
    """The faults, and the number of equations that could be checked."""
    audit = _Audit(page)
    for formula in page.formulas:
        audit.read(formula)
    return audit.faults, audit.checked


def points_for(page, letters, seed=0):
    """Values of some letters, of all sizes, within what each symbol assumes."""
    chance = random.Random(seed)

    def value(letter):
        symbol = page.parameters.get(letter)
        way = 1 if symbol is not None and symbol.is_nonnegative else chance.choice((1, 1, -1))
        if (symbol is not None and symbol.is_integer) or (letter in page.features and chance.random() < 0.3):
            return way * chance.randint(2, 7)
        return way * chance.choice((chance.random(), chance.random(), 6 * chance.random(), 10 ** -chance.uniform(0, 3)))

    return ({letter: value(letter) for letter in sorted(letters)} for _ in range(POINTS if letters else 1))


def clauses_of(row):
    """The statements in a row, which commas, wide spaces and words keep apart."""
    return [bare(part) for part in split(row, lambda box: kind(box) in ("comma", "words"))[0] if bare(part)]


class _Audit:
    def __init__(self, page):
        self.page, self.faults, self.checked = page, [], 0
        self.variables = {*page.features, *page.parameters, LEVEL}
        # The names that are defined, and the values of quantities such as R(g), now and before the first case.
        self.names, self.quantities, self.general = {}, {}, None
        # The parameters that the case at hand fixes.
        self.supposed = {}
        # The inequalities that it supposes, each with its letters.
        self.bounds = []

    def read(self, formula):
        if formula.is_fresh or formula.sentence.startswith(("Suppose", "Given")):
            self._leave_the_case(formula)
        if formula.sentence.startswith("Suppose") and re.search("[<≤>≥]", line(formula.row)):
            with suppress(Unknown):
                reader = Reader(self.names, self.variables)
                self.bounds.append((reader.condition(formula.row), reader.used))
        if any(text_of(box) == "⇔" for box in formula.row):
            self._equivalence(formula.row)
        elif not any(text_of(box) == "or" for box in formula.row):
            for clause in clauses_of(formula.row):
                self._chain(clause, formula)
            if "and 0 elsewhere" in line(formula.row):
                self._confine(clauses_of(formula.row))

    def _confine(self, clauses):
        """Densities that were each given on a range of their own."""
        for definition, where in pairwise(clauses):
            name = _head(split(definition, lambda box: text_of(box) == "=")[0][0])[0]
            if name in self.names and re.search("[<≤>≥]", line(where)):
                (parameters, inside, free), holds = self.names[name], Reader({}, self.variables).condition(where)
                self.names[name] = parameters, lambda at, f=inside, holds=holds: f(at) if holds(at) else 0, free

    def _leave_the_case(self, formula):
        if self.general is not None and formula.is_fresh:
            self.supposed, self.bounds = {}, []
            self.names, self.quantities = (dict(own) for own in self.general)
        if formula.sentence.startswith("Suppose") and self.general is None:
            self.general = dict(self.names), dict(self.quantities)

    def _points(self, letters):
        for at in points_for(self.page, letters.union(*(free for _, free in self.supposed.values()))):
            if (fixed := _values([function for function, _ in self.supposed.values()], at)) is not None:
                yield at | dict(zip(self.supposed, fixed, strict=True))

    def _equivalence(self, row):
        """Inequalities that are said to be equivalent may differ outside the support, but not at most points."""
        reader = Reader(self.names, self.variables)
        parts = (
            split(part, lambda box: text_of(box) == "≈")[0][0] for part in split(row, lambda b: text_of(b) == "⇔")[0]
        )
        try:
            conditions = [reader.condition(part) for part in parts]
        except Unknown:
            return
        points = self._points(reader.used.union(*(letters for _, letters in self.bounds)))
        within = (at for at in points if all(_values([holds for holds, _ in self.bounds], at) or [not self.bounds]))
        truths = [own for at in within if self._is_assumed(at) and (own := _values(conditions, at))]
        self.checked += 1
        if sum(len(set(own)) > 1 for own in truths) > len(truths) / 2:
            self.faults.append(f"not equivalent: {line(row)}")

    def _is_assumed(self, at):
        """Whether the model's own conditions allow these values of its parameters."""
        values = {symbol: Rational(at[letter]) for letter, symbol in self.page.parameters.items() if letter in at}
        with suppress(TypeError):
            return not values or self.page.model.conditions.xreplace(values) is not S.false
        return False

    def _chain(self, clause, formula):
        sides, relations = split(clause, lambda box: kind(box) == "relation")
        signs = [text_of(relation) for relation in relations]
        # What follows another relation, as in a = b ≠ 0, is left alone.
        count = next((index for index, sign in enumerate(signs) if sign not in ("=", "≈")), len(signs))
        if not count:
            return
        sides, signs = [bare(side) for side in sides[: count + 1]], ["=", *signs[:count]]
        name, parameters = _head(sides[0])
        is_inline = formula.place != "display"
        introduces = not is_inline or (formula.place == "inline" and INTRODUCES.search(formula.sentence))
        if is_inline and name in (*STATISTICS, LEVEL, *self.page.features):
            introduces = "Write" in formula.sentence
        reader = Reader(
            {own: self.names[own] for own in self.names.keys() - {*parameters}}, {*self.variables, *parameters}
        )
        found = [self._side(reader, side) for side in sides]
        if len(sides[0]) == 1 and isinstance(sides[0][0], Fenced) and sides[0][0].left == "(":
            found[0] = None  # the argument of a name in words, as in ROC(u)
        is_new = name is not None and introduces and (is_inline or found[0] is None)
        # A name in words, such as FPR, is no part of its clause.
        is_a_quantity = found[0] is None and not is_inline and bool(sides[0])
        if is_new or self._is_a_condition(sides, found, is_inline):
            found[0] = None
        known = [(own, "≈" in signs[: place + 1]) for place, own in enumerate(found) if own is not None]
        if len(known) > 1:
            self._check(known, clause)
        exact = [own for own, is_rough in known if not is_rough]
        if exact and is_new and name in self.page.parameters:
            self.supposed = {**self.supposed, name: exact[-1]}
        elif exact and is_new:
            self.names = {**self.names, name: (parameters, exact[-1][0], exact[-1][1] - {*parameters})}
        elif (
            exact
            and is_a_quantity
            and LEVEL not in line(sides[0])
            and exact[-1][1] <= {*self.page.parameters} - {LEVEL}
        ):
            self.quantities[line(sides[0])] = exact[-1]

    def _side(self, reader, side):
        """Its function and its free letters, or None."""
        if line(side) in self.quantities:
            return self.quantities[line(side)]
        terms, signs = split(side, lambda box: kind(box) == "plus")
        if [*map(text_of, signs)] == ["−"] and line(terms[1]) in self.quantities:
            if (first := self._side(reader, terms[0])) is None:
                return None
            second = self.quantities[line(terms[1])]
            return (lambda at: first[0](at) - second[0](at)), first[1] | second[1]
        reader.used = set()
        try:
            return reader.value(side), reader.used
        except Unknown:
            return None

    def _is_a_condition(self, sides, found, is_inline):
        """Whether its first side is to be solved for a letter, as in cos x = x and η(x) = 1/2, or its second."""
        if found[0] is None or line(sides[0]) in self.quantities:
            return False
        if not found[0][1]:
            return is_inline and len(found) == 2 and found[1] is not None and bool(found[1][1])
        has_a_name = any(line((box,)) in self.names for box in sides[0])
        return is_inline or not has_a_name

    def _check(self, known, clause):
        functions, letters = [own[0] for own, _ in known], set().union(*(own[1] for own, _ in known))
        tolerances = [ROUGHLY if is_rough else EXACTLY for _, is_rough in known[1:]]
        agreed, tried = 0, []
        for at in self._points(letters):
            if values := _values(functions, at):
                tried.append(values)
                pairs = zip(pairwise(values), tolerances, strict=True)
                agreed += all(math.isclose(a, b, rel_tol=close, abs_tol=1e-8) for (a, b), close in pairs)
            if agreed == (2 if letters else 1):
                break
        self.checked += bool(tried)
        if tried and not agreed and (not letters or len(tried) > POINTS // 20):
            self.faults.append(f"false: {line(clause)}; at one point the sides are {tried[0]}")


def _values(functions, at):
    try:
        values = [function(at) for function in functions]
    except (*NO_VALUE, KeyError):
        return None
    return values if all(isinstance(value, int | float) and math.isfinite(value) for value in values) else None


def _head(side):
    """The name and the parameters of a side such as s₁ or q(x). None if it is no such thing."""
    if not side or kind(side[0]) != "letter" or getattr(side[0], "above", ()) or len(side) > 2:
        return None, ()
    if len(side) == 1:
        return line(side), ()
    if not isinstance(side[1], Fenced) or side[1].left != "(":
        return None, ()
    parts = split(side[1].body, lambda box: kind(box) == "comma")[0]
    names = tuple(map(line, parts))
    is_plain = all(len(part) == 1 and kind(part[0]) in ("letter", "name") for part in parts)
    return (line(side[:1]), names) if is_plain and not any(name.startswith("g") for name in names) else (None, ())
