"""SymPy expressions as boxes, the way a textbook sets them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import gcd

from sympy import Abs, Add, Basic, Dummy, Expr, Float, Function, Integer, Integral, Mul, Rational, S, Sum, Symbol, log
from sympy.printing.printer import Printer

from marginsym.exact.balls.supremum import Supremum
from marginsym.exact.calculus import shown_as
from marginsym.exact.decimals import Decimals
from marginsym.exact.functions import RECORDS
from marginsym.render.alphabet import letter_named
from marginsym.render.formulas.gaussian import with_phi
from marginsym.render.formulas.names import Lettering, Spelling, glyph_of, is_a_letter, spelling
from marginsym.render.formulas.numbers import decimal, whole
from marginsym.render.formulas.ordering import is_negated, is_variable, looks_negative, ordered_terms, sort_key
from marginsym.render.formulas.products import (
    BinaryLog,
    Factor,
    Power,
    Product,
    arranged,
    falls,
    is_a_centred_square,
    without_minus,
)
from marginsym.render.tree import boxes
from marginsym.render.tree.boxes import (
    Elements,
    Fenced,
    Fraction,
    Glyph,
    Radical,
    Scripted,
    bracketed,
    number,
    scripted,
)
from marginsym.render.tree.elision import MOST_ITEMS, MOST_TERMS, abridged
from marginsym.render.tree.fractions import lightened, snug
from marginsym.render.writers.text_maths import line
from marginsym.steps.letters import Letter, RandomVariable


def _special_letters() -> dict[str, Letter]:
    """The functions and constants whose sign is one letter, by their SymPy names."""
    of_functions: dict[str, Letter] = {}
    found = {name: Letter(letter, meaning=name) for name, letter in _OTHER_LETTERS.items()}
    for name, names in _NAMES.items():
        if letter := names.printed_letter:
            # Functions with one letter, as the complete and the incomplete gamma function, may stand side by side.
            found[name] = of_functions.setdefault(letter, Letter(letter, meaning=name))
    return found


_NAMES = {record.name: record.names for record in RECORDS.values()}
_RENAMED = {name: names.printed for name, names in _NAMES.items() if names.printed}
_OTHER_LETTERS = {"Phi": "Φ", "GoldenRatio": "φ", "EulerGamma": "γ"}
SPECIAL_LETTERS = _special_letters()
_INDEXED = frozenset(name for name, names in _NAMES.items() if names.has_subscript)
_WITHOUT_BRACKETS = frozenset(names.printed or name for name, names in _NAMES.items() if names.omits_brackets)
_CONSTANTS = {"Pi": "π", "ImaginaryUnit": "i", "Infinity": "∞"}
_FENCES = {"Abs": "||", "floor": "⌊⌋", "ceiling": "⌈⌉"}
_BOUND = "bound variable"


class ExpressionPrinter(Printer):
    """Each `_print_X` returns a row of boxes, not a string, so that every format shares these choices."""

    printmethod = None
    has_a_normal_law = False
    decimals = Decimals()
    # Whether some logarithm is of a fraction with no decimal, beside which ln 2.25 would look odd.
    has_a_logarithm_of_a_fraction = False
    # The differences whose even powers are written the other way round.
    turned: frozenset[Expr] = frozenset()

    def __init__(self, letters: Lettering) -> None:
        super().__init__()
        self.letters = letters

    def row(self, value: object) -> Elements:
        """A whole value, in terms of Φ where that is simpler."""
        return self._print(with_phi(value, self.has_a_normal_law) if isinstance(value, Basic) else value)

    def emptyPrinter(self, value: object) -> Elements:
        name = type(value).__name__
        if name in _CONSTANTS:
            return (Glyph(_CONSTANTS[name]),)
        if name in SPECIAL_LETTERS:
            return self._print(SPECIAL_LETTERS[name])
        if isinstance(value, Basic) and value.args:
            return (Glyph(name, "function"), *self._arguments(value.args))
        return boxes.words(str(value))

    def elided(self, items: Sequence[object], dots: Glyph = boxes.DOTS) -> list[Elements]:
        places = abridged(range(len(items)), MOST_ITEMS)
        return [(dots,) if place is None else self.row(items[place]) for place in places]

    def _print_NegativeInfinity(self, _: Expr) -> Elements:
        return boxes.NEGATIVE, Glyph("∞")

    def _print_NaN(self, _: Expr) -> Elements:
        return boxes.words("undefined")

    _print_ComplexInfinity = _print_NaN

    def _print_Rational(self, value: Rational) -> Elements:
        digits = self.decimals.digits(value)
        return self._fraction(value) if digits is None else (boxes.NEGATIVE,) * (value.p < 0) + number(digits)

    def _fraction(self, value: Rational) -> Elements:
        top, bottom = whole(abs(value.p)), whole(value.q)
        if abs(value.p) == 1 and isinstance(power := bottom[0], Scripted):
            return (boxes.NEGATIVE,) * (value.p < 0) + scripted(number(10), above=(boxes.NEGATIVE, *power.above))
        return (boxes.NEGATIVE,) * (value.p < 0) + (top if value.q == 1 else (Fraction(top, bottom),))

    def _print_Float(self, value: Float) -> Elements:
        return decimal(str(Float(value, 15)), trim=True)

    def _print_Symbol(self, symbol: Symbol) -> Elements:
        if (spelt := spelling(symbol.name)) is None:
            return (Glyph(symbol.name, "name"),)
        return _spelt(spelt._replace(stem=self.letters.of_a_vector(spelt.stem)) if spelt.is_coordinate else spelt)

    _print_MatrixSymbol = _print_Symbol

    def _print_Letter(self, letter: Letter) -> Elements:
        spelt = spelling(letter.name)
        assert spelt is not None
        return _spelt(spelt._replace(stem=self.letters.ours(spelt.stem, letter.meaning, bool(spelt.below))))

    def _print_RandomVariable(self, variable: RandomVariable) -> Elements:
        row = self._print(variable.meaning)
        head = row[0].base if isinstance(row[0], Scripted) else row[0]
        if not (isinstance(head, Glyph) and re.fullmatch("[a-z]", head.text)):
            return row
        capital, has_index = Glyph(head.text.upper()), isinstance(row[0], Scripted)
        if not self.letters.claim(capital.text, ("capital of", head.text), has_index):
            return row
        return replace(row[0], base=capital) if isinstance(row[0], Scripted) else capital, *row[1:]

    def _print_Dummy(self, variable: Dummy) -> Elements:
        """A bound variable, which may bear the name of a feature but not that of a parameter."""
        letter = letter_named(variable.name)
        if self.letters.is_a_parameter(letter) and is_a_letter(letter):
            return self._print(Letter(letter, _BOUND))
        return self._print_Symbol(variable)

    def _function(self, name: str) -> Glyph:
        """The sign of a function, from its SymPy name."""
        if name in SPECIAL_LETTERS:
            return Glyph(self.letters.ours(SPECIAL_LETTERS[name].name, SPECIAL_LETTERS[name].meaning), "function")
        return Glyph(_RENAMED.get(name, letter_named(name)), "function")

    def _print_RandomSymbol(self, variable: Expr) -> Elements:
        return self._print(variable.symbol)

    def _print_UnevaluatedExpr(self, wrapper: Expr) -> Elements:
        return self._print(wrapper.args[0])

    def _print_Add(self, total: Expr) -> Elements:
        is_plain = not total.free_symbols or _is_a_short_line(total)
        return (is_plain and self._one_fraction(total)) or self._terms(ordered_terms(total))

    def _inner(self, value: Expr) -> Elements:
        """An argument or a base, where (1 + t)/2 reads better than 1/2 + t/2."""
        row = self._print(value)
        return (value.is_Add and boxes.has(row, "plus") and self._one_fraction(value)) or row

    def _one_fraction(self, total: Expr) -> Elements:
        """A rational and one other term over the denominator that they share, or nothing."""
        denominators = {term.as_coeff_Mul(rational=True)[0].q for term in total.args}
        if (
            (sorted(term.is_Rational for term in total.args) != [False, True] and not _is_a_short_line(total))
            or len(denominators) > 1
            or 1 in denominators
            or (
                any(term.is_Rational and self.decimals.digits(term) for term in total.args)
                and not self.mixes(total.args)
            )
        ):
            return ()
        top = self._terms([term * Integer(*denominators) for term in ordered_terms(total)])
        return () if boxes.is_tall(top) else (Fraction(top, whole(*denominators)),)

    def _terms(self, terms: list[Expr]) -> Elements:
        # Beside another logarithm, −η ln η keeps its minus.
        keeps_minus = is_negated(terms[0]) and terms[0].is_Mul and all(term.has(log) for term in terms)
        is_mixed = self.mixes(terms)

        def factors(term: Expr) -> Product:
            return arranged(term) if is_mixed else self._arranged(term)

        def written(term: Expr) -> Elements:
            return self.as_a_fraction(term) if is_mixed else self._print(term)

        row = list(self._product(factors(terms[0])) if keeps_minus else written(terms[0]))
        for term in abridged(terms, MOST_TERMS)[1:]:
            part: Elements
            if term is None:
                sign, part = boxes.PLUS, (boxes.DOTS_ACROSS,)
            elif term.is_Rational:
                sign, part = boxes.MINUS if term < 0 else boxes.PLUS, written(abs(term))
            elif is_negated(term) or (term.is_Mul and any(map(looks_negative, term.args))):
                product = factors(term)
                sign = boxes.MINUS if product.negative else boxes.PLUS
                part = self._product(Product(False, product.top, product.bottom))
            else:
                sign, part = boxes.PLUS, written(term)
            row += [sign, *_as_factor(part)]
        return tuple(row)

    def mixes(self, terms: Sequence[Expr]) -> bool:
        """Whether a sum would have decimals beside a fraction. It then has only fractions, unless one was typed."""
        if not self.decimals.typed:
            return False
        scales = {term: scale for term in terms if (scale := term.as_coeff_Mul(rational=True)[0]).q > 1}
        # A third of a logarithm has no decimal, and is at home beside one.
        scales = {term: scale for term, scale in scales.items() if term.is_Rational or self.decimals.digits(scale)}
        if any(term.free_symbols for term in terms) and any(scale.q % 5 == 0 for scale in scales.values()):
            # The tenths in 0.1 + x/4 come from the decimals of the model.
            return False
        are_decimals = {
            bool(self.decimals.digits(scale)) and (term.is_Rational or abs(scale) in self._arranged(term).top)
            for term, scale in scales.items()
        }
        return len(are_decimals) == 2 and not any(map(self.decimals.has, scales.values()))

    def as_a_fraction(self, term: Expr) -> Elements:
        """A term of a sum, with no decimal as its coefficient."""
        if term.is_Rational:
            return self._fraction(term)
        return self._product(without_minus(arranged(term))) if term.is_Mul else self._print(term)

    def _print_Mul(self, value: Expr) -> Elements:
        return self._product(without_minus(self._arranged(value)))

    _print_Pow = _print_Mul

    def _arranged(self, value: Expr) -> Product:
        """With a decimal as one factor, where its numerator and denominator would go above and below the line."""
        scale, rest = value.as_coeff_Mul(rational=True)
        if not (self.decimals.typed and self.decimals.suits_a_factor(scale)):
            return arranged(value)
        # 523e⁻⁵/8 is no plainer as 65.375e⁻⁵.
        if rest.is_number and rest is not S.One and 100 % scale.q and not self.decimals.has(scale):
            return arranged(value)
        if _belongs_with_its_constant(scale, rest, self.decimals.has(scale)):
            return arranged(value)
        product = Product(False, [], []) if rest is S.One else arranged(rest)
        if product.bottom and scale.q % 5:
            return arranged(value)
        return Product(bool(scale < 0) != product.negative, [abs(scale), *product.top], product.bottom)

    def _print_HugePower(self, power: Expr) -> Elements:
        return scripted(snug(self._inner(power.args[0])), above=self._print(power.args[1]))

    def _product(self, product: Product) -> Elements:
        row = self._quotient(product.top, product.bottom)
        return (boxes.NEGATIVE, *_as_factor(row)) if product.negative else row

    def _quotient(self, top: Sequence[Factor], bottom: Sequence[Factor], fall: bool = False) -> Elements:
        fall = fall or any(map(falls, [*top, *bottom])) or is_a_centred_square(top, bottom)
        above = [self._factor(factor, fall) for factor in top]
        if not bottom:
            return _side_by_side(above)
        below = lightened(_side_by_side(self._factor(factor, fall) for factor in bottom))
        slim = len(line(below)) <= 3

        def stands_beside(factor: Factor, row: Elements) -> bool:
            """As in (2/π) arctan(…), a tall or wide factor follows the fraction."""
            if boxes.is_tall(lightened(row)):
                return not boxes.has(below, "plus") or boxes.has(row, "large")
            if isinstance(factor, Power):
                return slim and (bool(factor.bottom) or (factor.top[0].is_Rational and not factor.top[0].is_Integer))
            return slim and isinstance(factor, Function | BinaryLog) and len(line(row)) > 8

        pairs = list(zip(top, above, strict=True))
        split = next((index for index, pair in enumerate(pairs) if stands_beside(*pair)), len(top))
        if len(top) == len(bottom) == 1 and isinstance(bottom[0], log):
            # A quotient by a logarithm has nothing else to put above the line.
            split = 1
        numerator, beside = above[:split], above[split:]
        if not numerator:
            # Letters move up in place of a bare 1.
            numerator = [row for row in beside if _is_one_sign(row)]
            beside = [row for row in beside if not _is_one_sign(row)]
        return _side_by_side([(Fraction(lightened(_side_by_side(numerator)), below),), *beside])

    def _factor(self, factor: Factor, fall: bool) -> Elements:
        if isinstance(factor, BinaryLog):
            return self._call(scripted((Glyph("log", "function"),), number(2)), factor.argument, bare=True)
        if not isinstance(factor, Power):
            return self._terms(ordered_terms(factor, fall)) if fall and factor.is_Add else self._print(factor)
        if factor.exponent.is_Integer and factor.exponent.is_even:
            factor = replace(factor, top=tuple(-own if own in self.turned else own for own in factor.top))
        alone = len(factor.top) == 1 and not factor.bottom and not factor.exponent.is_Integer
        base = self._inner(factor.top[0]) if alone and not fall else self._quotient(factor.top, factor.bottom, fall)
        if factor.exponent == S.Half:
            return (Radical(base),)
        stays = factor.exponent.is_Rational and not self.decimals.has(factor.exponent)
        above = self._fraction(factor.exponent) if stays else self._print(factor.exponent)
        head = base[0]
        squared = isinstance(factor.top[0], Function) and factor.exponent.is_Integer and isinstance(head, Glyph)
        if squared and re.fullmatch("(sin|cos|tan|cot|ln)h?", line((head,))):
            return scripted((head,), above=above) + base[1:]
        if (
            len(base) == 2
            and boxes.is_fenced(base[1])
            and boxes.is_unit(base)
            and line((head,)) not in _WITHOUT_BRACKETS
        ):
            return (head, *scripted(base[1:], above=above))
        return scripted(snug(base), above=above)

    def _print_exp(self, value: Expr) -> Elements:
        exponent = self._rate_times_variable(value.args[0]) or self._print(value.args[0])
        flat = line(exponent)
        if len(flat) <= 14 and flat.count("^") + flat.count("/") <= 1 and not self.letters.is_theirs("e"):
            return scripted((Glyph("e"),), above=exponent)
        return (Glyph("exp", "function"), *bracketed(exponent))

    def _rate_times_variable(self, exponent: Expr) -> Elements:
        """−(1 + 3s)x for −x − 3sx, where s is a letter of the derivation. Nothing for any other exponent."""
        theirs = [own for own in exponent.free_symbols if not isinstance(own, Letter)]
        if not exponent.is_Add or len(theirs) != 1 or not is_variable(x := theirs[0]):
            return ()
        rate = Add(*(term / x for term in exponent.args))
        if rate.has(x) or not rate.free_symbols:
            return ()
        is_falling = rate.as_coeff_Add()[0] < 0
        inside = self._print(-rate if is_falling else rate)
        return (boxes.NEGATIVE,) * bool(is_falling) + bracketed(snug(inside)) + self._print(x)

    def _print_Exp1(self, _: Expr) -> Elements:
        return (Glyph("exp", "function"), *bracketed(number(1))) if self.letters.is_theirs("e") else (Glyph("e"),)

    def _print_Function(self, call: Expr) -> Elements:
        name = call.func.__name__
        if name == "Abs" and _subtracts_the_variable(call.args[0]):
            return (Fenced("|", snug(self._print(-call.args[0])), "|"),)
        if name in _FENCES:
            return (Fenced(_FENCES[name][0], snug(self._print(call.args[0])), _FENCES[name][1]),)
        head = (self._function(name),)
        if isinstance(call, log) and self.has_a_logarithm_of_a_fraction and self._is_a_derived_decimal(call.args[0]):
            return head + bracketed(snug(self._fraction(call.args[0])))
        if name in _INDEXED:
            return self._call(scripted(head, self._print(call.args[0])), call.args[1])
        if len(call.args) == 1:
            return self._call(head, call.args[0], bare=head[0].text in _WITHOUT_BRACKETS)
        return head + self._arguments(call.args)

    def _is_a_derived_decimal(self, value: Expr) -> bool:
        return bool(value.is_Rational and self.decimals.digits(value) and not self.decimals.has(value))

    def _call(self, head: Elements, argument: Expr, bare: bool = False) -> Elements:
        row = snug(self._inner(argument))
        simple = _is_one_sign(row) or (len(row) == 1 and (argument.is_Integer or isinstance(argument, Abs)))
        return head + (row if bare and simple else bracketed(row))

    def _arguments(self, arguments: Iterable[Basic]) -> Elements:
        return bracketed(snug(boxes.listed(map(self._print, arguments))))

    def _print_Min(self, extreme: Expr) -> Elements:
        parts = sorted(extreme.args, key=lambda part: (bool(part.free_symbols), sort_key(part)))
        body = snug(boxes.listed(self.elided(parts)))
        return Glyph(_RENAMED[extreme.func.__name__], "function"), Fenced("{", body, "}")

    _print_Max = _print_Min

    def _print_Heaviside(self, jump: Expr) -> Elements:
        return self._print(jump.rewrite("Piecewise"))

    def _print_LambertW(self, call: Expr) -> Elements:
        branch = self._print(call.args[1] if len(call.args) > 1 else S.Zero)
        return self._call(scripted((self._function("LambertW"),), branch), call.args[0])

    def _print_PhiInverse(self, call: Expr) -> Elements:
        return self._call(scripted((self._function("Phi"),), above=self._print(S.NegativeOne)), call.args[0])

    def _print_erfinv(self, call: Expr) -> Elements:
        head = (Glyph(call.func.__name__.removesuffix("inv"), "function"),)
        return self._call(scripted(head, above=self._print(S.NegativeOne)), call.args[0])

    _print_erfcinv = _print_erfinv

    def _print_factorial(self, call: Expr) -> Elements:
        row = self._print(call.args[0])
        closed = _is_one_sign(row) or isinstance(row[-1], Fenced)
        plain = closed and boxes.is_unit(row) and boxes.kind(row[0]) != "function"
        return (*(row if plain else bracketed(row)), boxes.FACTORIAL)

    def _print_binomial(self, call: Expr) -> Elements:
        top, bottom = (lightened(self._print(part)) for part in call.args)
        return (boxes.Binomial(top, bottom, "C" if self.letters.claim("C", "binomial", False) else "binomial"),)

    def _print_Mod(self, call: Expr) -> Elements:
        left, right = (_as_factor(lightened(self._print(part))) for part in call.args)
        return bracketed((*left, *boxes.words(" mod "), *right))

    def _print_Integral(self, integral: Integral) -> Elements:
        function, ranges = _without_namesakes(integral)
        row = _as_factor(self.row(function)) if function != 1 else ()
        for variable, *limits in ranges:
            low, high = [(), (), *map(self.row, limits)][-2:]
            sign = scripted((Glyph("∫", "large"),), low, high) if limits else (Glyph("∫", "large"),)
            row = (*sign, *row, Glyph("d", "differential"), *self._print(variable))
        return row

    def _print_Supremum(self, supremum: Supremum) -> Elements:
        function, variable, domain = supremum.statement
        below = (*self.row(variable), Glyph("∈", "relation"), *self.row(domain))
        return (*scripted((Glyph("sup", "function"),), below), *_as_factor(self.row(function)))

    def _print_Sum(self, total: Sum) -> Elements:
        function, ranges = _without_namesakes(total)
        row = _as_factor(self.row(function))
        sign = Glyph("∑" if isinstance(total, Sum) else "∏", "large")
        for index, low, high in ranges:
            row = scripted((sign,), (*self._print(index), boxes.EQUALS, *self._print(low)), self._print(high)) + row
        return row

    _print_Product = _print_Sum


def apart_from_namesakes(variable: Symbol, *bodies: Basic) -> dict[Symbol, Symbol]:
    """The renaming that keeps a bound variable from being read as a free symbol. As a rule it is empty."""
    name = shown_as(variable, *bodies).name
    return {} if name == variable.name else {variable: Letter(name, _BOUND)}


def _without_namesakes(node: Integral | Sum) -> tuple[Expr, list[Basic]]:
    """The function and the limits, with another name for a variable that a free symbol would be taken for."""
    renamed = apart_from_namesakes(node.variables[0], node.function)
    return node.function.xreplace(renamed), [limit.xreplace(renamed) for limit in node.limits]


def _is_a_short_line(total: Expr) -> bool:
    """Such as (a + b)/2 or (2 − t)/3."""
    terms = [term.as_coeff_Mul(rational=True) for term in total.args]
    is_plain = all(own.is_Symbol or own is S.One for _, own in terms)
    return len(terms) == 2 and is_plain and gcd(*(scale.p for scale, _ in terms)) == 1


def _belongs_with_its_constant(scale: Rational, rest: Expr, is_typed: bool) -> bool:
    """As in t/√5 and (ln 2)/4, which nobody writes as 0.2√5·t and 0.25 ln 2."""
    constants = [factor for factor in Mul.make_args(rest) if factor.is_number]
    if any(factor.is_Pow and factor.base.is_Rational and factor.exp.is_Rational for factor in constants):
        return abs(scale.p) == 1 or not is_typed
    return abs(scale.p) == 1 and bool(scale.q % 5) and any(isinstance(factor, log) for factor in constants)


def _subtracts_the_variable(value: Expr) -> bool:
    """As μ − x does, which between bars is written x − μ."""
    variables = [symbol for symbol in value.free_symbols if is_variable(symbol)]
    return len(value.free_symbols) > len(variables) == 1 and -variables[0] in value.args


def _spelt(name: Spelling) -> Elements:
    stem = (glyph_of(name.stem),)
    below = number(name.below) if name.below.isdigit() else (glyph_of(letter_named(name.below), "words"),)
    return (scripted(stem, below) if name.below else stem) + (Glyph("′"),) * name.primes


def _is_one_sign(row: Elements) -> bool:
    """Whether the row is a number or a letter, with at most an index."""
    match row:
        case [Glyph()] | [Scripted(Glyph(), _, ())]:
            return True
    return False


def _as_factor(row: Elements) -> Elements:
    return bracketed(row) if boxes.is_compound(row) else row


def _side_by_side(factors: Iterable[Elements]) -> Elements:
    """A product of rows, with the brackets and dots that keep them apart."""
    rows = list(factors)
    if len(rows) < 2:
        return rows[0] if rows else number(1)
    product: Elements = ()
    for row in reversed(rows):
        named = bool(product) and boxes.kind(product[0]) == "function" and not boxes.has(row, "large")
        if boxes.is_compound(row) or (product and boxes.is_open_ended(row) and not named):
            row = bracketed(snug(row))
        dotted = product and (boxes.kind(product[0]) == "number" or isinstance(product[0], Fraction))
        product = (*row, boxes.TIMES, *product) if dotted else row + product
    return product
