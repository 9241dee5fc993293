"""A law in words, for the first sentence of a derivation."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from sympy import Add, Expr, FiniteSet, Interval, Piecewise, S, Symbol, binomial, oo

from marginsym.exact.algebra.kinds import has_no_value
from marginsym.exact.signs.sign import is_infinite
from marginsym.laws.data import Lattice, LineLaw, Spread
from marginsym.laws.discrete import binomial_mass
from marginsym.steps import NORMAL, Maths, Step, joined, maths
from marginsym.steps.phrases import between, listed

# More atoms do not fit in one sentence.
MOST_LISTED = 6

# Each clause is followed by the values that fill its gaps, from the law's arguments.
_CLAUSES: dict[str, Callable[..., tuple[object, ...]]] = {
    "Uniform": lambda a, b: ("is uniform on {}", Interval(a, b)),
    "Normal": lambda mean, deviation: (
        ("is standard normal",)
        if (mean, deviation) == (0, 1)
        else ("is normal with mean {} and variance {}", mean, deviation**2)
    ),
    "Exponential": lambda rate: ("is exponential with rate {}", rate),
    "Poisson": lambda mean: ("is Poisson with mean {}", mean),
    "Geometric": lambda p: ("is geometric on {} with success probability {}", maths("{{1, 2, …}}"), p),
}
# A lecturer recalls the formula of any other law, since books differ on what its arguments mean.
_TITLES = {
    "Beta": "beta",
    "Binomial": "binomial",
    "Cauchy": "Cauchy",
    "ChiSquared": "chi-squared",
    "Gamma": "gamma",
    "Laplace": "Laplace",
    "Logistic": "logistic",
    "LogNormal": "log-normal",
    "NegativeBinomial": "negative binomial",
    "Pareto": "Pareto",
    "Rayleigh": "Rayleigh",
    "StudentT": "Student",
    "Triangular": "triangular",
    "Weibull": "Weibull",
    "Zeta": "zeta",
}


def describe(
    law: LineLaw, subject: str = "$X$", end: str = ".", name: Maths | None = None, /, **values: object
) -> Step:
    """One sentence about `law`. `subject` is the prose that it starts with, which may show the `values`.

    A `name` stands for its formula, which is then for the caller to give.

    >>> from sympy.stats import Normal
    >>> from marginsym.laws import line_law
    >>> sentence = describe(line_law(Normal("x", 0, 2)))
    >>> sentence.text.format(**sentence.values)
    '$X$ is normal with mean $0$ and variance $4$.'
    """
    sentence = _Sentence()
    return Step(f"{subject} {sentence.about(law, name)}{end}", values=sentence.values | values)


class LawFormula(NamedTuple):
    """A density or a mass function, and where it holds unless that is the whole line."""

    formula: Expr
    where: Maths | None
    # The formula as a book has it, where that differs.
    shown: Maths | None = None


def one_formula(law: LineLaw) -> LawFormula | None:
    """None if it takes several, on different ranges."""
    x = law.feature
    if law.name and _is_binomial(law):
        trials, chance = law.name[1][:2]
        # SymPy would write (1/5)^x as 5^(−x), and lose the textbook's shape.
        shown = maths(
            "{ways}·{p}^({x})·{q}^({rest})", ways=binomial(trials, x), p=chance, x=x, q=1 - chance, rest=trials - x
        )
        formula = law.lattices[0].mass if law.lattices else binomial_mass(trials, chance, x)
        return LawFormula(formula, _integers(x, S.Zero, trials), shown)
    parts: list[Spread | Lattice] = [*law.spreads, *law.lattices]
    if law.atoms or len({(type(part), part.low, part.high) for part in parts}) != 1:
        return None
    if law.lattices:
        mass, where = Add(*(run.mass for run in law.lattices)), _integers(x, law.lattices[0].low, law.lattices[0].high)
        name, arguments = law.name or ("", ())
        return LawFormula(mass, where, _poisson(x, *arguments) if name == "Poisson" else None)
    first, formula = law.spreads[0], Add(*(spread.density for spread in law.spreads))
    if law.name and law.name[0] == "Normal":
        return LawFormula(formula, None, _bell(x, *law.name[1]))
    ends = (first.low, first.low_open), (first.high, first.high_open)
    signs = "".join("≤<"[is_open or has_no_value(formula.xreplace({x: end}))] for end, is_open in ends)
    return LawFormula(
        formula, None if (first.low, first.high) == (-oo, oo) else between(x, first.low, first.high, signs)
    )


def _poisson(x: Symbol, mean: Expr) -> Maths | None:
    """With a mean that is a fraction left whole, where SymPy would write (1/2)^x as 2^(−x)."""
    is_a_fraction = mean.is_Rational and not mean.is_Integer
    return maths("(e^(−{mean})·{mean}^({x}))/({x}!)", mean=mean, x=x) if is_a_fraction else None


def _bell(x: Symbol, mean: Expr, deviation: Expr) -> Maths | None:
    """A normal density with its deviation left apart, where SymPy would fold that into the root of 2."""
    if deviation is S.One:
        return None
    top, bottom = (deviation.q, deviation.p) if _would_stack(deviation) else (1, deviation)
    template = "({top}/(" + "{bottom}" * (bottom != 1) + "√(2π))) exp(−{exponent})"
    return maths(template, top=top, bottom=bottom, exponent=bell_exponent((x - mean) ** 2, deviation))


def bell_exponent(square: Expr, deviation: Expr) -> Maths:
    """A square over twice the variance."""
    if _would_stack(deviation):
        return maths("{product}", product=square / (2 * deviation**2))
    return maths("({square})/({twice})", square=square, twice=2 * deviation**2)


def _would_stack(deviation: Expr) -> bool:
    """Whether this is a fraction, such as 1/2, that would make a second one below the line. Tenths are decimals."""
    return bool(deviation.is_Rational and deviation.q > 1 and deviation.q % 5)


def _integers(x: Symbol, low: Expr, high: Expr) -> Maths:
    if is_infinite(low):
        return maths('"whole " {span}', span=x if is_infinite(high) else between(x, low, high, "≤≤"))
    template = "{x} = {low}, {next}, …" if is_infinite(high) else "{x} = {low}, …, {high}"
    return maths(template, x=x, low=low, next=low + 1, high=high)


def _is_binomial(law: LineLaw) -> bool:
    name, arguments = law.name or ("", ())
    return name == "Binomial" and arguments[2:] == (1, 0) and arguments[0] != 1 and arguments[1] not in (0, 1)


def is_told_by_name(law: LineLaw) -> bool:
    """Whether its sentence says all about it without a formula."""
    if law.components:
        return True
    return _is_binomial(law) or (law.name is not None and law.name[0] in _CLAUSES)


class _Sentence:
    def __init__(self) -> None:
        self.values: dict[str, object] = {}

    def filled(self, clause: object, *values: object) -> str:
        names = [f"law{len(self.values) + index}" for index in range(len(values))]
        self.values.update(zip(names, values, strict=True))
        return str(clause).format(*(f"${{{name}}}$" for name in names))

    def about(self, law: LineLaw, formula: Maths | None = None) -> str:
        components = [(weight, part) for weight, part in law.components if weight is not S.Zero]
        if len(components) == 1:
            return self.about(components[0][1], formula)
        if components:
            cases = [self.filled("with probability {} it ", weight) + self.about(part) for weight, part in components]
            return "is a mixture: " + ", and ".join(cases)
        if law.categories:
            return self._categories(law)
        name, arguments = law.name or ("", ())
        if name == "Normal":
            self.values |= NORMAL
        if name in _CLAUSES:
            return self.filled(*_CLAUSES[name](*arguments))
        if _is_binomial(law):
            return self.filled("is binomial with {} trials and success probability {}", *arguments[:2])
        if law.atoms and not law.lattices and len(law.atoms) <= MOST_LISTED:
            return self._atoms(law)
        title = f"has the {_TITLES[name]} " if name in _TITLES else "has the "
        if formula is not None:
            return self.filled(f"{title}{'density' if law.spreads else 'mass function'} {{}}", formula)
        if law.spreads:
            if len({spread.density for spread in law.spreads}) == 1 and not law.spreads[0].density.has(law.feature):
                return self.filled("is uniform on {}", joined(" ∪ ", (Interval(s.low, s.high) for s in law.spreads)))
            return f"{title}density " + listed([self._spread(spread) for spread in law.spreads])
        if law.lattices:
            singles = [self.filled("{} at {}", atom.mass, atom.point) for atom in law.atoms]
            noun = "masses " if singles or len(law.lattices) > 1 else "mass function "
            return title + noun + listed(singles + [self._lattice(law, part) for part in law.lattices])
        first, second, last = (law.atoms[index].point for index in (0, 1, -1))
        points = maths("{first}, {second}, …, {last}", first=first, second=second, last=last)
        alike = ", each with the same probability" if len({atom.mass for atom in law.atoms}) == 1 else ""
        return self.filled("takes the {} values {}", len(law.atoms), points) + alike

    def _categories(self, law: LineLaw) -> str:
        columns = [law.categories[atom.point] for atom in law.atoms], [atom.mass for atom in law.atoms]
        labels, masses = (listed([self.filled("{}", value) for value in values]) for values in columns)
        return f"takes the values {labels} with the probabilities {masses}"

    def _atoms(self, law: LineLaw) -> str:
        points, masses = [atom.point for atom in law.atoms], [atom.mass for atom in law.atoms]
        if len(points) == 1:
            return self.filled("equals {}", points[0])
        if len(set(masses)) == 1:
            return self.filled("is uniform on {}", FiniteSet(*points))
        columns = [listed([self.filled("{}", value) for value in values]) for values in (points, masses)]
        return f"takes the values {columns[0]} with the probabilities {columns[1]}"

    def _spread(self, spread: Spread) -> str:
        density = spread.density
        if (spread.low, spread.high) != (-oo, oo):
            return self.filled("{} on {}", density, Interval(spread.low, spread.high))
        if isinstance(density, Piecewise) and len(density.args) == 2 and density.args[1].expr is S.Zero:
            return self.filled("{} where {}", *density.args[0].args)
        return self.filled("{}", density)

    def _lattice(self, law: LineLaw, lattice: Lattice) -> str:
        if is_infinite(lattice.low) and is_infinite(lattice.high):
            return self.filled("{} at the integers {}", lattice.mass, law.feature)
        return self.filled("{} at the integers {}", lattice.mass, between(law.feature, lattice.low, lattice.high, "≤≤"))
