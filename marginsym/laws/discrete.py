"""The named laws on finitely or countably many points."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from sympy import (
    Add,
    Expr,
    Integer,
    Max,
    Min,
    Rational,
    S,
    Symbol,
    besseli,
    binomial,
    exp,
    factorial,
    log,
    oo,
    sqrt,
    zeta,
)

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import compare, floor_of
from marginsym.laws.data import Atom, Lattice, LawPart
from marginsym.laws.needs import at_most, below, modest, nonnegative, positive, probability, shapes, whole
from marginsym.laws.record import LawRecord, is_few, rising
from marginsym.limits import MAX_PIECES

ZERO, ONE, HALF = S.Zero, S.One, S.Half
# Past this, one sum of a formula is quicker than its terms, and shorter to print.
MOST_ATOMS = 300


def run(x: Symbol, low: Expr, high: Expr, mass: Callable[[Expr], Expr]) -> list[LawPart]:
    """The masses at the integers from `low` to `high`: one by one if they are few, and otherwise as a formula."""
    if low.is_Integer and high.is_Integer and high.p - low.p <= MOST_ATOMS:
        return [Atom(k, mass(k)) for k in map(Integer, range(low.p, high.p + 1))]
    return [Lattice(low, high, mass(x))]


def check_numeric(values: Sequence[object], x: Symbol) -> None:
    """Refuse labels. SymPy has made symbols of them, so one plain symbol is a parameter, and several are labels."""
    words = [value for value in values if isinstance(value, Symbol) and value.is_real is None]
    labels = [value for value in values if not isinstance(value, Expr)] or (words if len(words) > 1 else [])
    if labels:
        raise InvalidInput(
            f"the values of {x} must be numbers, not labels such as {brief(labels[0])}: for labels, write "
            "Model.from_table({label: (probability, eta)}), and for parameters, make their symbols with real=True"
        )


def _equally_likely(x: Symbol, *values: Expr) -> Iterable[LawPart]:
    if not values:
        raise InvalidInput(f"the law of {x} has no values")
    mass = Rational(1, len(values))
    if all(value.is_Integer for value in values):
        low, high = min(value.p for value in values), max(value.p for value in values)
        if high - low + 1 == len(values) == len(set(values)):
            return run(x, Integer(low), Integer(high), lambda _: mass)
    return [Atom(value, mass) for value in values]


def binomial_mass(n: Expr, p: Expr, k: Expr) -> Expr:
    return binomial(n, k) * p**k * (1 - p) ** (n - k)


def _binomial(x: Symbol, n: Expr, p: Expr, success: Expr, failure: Expr) -> Iterable[LawPart]:
    mass = partial(binomial_mass, n, p)
    if p in (ZERO, ONE):
        return [Atom(n * (success if p is ONE else failure), ONE)]
    if (success, failure) == (ONE, ZERO):
        return run(x, ZERO, n, mass)
    if not (n.is_Integer and n.p < MAX_PIECES):
        raise Unsupported(f"a Binomial law with its own succ and fail needs a number of trials below {MAX_PIECES}")
    return [Atom(k * success + (n - k) * failure, mass(k)) for k in map(Integer, range(n.p + 1))]


def _beta_binomial(x: Symbol, n: Expr, a: Expr, b: Expr) -> list[LawPart]:
    return run(x, ZERO, n, lambda k: binomial(n, k) * rising(a, k) * rising(b, n - k) / rising(a + b, n))


def _hypergeometric(x: Symbol, size: Expr, marked: Expr, drawn: Expr) -> list[LawPart]:
    def mass(k: Expr) -> Expr:
        return binomial(marked, k) * binomial(size - marked, drawn - k) / binomial(size, drawn)

    return run(x, Max(0, drawn + marked - size), Min(drawn, marked), mass)


def _ideal_soliton(x: Symbol, k: Expr) -> list[LawPart]:
    return [Atom(ONE, 1 / k), *run(x, Integer(2), k, lambda i: 1 / (i * (i - 1)))]


def _robust_soliton(x: Symbol, k: Expr, delta: Expr, c: Expr) -> list[LawPart]:
    ripple = c * log(k / delta) * sqrt(k)
    if symbols_of(ripple) or k.p > MOST_ATOMS:
        raise Unsupported(f"RobustSoliton needs numbers for its arguments, with k up to {MOST_ATOMS}")
    spike = floor_of(k / ripple + HALF).p if compare(ripple, delta) >= 0 else 0
    if not 1 <= spike <= k.p:
        raise InvalidInput(f"RobustSoliton({k}, {delta}, {c}) is not a law: it has no spike between 1 and {k}")
    extra = {i: ripple / (k * i) for i in range(1, spike)} | {spike: ripple * log(ripple / delta) / k}
    total = 1 + Add(*extra.values())
    ideal = (part for part in _ideal_soliton(x, k) if isinstance(part, Atom))
    return [Atom(atom.point, (atom.mass + extra.get(atom.point.p, 0)) / total) for atom in ideal]


def _geometric(x: Symbol, p: Expr) -> list[LawPart]:
    if p is ONE:
        return [Atom(ONE, ONE)]
    return [Lattice(ONE, oo, 2**-x if p is HALF else p * (1 - p) ** (x - 1))]


def _negative_binomial(x: Symbol, r: Expr, p: Expr) -> list[LawPart]:
    ways = rising(x + 1, r - 1) / factorial(r - 1) if is_few(r) else binomial(x + r - 1, x)
    return [Lattice(ZERO, oo, ways * p**r * (1 - p) ** x)]


def _poisson(x: Expr, mean: Expr) -> list[LawPart]:
    return [Atom(ZERO, ONE) if mean is ZERO else Lattice(ZERO, oo, exp(-mean) * mean**x / factorial(x))]


def _hermite(x: Symbol, singles: Expr, pairs: Expr) -> list[LawPart]:
    if pairs is not ZERO:
        raise Unsupported("the masses of a Hermite law have no closed form; try a FiniteRV or a Poisson law")
    return _poisson(x, singles)


def _skellam(x: Symbol, up: Expr, down: Expr) -> list[LawPart]:
    if down is ZERO:
        return _poisson(x, up)
    if up is ZERO:
        return [Lattice(-oo, ZERO, exp(-down) * down**-x / factorial(-x))]
    # Between the integers, only a Bessel function of nonnegative order is sure to be positive.
    tilt, argument = exp(-up - down) * (up / down) ** (x / 2), 2 * sqrt(up * down)
    return [Lattice(-oo, -ONE, tilt * besseli(-x, argument)), Lattice(ZERO, oo, tilt * besseli(x, argument))]


def _counting(mass: Callable[..., Expr]) -> Callable[..., list[LawPart]]:
    return lambda x, *arguments: [Lattice(ONE, oo, mass(x, *arguments))]


DISCRETE: dict[str, LawRecord] = {
    "Bernoulli": LawRecord(lambda p, *_: probability(p), lambda x, p, yes, no: [Atom(no, 1 - p), Atom(yes, p)]),
    "BetaBinomial": LawRecord(lambda n, a, b: [*whole(n), *nonnegative(n), *modest(n), *shapes(a, b)], _beta_binomial),
    "Binomial": LawRecord(lambda n, p, *_: [*whole(n), *nonnegative(n), *probability(p)], _binomial),
    "Die": LawRecord(lambda n: whole(n) + positive(n), lambda x, n: run(x, ONE, n, lambda _: 1 / n)),
    "DiscreteUniform": LawRecord(lambda *_: [], _equally_likely),
    "Hypergeometric": LawRecord(
        lambda size, m, n: [*whole(size, m, n), *nonnegative(m, n), *modest(n), at_most(m, size), at_most(n, size)],
        _hypergeometric,
    ),
    "IdealSoliton": LawRecord(lambda k: whole(k) + positive(k), _ideal_soliton),
    "Rademacher": LawRecord(list, lambda x: [Atom(-ONE, HALF), Atom(ONE, HALF)]),
    "RobustSoliton": LawRecord(lambda k, d, c: [*whole(k), *positive(k, d, c), at_most(d, ONE)], _robust_soliton),
    "FlorySchulz": LawRecord(
        lambda a: [*positive(a), below(a, ONE)], _counting(lambda k, a: a**2 * k * (1 - a) ** (k - 1))
    ),
    "Geometric": LawRecord(lambda p: [*positive(p), at_most(p, ONE)], _geometric),
    "Hermite": LawRecord(nonnegative, _hermite),
    "Logarithmic": LawRecord(
        lambda p: [*positive(p), below(p, ONE)], _counting(lambda k, p: p**k / (k * log(1 / (1 - p))))
    ),
    "NegativeBinomial": LawRecord(lambda r, p: [*shapes(r), *positive(p), below(p, ONE)], _negative_binomial),
    "Poisson": LawRecord(positive, _poisson),
    "Skellam": LawRecord(nonnegative, _skellam),
    "YuleSimon": LawRecord(shapes, _counting(lambda k, rho: rho * rising(ONE, rho) / rising(k, rho + 1))),
    "Zeta": LawRecord(lambda s: [below(ONE, s), *modest(s)], _counting(lambda k, s: k**-s / zeta(s))),
}
