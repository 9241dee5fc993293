"""Taylor coefficients in several variables, and the weights that their Newton polyhedra suggest."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations, islice

from sympy import Expr, S, Symbol

from marginsym.exact.algebra.factoring import monomials
from marginsym.exact.calculus import derivative
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import sign
from marginsym.probability.space.algebra.formulas import at
from marginsym.probability.space.algebra.matrices import determinant

Powers = tuple[int, ...]
Jet = dict[Powers, Expr]

# Each costs a symbolic derivative, and their number grows as a power of the degree.
_COEFFICIENTS_PER_VARIABLE = 15


def jet(expr: Expr, variables: Sequence[Symbol]) -> Jet:
    """The Taylor coefficients at 0 that are not 0. Where the series goes on, its next terms are there with nan."""
    if expr.is_polynomial(*variables):
        terms = ((term.as_powers_dict(), c) for term, c in monomials(expr, list(variables)).items())
        return {tuple(int(powers.get(x, 0)) for x in variables): c for powers, c in terms if sign(c)}
    found, layer = {}, {(0,) * len(variables): expr}
    seen = 0
    while seen < _COEFFICIENTS_PER_VARIABLE * len(variables):
        seen += len(layer)
        for powers, slope in layer.items():
            if sign(value := at(slope, dict.fromkeys(variables, S.Zero))):
                found[powers] = tidy(value / math.prod(map(math.factorial, powers)))
        steps = (
            ((*p[:i], p[i] + 1, *p[i + 1 :]), slope, x) for p, slope in layer.items() for i, x in enumerate(variables)
        )
        layer = {powers: derivative(slope, x) for powers, slope, x in steps}
    return {**found, **{powers: S.NaN for powers, slope in layer.items() if slope != 0}}


def likely_weights(jets: list[Jet], count: int) -> list[Powers]:
    """Those that tie enough of the lowest terms to be normal to a facet of a Newton polyhedron, and equal ones."""
    differences = set()
    for terms in jets:
        known = [p for p, c in terms.items() if c is not S.NaN]
        lowest = [p for p in known if not any(q != p and all(map(int.__le__, q, p)) for q in known)]
        differences |= {tuple(S(a - b) for a, b in zip(p, q, strict=True)) for p, q in combinations(lowest[:8], 2)}
    ties = [tuple(S((k == i) - (k == j)) for k in range(count)) for i, j in combinations(range(count), 2)]
    found = [(1,) * count]
    for rows in islice(combinations([*sorted(differences), *ties], count - 1), 200):
        normal = [int((-1) ** j * determinant([[*row[:j], *row[j + 1 :]] for row in rows])) for j in range(count)]
        if all(w * normal[0] > 0 for w in normal):
            found.append(tuple(abs(w) // math.gcd(*normal) for w in normal))
    return list(dict.fromkeys(found))
