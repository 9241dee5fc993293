"""The value of a printed formula, read by the usual conventions."""

import math
import operator
import warnings
from itertools import pairwise

from scipy import integrate, special

from marginsym.render.tree.boxes import Binomial, Brace, Fenced, Fraction, Glyph, Radical, Scripted, kind
from marginsym.render.writers.text_maths import line

FUNCTIONS = {
    **{name: getattr(math, name) for name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc")},
    **{f"arc{name}": getattr(math, f"a{name}") for name in ("sin", "cos", "tan")},
    **{f"ar{name}": getattr(math, f"a{name}") for name in ("sinh", "cosh", "tanh")},
    "ln": math.log,
    "log₂": math.log2,
    "min": min,
    "max": max,
    "sgn": lambda u: (u > 0) - (u < 0),
    "Φ": special.ndtr,
    "Φ⁻¹": special.ndtri,
    "erf⁻¹": special.erfinv,
    "Ei": special.expi,
}
RELATIONS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge, "=": operator.eq, "≠": operator.ne}
CONSTANTS = {"e": math.e, "π": math.pi, "∞": math.inf}
# A formula has no value at a point.
NO_VALUE = (ArithmeticError, ValueError, TypeError, integrate.IntegrationWarning)
# The sums here fall at least geometrically, and a longer one would pass the largest factorial among floats.
TERMS = 150


class Unknown(Exception):
    """The formula has a name or a notation with no value that we know."""


def split(row, is_cut):
    """The runs between some boxes, and those boxes."""
    cuts = [-1, *(index for index, box in enumerate(row) if is_cut(box)), len(row)]
    return [row[a + 1 : b] for a, b in pairwise(cuts)], [row[index] for index in cuts[1:-1]]


def text_of(box):
    return box.text.strip() if isinstance(box, Glyph) else None


def bare(row):
    """Without the spaces and the punctuation at its ends."""
    while row and kind(row[-1]) in ("comma", "gap"):
        row = row[:-1]
    return bare(row[1:]) if row and kind(row[0]) == "gap" else row


class Reader:
    """Turns rows into functions of a dict of values. `names` has each name's parameters, function and letters.

    The `variables` are the letters that may stay free, and `used` collects those that do.
    """

    def __init__(self, names, variables):
        self.names, self.variables, self.used = names, set(variables), set()
        # The variable of the last integral, in which an antiderivative is written.
        self.integrated = None

    def value(self, row):
        row = tuple(box for box in bare(row) if kind(box) != "gap")
        terms, signs = split(row, lambda box: kind(box) == "plus")
        if any(text_of(sign) not in "+−" for sign in signs):
            raise Unknown
        parts = [self._term(list(term)) for term in terms]
        ways = [1, *(1 if text_of(sign) == "+" else -1 for sign in signs)]
        return lambda at: sum(way * part(at) for way, part in zip(ways, parts, strict=True))

    def condition(self, row):
        row = bare(row)
        for word, joined in (("or", any), ("and", all)):
            if len(clauses := split(row, lambda box, word=word: text_of(box) == word)[0]) > 1:
                parts = [self.condition(clause) for clause in clauses]
                return lambda at, parts=parts, joined=joined: joined(part(at) for part in parts)
        if len(row) == 1 and isinstance(row[0], Fenced):
            return self.condition(row[0].body)
        if [*map(text_of, row)] == ["otherwise"]:
            return lambda at: True
        sides, relations = split(row, lambda box: kind(box) == "relation")
        if not relations or any(text_of(relation) not in RELATIONS for relation in relations):
            raise Unknown
        tests = [*zip((RELATIONS[text_of(sign)] for sign in relations), pairwise(map(self.value, sides)), strict=True)]
        return lambda at: all(test(left(at), right(at)) for test, (left, right) in tests)

    def _term(self, rest):
        if not rest:
            raise Unknown
        if kind(rest[0]) == "sign":
            way, term = {"−": -1, "+": 1}.get(text_of(rest[0])), self._term(rest[1:])
            if way is None:
                raise Unknown
            return lambda at: way * term(at)
        factors = []
        while rest:
            divides = kind(rest[0]) == "slash"
            del rest[: kind(rest[0]) in ("slash", "times")]
            factors.append((self._factor(rest), -1 if divides else 1))
        return lambda at: math.prod(factor(at) ** power for factor, power in factors)

    def _factor(self, rest):
        """Takes one factor off the list."""
        if not rest:
            raise Unknown
        box = rest.pop(0)
        if kind(box) == "large":
            return self._large(box, rest)
        found = {"function": self._call, "letter": self._name, "name": self._name}.get(kind(box), self._group)(
            box, rest
        )
        if rest and text_of(rest[0]) == "!":
            del rest[0]
            return lambda at: math.gamma(found(at) + 1)
        return found

    def _raised(self, base, box):
        if not isinstance(box, Scripted) or not box.above:
            return base
        power = self.value(box.above)
        return lambda at: math.pow(base(at), power(at))

    def _group(self, box, rest):
        match box:
            case Glyph(text, "number"):
                return lambda at: float(text)
            case Scripted(Fenced("[", body, "]"), low, high) if low and high:
                return self._between_limits(body, self.value(low), self.value(high))
            case Scripted(base, (), _):
                return self._raised(self._group(base, rest), box)
            case Fraction(top, bottom):
                return _applied(operator.truediv, self.value(top), self.value(bottom))
            case Binomial(top, bottom):
                return _applied(special.binom, self.value(top), self.value(bottom))
            case Radical(body):
                return _applied(math.sqrt, self.value(body))
            case Fenced(left, body, right) if left + right in ("()", "||", "⌊⌋", "⌈⌉"):
                return _applied({"(": float, "|": abs, "⌊": math.floor, "⌈": math.ceil}[left], self.value(body))
            case Brace(rows):
                cases = [(self.value(formula), self.condition(holds)) for formula, holds in rows]
                return lambda at: next((formula(at) for formula, holds in cases if holds(at)), math.nan)
        raise Unknown

    def _arguments(self, brackets):
        return [self.value(part) for part in split(brackets.body, lambda box: kind(box) == "comma")[0]]

    def _call(self, box, rest):
        name = line((box,))
        if name not in FUNCTIONS and isinstance(box, Scripted) and box.above:
            return self._raised(self._call(Scripted(box.base, box.below) if box.below else box.base, rest), box)
        if name not in FUNCTIONS or name in self.variables or not rest:
            raise Unknown
        brackets = rest[0].base if isinstance(rest[0], Scripted) else rest[0]
        if isinstance(brackets, Fenced) and brackets.left in "({":
            return self._raised(_applied(FUNCTIONS[name], *self._arguments(brackets)), rest.pop(0))
        return _applied(FUNCTIONS[name], self._factor(rest))

    def _name(self, box, rest):
        stem = box.base if isinstance(box, Scripted) else box
        name = line((Scripted(stem, box.below),) if isinstance(box, Scripted) and box.below else (stem,))
        is_derivative = bool(rest) and text_of(rest[0]) == "′"
        del rest[:is_derivative]
        if name not in self.names or is_derivative > len(self.names[name][0]):
            if is_derivative or (name not in self.variables and name not in CONSTANTS):
                raise Unknown
            self.used |= {name} & self.variables
            return self._raised(lambda at: at[name] if name in at else CONSTANTS[name], box)
        parameters, function, free = self.names[name]
        self.used |= free
        brackets = rest and (rest[0].base if isinstance(rest[0], Scripted) else rest[0])
        if not (parameters and isinstance(brackets, Fenced) and brackets.left == "("):
            # η(z) without its argument is no function of a free z, if z stands for a statistic of the features.
            if is_derivative or not {*parameters} <= self.variables:
                raise Unknown
            self.used |= {*parameters}
            return self._raised(function, box)
        # With a sum or a power after it, as in η(1 − η), the brackets hold a factor.
        if name in line(brackets.body):
            raise Unknown
        arguments = self._arguments(brackets)
        if len(arguments) != len(parameters):
            raise Unknown

        def call(at, shift=0):
            return function({**at, **{p: own(at) + shift for p, own in zip(parameters, arguments, strict=True)}})

        def slope(at, h=1e-6):
            """Of fourth order, which a narrow peak needs."""
            return (8 * (call(at, h) - call(at, -h)) - (call(at, 2 * h) - call(at, -2 * h))) / (12 * h)

        return self._raised(slope if is_derivative else call, rest.pop(0))

    def _bound(self, variable, row):
        """The function of a formula in which the variable is bound."""
        names = {name: own for name, own in self.names.items() if name != variable}
        inner = Reader(names, {*self.variables, variable})
        function = inner.value(tuple(row)) if row else lambda at: 1
        self.used |= inner.used - {variable}
        return lambda at, point: function({**at, variable: point})

    def _large(self, box, rest):
        if not isinstance(box, Scripted) or not (box.below and box.above):
            raise Unknown
        high = self.value(box.above)
        if text_of(box.base) == "∑" and len(box.below) > 2 and text_of(box.below[1]) == "=":
            low, term = self.value(box.below[2:]), self._bound(line(box.below[:1]), rest)
            rest.clear()
            return lambda at: _sum(lambda k: term(at, k), low(at), high(at))
        ends = [index for index, own in enumerate(rest) if kind(own) == "differential"]
        if text_of(box.base) != "∫" or len(ends) != 1 or ends[0] + 1 == len(rest):
            raise Unknown
        self.integrated = line((rest[ends[0] + 1],))
        low, integrand = self.value(box.below), self._bound(self.integrated, rest[: ends[0]])
        del rest[: ends[0] + 2]
        return lambda at: _integral(lambda point: integrand(at, point), low(at), high(at))

    def _between_limits(self, body, low, high):
        if self.integrated is None:
            raise Unknown
        function = self._bound(self.integrated, body)

        def limit(at, end, way):
            near = (end,) if math.isfinite(end) else ()
            for point in (*near, *(point + way * 1e-13 for point in near), *(-way * far for far in (1e9, 500, 25))):
                try:
                    return function(at, point)
                except NO_VALUE:
                    if near and point != end:
                        raise
            raise ValueError

        return lambda at: limit(at, high(at), -1) - limit(at, low(at), 1)


def _applied(function, *arguments):
    return lambda at: float(function(*(argument(at) for argument in arguments)))


def _sum(term, low, high):
    if low % 1:
        raise ValueError
    if high - low <= TERMS:
        return sum(term(k) for k in range(math.ceil(low), math.floor(high) + 1))
    terms = [term(math.ceil(low) + k) for k in range(TERMS)]
    if abs(terms[-1]) > 1e-11:
        raise ValueError
    return sum(terms)


def _integral(integrand, low, high):
    def tamed(point):
        try:
            return integrand(point)
        except (OverflowError, ZeroDivisionError):  # far out in a tail
            return 0

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        # A narrow peak at an end escapes the first nodes, unless the range is cut near there.
        cuts = [low + (high - low) * share for share in (1e-3, 1 - 1e-3)] if math.isfinite(high - low) else None
        return integrate.quad(tamed, low, high, limit=100, points=cuts)[0]
