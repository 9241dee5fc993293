"""A law in words, for the first sentence of a derivation."""

from __future__ import annotations

from collections.abc import Callable

from sympy import FiniteSet, Interval, Piecewise, S, oo

from marginsym.exact.signs.sign import is_infinite
from marginsym.laws.data import Lattice, LineLaw, Spread
from marginsym.steps import NORMAL, Step, joined, maths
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


def describe(law: LineLaw, subject: str = "$X$", end: str = ".", **values: object) -> Step:
    """One sentence about `law`. `subject` is the prose that it starts with, which may show the `values`.

    >>> from sympy.stats import Normal
    >>> from marginsym.laws import line_law
    >>> sentence = describe(line_law(Normal("x", 0, 2)))
    >>> sentence.text.format(**sentence.values)
    '$X$ is normal with mean $0$ and variance $4$.'
    """
    sentence = _Sentence()
    return Step(f"{subject} {sentence.about(law)}{end}", values=sentence.values | values)


class _Sentence:
    def __init__(self) -> None:
        self.values: dict[str, object] = {}

    def filled(self, clause: object, *values: object) -> str:
        names = [f"law{len(self.values) + index}" for index in range(len(values))]
        self.values.update(zip(names, values, strict=True))
        return str(clause).format(*(f"${{{name}}}$" for name in names))

    def about(self, law: LineLaw) -> str:
        components = [(weight, part) for weight, part in law.components if weight is not S.Zero]
        if len(components) == 1:
            return self.about(components[0][1])
        if components:
            cases = [self.filled("with probability {} it ", weight) + self.about(part) for weight, part in components]
            return "is a mixture: " + "; ".join(cases)
        if law.categories:
            return self._categories(law)
        name, arguments = law.name or ("", ())
        if name == "Normal":
            self.values |= NORMAL
        if name in _CLAUSES:
            return self.filled(*_CLAUSES[name](*arguments))
        if law.atoms and not law.lattices and len(law.atoms) <= MOST_LISTED:
            return self._atoms(law)
        if name == "Binomial" and arguments[2:] == (1, 0):
            return self.filled("is binomial, with {} trials and success probability {}", *arguments[:2])
        title = f"has the {_TITLES[name]} " if name in _TITLES else "has the "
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
