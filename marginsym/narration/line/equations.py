"""The key step in solving an equation for the feature."""

from __future__ import annotations

from itertools import combinations, zip_longest

from sympy import Abs, Add, Dummy, Expr, Mul, S, Symbol, exp, fraction, log, sqrt

from marginsym.exact.algebra.factoring import coefficients, factored, in_one_generator
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, separate, size
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import known_sign
from marginsym.exact.solving.invert import undoing
from marginsym.laws.words import one_formula
from marginsym.narration.likelihoods import LOG_RATIO
from marginsym.narration.line.phrases import whole_eta
from marginsym.probability.line.joint import Classes
from marginsym.probability.line.layout import Layout
from marginsym.steps import Maths, joined, maths
from marginsym.steps.phrases import added, times

# In operations. A longer completed square helps no reader.
_LONGEST_SQUARE = 30


def log_odds(layout: Layout) -> Expr | None:
    """ln(eta/(1 - eta)), if eta is logistic in it: the odds are then a product of exponentials."""
    x, against = layout.x, _odds_against(layout)
    if against is None:
        return None
    constant, rest = separate(against, x, Mul)
    powers = [factor.as_base_exp() for factor in Mul.make_args(rest)]
    if not depends(rest, x) or any(depends(base, x) or known_sign(base) != 1 for base, _ in powers):
        return None
    odds = tidy(log(tidy(1 / constant))) - Add(*(power * log(base) for base, power in powers))
    terms = coefficients(odds, x) if odds.is_polynomial(x) else None
    if terms is None:
        return tidy(odds)
    return _in_shared_logarithms(Add(*(tidy(term) * x**power for power, term in enumerate(terms))))


def log_odds_cut(layout: Layout) -> Expr:
    """The log odds at the threshold."""
    return tidy(log(layout.cut.at_zero / layout.cut.at_one))


def _in_shared_logarithms(odds: Expr) -> Expr:
    """ln(1/p − 1) and ln(p/(1 − p)) as multiples of one logarithm, so that they can cancel."""
    for first, second in combinations(sorted(odds.atoms(log), key=lambda own: (-size(own), str(own))), 2):
        if first.free_symbols and vanishes(first.args[0] * second.args[0] - 1):
            kept = log(1 / first.args[0]) if known_sign(first) == -1 else first
            way = 1 if kept == first else -1
            return odds.xreplace({first: way * kept, second: -way * kept})
    return odds


def _odds_against(layout: Layout) -> Expr | None:
    """(1 - eta)/eta, if eta is written with it, or the classes have one formula each on one range."""
    eta, posed = whole_eta(layout), layout.posed
    if eta is not None and eta.is_Pow and eta.exp is S.NegativeOne:
        return eta.base - 1
    first, second = map(one_formula, posed.laws) if isinstance(posed, Classes) else (None, None)
    if not isinstance(posed, Classes) or first is None or second is None or first.where != second.where:
        return None
    return (1 - posed.prior) * first.formula / (posed.prior * second.formula)


def falling(formula: Expr, x: Symbol) -> object:
    """A polynomial with its highest power first, but ln 3 − 2x, and any other formula as it is."""
    terms = coefficients(formula, x) if formula.is_polynomial(x) else None
    if terms is None or len(terms) < 2:
        return formula
    powers = [term * x**power for power, term in enumerate(terms) if power and term is not S.Zero]
    parts = [*reversed(powers), *(term for term in Add.make_args(terms[0]) if term is not S.Zero)]
    if any(term.is_Add for term in terms[1:]):
        # (a − b)x, which the printer would write with x first.
        written = [times(term, x**power) for power, term in enumerate(terms) if power and term is not S.Zero]
        return joined(" + ", [*reversed(written), *parts[len(powers) :]])
    return added(parts if powers[1:] else sorted(parts, key=lambda part: part.could_extract_minus_sign()))


def unsigned(odds: Expr) -> Expr:
    """The log odds as they are written between bars, without a minus in front."""
    return -odds if odds.could_extract_minus_sign() else odds


def odds_name(layout: Layout) -> Maths | Expr | None:
    """How the log odds are written: class laws have named them."""
    odds = log_odds(layout)
    if odds is None or not isinstance(layout.posed, Classes):
        return odds
    are_normal = all(law.name and law.name[0] == "Normal" for law in layout.posed.laws)
    if are_normal and layout.posed.prior is S.Half:
        # They are then the log ratio, which the route for normal classes has named.
        return maths("{name}({x})", name=LOG_RATIO, x=layout.x)
    return maths("ℓ({x})", x=layout.x)


def stripped(f: Expr, x: Symbol, y: Expr) -> tuple[Expr, Expr]:
    """The equation f = y, with constants and reciprocals moved to the right."""
    if f.is_Add or f.is_Mul:
        constant, rest = separate(f, x, f.func)
        if rest != f and (f.is_Add or known_sign(constant)):
            return stripped(rest, x, y - constant if f.is_Add else y / constant)
    elif f.is_Pow and f.exp.is_Integer and f.exp < 0 and y is not S.Zero:
        return stripped(f.base**-f.exp, x, 1 / y)
    return f, tidy(y)


def undone(f: Expr, x: Symbol, y: Expr) -> list[tuple[Expr, Expr]]:
    """Equations that are equivalent to f = y, each with one more function undone."""
    f, y = stripped(f, x, y)
    if not is_solved(f, x) and f.has(Abs(x)):
        # As x² is |x|², an even quadratic is one in |x|.
        u = Dummy()
        if not depends(folded := f.xreplace({Abs(x): u, x**2: u**2}), x):
            return [(left.xreplace({u: Abs(x)}), right) for left, right in undone(folded, u, y)]
    undo = undoing(f)
    if undo is not None and all(known_sign(gap) == 1 for gap in (y - undo[1], undo[2] - y)):
        return [(f, y), *undone(f.args[0], x, undo[0](y))]
    if not is_solved(f, x) and f.has(exp) and (simpler := _root(f, y) or _cross_multiplied(f, x, y)):
        return [*[(f, y)] * (_root(f, y) is None), *undone(simpler[0], x, simpler[1])]
    if not is_solved(f, x) and (root := _odd_root(f, y)) is not None:
        return [root, *(form for form in undone(root[0], x, root[1]) if form != root)]
    if not is_solved(f, x) and (cleared := _cleared(f, x, y)) is not None:
        return cleared
    terms = coefficients(f, x) if f.is_polynomial(x) and not is_solved(f, x) else None
    if terms is not None and len(terms) == 2 and known_sign(tidy(terms[1])):
        return [(x, tidy((y - terms[0]) / terms[1]))]
    if terms is not None and len(terms) == 3 and known_sign(terms[2]):
        shift = tidy(terms[1] / (2 * terms[2]))
        square = tidy((y - terms[0]) / terms[2] + shift**2)
        if size(square) <= _LONGEST_SQUARE:
            return [((x + shift) ** 2, square)]
    return [(f, y)]


def _odd_root(f: Expr, y: Expr) -> tuple[Expr, Expr] | None:
    """A/B = ∛y for A³/B³ = y, with y > 0."""
    powers = [factor.as_base_exp() for factor in Mul.make_args(f)]
    degree, *others = {abs(power) for _, power in powers}
    if others or not (degree.is_Integer and degree.is_odd and degree > 1) or known_sign(y) != 1:
        return None
    return Mul(*(base ** (power / degree) for base, power in powers)), tidy(y ** (1 / degree))


def _cleared(f: Expr, x: Symbol, y: Expr) -> list[tuple[Expr, Expr]] | None:
    """A quotient of polynomials without its denominator, if that leaves a linear or a quadratic equation."""
    top, bottom = fraction(f)
    # The printer writes (x − 1)/(x + 1/3) as 3(x − 1)/(3x + 1), so that is what a reader multiplies out.
    scale = bottom.primitive()[0].q if bottom.is_Add else 1
    bottom, (above, below) = scale * bottom, fraction(factored(y / scale))
    if not (depends(bottom, x) and top.is_polynomial(x) and bottom.is_polynomial(x)):
        return None
    gap = expand(below * top - above * bottom).primitive()[1]
    if not is_solved((solved := undone(gap, x, S.Zero))[-1][0], x):
        return None
    return [(_multiple(below, top), _multiple(above, bottom)), *solved]


def _multiple(constant: Expr, polynomial: Expr) -> Expr:
    """SymPy would multiply a number into a sum."""
    is_kept = constant.is_Rational and constant != 1 and polynomial.is_Add
    return Mul(constant, polynomial, evaluate=False) if is_kept else constant * polynomial


def root_of_a_square(f: Expr, y: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """The v and r for which f = y reads (x − v)² = r², with r > 0."""
    if not (f.is_Pow and f.exp == 2) or depends(centre := x - f.base, x) or known_sign(y) != 1:
        return None
    return centre, tidy(sqrt(y))


def _root(f: Expr, y: Expr) -> tuple[Expr, Expr] | None:
    """A/B = √y for A²/B² = y, if all are plainly positive."""
    powers = [factor.as_base_exp() for factor in Mul.make_args(f)]
    real = {s: Dummy(real=True) for s in f.free_symbols if s.is_real is None}
    if not all(power in (2, -2) and base.xreplace(real).is_positive for base, power in powers) or known_sign(y) != 1:
        return None
    return Mul(*(base ** (power / 2) for base, power in powers)), tidy(sqrt(y))


def _cross_multiplied(f: Expr, x: Symbol, y: Expr) -> tuple[Expr, Expr] | None:
    """A quotient that is linear above and below in one exponential, solved for that."""
    call, top, bottom = in_one_generator(f, x) or (x, [], [])
    if not isinstance(call, exp) or len(bottom) != 2 or len(top) > 2:
        return None
    constant, slope = (above - y * below for above, below in zip_longest(top, bottom, fillvalue=S.Zero))
    return (call, tidy(-constant / slope)) if known_sign(slope) else None


def is_solved(f: Expr, x: Symbol) -> bool:
    """Whether the feature stands in one place only."""
    return _count(f, x) == 1


def _count(f: Expr, x: Symbol) -> int:
    return 1 if f == x else sum(_count(part, x) for part in f.args)


def equation(sides: tuple[object, object]) -> Maths:
    return maths("{left} = {right}", left=sides[0], right=sides[1])
