"""Names for implicit roots and long formulas. They last for one document, which must then define them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from sympy import Basic, CRootOf, Dummy, Expr, Function, ImmutableMatrix, NumberSymbol, S, Symbol, Tuple, erf, erfc

from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.forms.hyperbolic import hyperbolic_form
from marginsym.exact.integrals.quadratic_forms.law import QuadraticCDF, QuadraticLaw
from marginsym.exact.signs.sign import is_infinite
from marginsym.render.formulas.abbreviations import Abbreviations
from marginsym.render.formulas.expressions import SPECIAL_LETTERS, apart_from_namesakes
from marginsym.render.formulas.gaussian import with_phi
from marginsym.render.formulas.names import Contents, Lettering, glyph_of
from marginsym.render.formulas.numbers import approximately
from marginsym.render.formulas.ordering import is_variable
from marginsym.render.formulas.roots import with_plain_roots
from marginsym.render.formulas.sets import SetPrinter
from marginsym.render.formulas.sums import with_plain_sums
from marginsym.render.tree import boxes
from marginsym.render.tree.boxes import Elements, Fenced, Glyph, bracketed, listed, number, scripted
from marginsym.render.tree.fractions import snug
from marginsym.steps import Letter

# A higher derivative has its order in brackets.
_MOST_PRIMES = 3


@dataclass(frozen=True)
class Definition:
    """What a name stands for: the `noun` of `equation`, in `place`. A constant has a `size`."""

    name: Elements
    noun: str
    equation: Elements
    place: Elements
    size: Elements


class NamingPrinter(SetPrinter):
    """Prints a name for each root and long formula, and keeps track of those that await their definition."""

    def __init__(self, contents: Contents, letters: Lettering) -> None:
        super().__init__(letters)
        self.contents = contents
        self.turned = contents.turned_differences
        # The constants whose decimals have been given.
        self.sized: set[Expr] = set()
        # Each function that has come up, by its name and its number of arguments.
        self.functions: set[tuple[str, int]] = set()
        self._long = Abbreviations(contents.formulas)
        self._rows: dict[tuple[Expr, Basic], Elements] = {}
        self._spellings: dict[Elements, str] = {}
        self._names: dict[Expr, Elements] = {}
        self._abbreviations: dict[Expr, Dummy] = {}
        self._lettered: dict[Expr, Expr] = {}
        self._new_roots: list[Expr] = []
        self._new_laws: list[QuadraticLaw] = []
        self._new_abbreviations: list[Expr] = []

    def new_abbreviations(self) -> Iterator[Elements]:
        """The equations that define the names of long formulas, for those that have come up since the last call."""
        while self._new_abbreviations:
            yield self.definition_of(self._new_abbreviations[0])

    def awaits_its_definition(self, long: object) -> bool:
        return long in self._new_abbreviations

    def definition_of(self, long: Expr) -> Elements:
        self._new_abbreviations.remove(long)
        written = self._long.applied_inside(long, self._abbreviation)
        # A part that is a multiple of the whole must not be written in the name that is being defined.
        with self.defining({}):
            row = self._written_out(written)
        return *self._names[self._abbreviations[long]], boxes.EQUALS, *row, *self._size(long)

    @contextmanager
    def defining(self, letters: Mapping[Expr, Expr]) -> Iterator[None]:
        """While the steps themselves give letters to points. Those then serve in place of any name of ours."""
        long, self._long, self._rows = self._long, Abbreviations(()), {}
        try:
            yield
        finally:
            self._long, self._rows = long, {}
        kept = {point: letter for point, letter in self._lettered.items() if letter not in letters.values()}
        self._lettered = kept | dict(letters)

    def new_definitions(self) -> Iterator[Definition]:
        """The definitions of the roots that have come up since the last call, and of those that they use."""
        while self._new_roots:
            value = self._new_roots.pop(0)
            low, high = value.low, value.high
            closed = isinstance(value, Inverse)
            left = "[" if closed and not is_infinite(low) else "("
            right = "]" if closed and not is_infinite(high) else ")"
            place = (Fenced(left, snug(listed([self.row(low), self.row(high)])), right),)
            noun = "solution" if closed else "root"
            renamed = apart_from_namesakes(value.variable, value.function, value.level)
            equation = self._equation(value.function.xreplace(renamed), value.level)
            yield Definition(self._names[value], noun, equation, place, self._size(value))

    def new_laws(self) -> Iterator[tuple[Elements, Elements, Elements]]:
        """For each new distribution function of a quadratic form: its name, the form, and the law of its variables."""
        while self._new_laws:
            law = self._new_laws.pop(0)
            polynomial, variables, mean, covariance = law.form
            normal = Glyph("N"), *self._arguments([Tuple(*mean), ImmutableMatrix(covariance)])
            yield self._names[law], self.row(polynomial), (*self._arguments(variables), boxes.relation("∼"), *normal)

    def _size(self, value: Expr) -> Elements:
        return () if value in self.sized else approximately(value)

    def _equation(self, function: Expr, level: Expr) -> Elements:
        """function = level, or cos x = x in place of cos x − x = 0."""
        if level == 0 and function.is_Add and not function.is_polynomial():
            below = [term for term in function.args if term.could_extract_minus_sign()]
            if 0 < len(below) < len(function.args):
                level = -function.func(*below)
                function, level = sorted([function + level, level], key=lambda side: side.is_polynomial() is True)
        if function.has(erf, erfc) and level.is_Rational:
            # Each error function brings a factor 2 to its Φ.
            shared = with_phi(function, self.has_a_normal_law).primitive()[0]
            function, level = (function / shared, level / shared) if shared.is_Integer else (function, level)
        return (*self.row(function), boxes.EQUALS, *self.row(level))

    def _print(self, value: object) -> Elements:
        if not isinstance(value, Expr) or value.is_Matrix:
            return super()._print(value)
        if (key := (value, self.supposed)) not in self._rows:
            self._rows[key] = self._written_out(hyperbolic_form(self._long.applied(value, self._abbreviation)))
        return self._rows[key]

    def _written_out(self, value: Expr) -> Elements:
        """The value itself, even if it has a name."""
        if isinstance(value, Function | NumberSymbol):
            self.functions.add((type(value).__name__, len(value.args)))
        return super()._print(with_plain_sums(with_plain_roots(value)))

    def _abbreviation(self, long: Expr) -> Expr:
        if long in self._lettered:
            return self._lettered[long]
        if long not in self._abbreviations:
            symbol = self._abbreviations[long] = Dummy(f"w{len(self._abbreviations)}")
            self._name(symbol, self._long.letters(long), filter(is_variable, long.free_symbols))
            self._new_abbreviations.append(long)
        return self._abbreviations[long]

    def _print_Symbol(self, symbol: Symbol) -> Elements:
        """A symbol that would look like the number π, or like another symbol as x_1 does like x1, is spelt out."""
        row = super()._print_Symbol(symbol)
        if row == (Glyph("π"),) and any(formula.has(S.Pi) for formula in self.contents.formulas):
            return (Glyph("pi", "name"),)
        return row if self._spellings.setdefault(row, symbol.name) == symbol.name else (Glyph(symbol.name, "name"),)

    def _print_Letter(self, letter: Letter) -> Elements:
        """That of a special function needs its definition, as a call of the function does."""
        if letter.meaning in SPECIAL_LETTERS and all(name != letter.meaning for name, _ in self.functions):
            self.functions.add((letter.meaning, 1))
        return super()._print_Letter(letter)

    def _print_Dummy(self, symbol: Dummy) -> Elements:
        return self._names.get(symbol) or super()._print_Dummy(symbol)

    def _print_Root(self, value: Expr) -> Elements:
        if value not in self._names:
            self._name(value, [value.variable.name[:1], *"uvw"] if value.free_symbols else "rsz", value.free_symbols)
            self._new_roots.append(value)
        return self._names[value]

    _print_Inverse = _print_Root

    def _print_QuadraticLaw(self, value: QuadraticLaw) -> Elements:
        if (law := QuadraticCDF(*value.form, S.Zero)) not in self._names:
            self._name(law, "FGH", ())
            self._new_laws.append(law)
        name, order = self._names[law], value.order
        head = name + (Glyph("′"),) * order if order <= _MOST_PRIMES else scripted(name, above=bracketed(number(order)))
        return self._call(head, value.level)

    def _print_ComplexRootOf(self, value: CRootOf) -> Elements:
        if not value.is_real:
            return self.emptyPrinter(value)
        return self._print_Root(Root(value.expr, value.poly.gen, *value.poly.intervals()[value.index][0]))

    def _name(self, value: Expr, letters: Iterable[str], arguments: Iterable[Expr]) -> None:
        """Give the value a free letter with the next index, as in r₂ or x₁(t)."""
        letter, used = glyph_of(self.letters.to_number(letters)), {name[0] for name in self._names.values()}
        names = (scripted((letter,), number(index)) for index in count(1))
        name = next(name for name in names if name[0] not in used)
        ordered = sorted(arguments, key=lambda symbol: (str(symbol) != "t", str(symbol)))
        self._names[value] = name + (self._arguments(ordered) if ordered else ())
