"""The Bayes risk on a few points as a sum of minima, which holds whatever the parameters make of the Bayes rule."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Expr, Mul, S, Symbol

from marginsym.exact.algebra.factoring import factored
from marginsym.exact.calculus import size, symbols_of
from marginsym.laws.data import LineLaw
from marginsym.laws.words import MOST_LISTED
from marginsym.steps import Block, Table, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import chain, times


def sum_of_minima(
    x: Symbol, laws: Sequence[LineLaw], weights: Sequence[Expr], has_costs: bool, value: Expr
) -> list[Block] | None:
    """Each of the `weights` is the prior of a class times the cost of an error in it. None for many points."""
    masses = [{atom.point: atom.mass for atom in law.atoms} for law in laws]
    points = {*masses[0], *masses[1]}
    if any(law.spreads or law.lattices or law.categories for law in laws) or len(points) > MOST_LISTED:
        return None
    if any(map(symbols_of, points)) or any(len(own) < len(law.atoms) for own, law in zip(masses, laws, strict=True)):
        return None
    names = [times(w, maths(f"f_{label}({{x}})", x=x)) for w, label in zip(weights, "⊖⊕", strict=True)]
    rows = [
        [point, *(_product(w, own.get(point, S.Zero)) for w, own in zip(weights, masses, strict=True))]
        for point in sorted(points)
    ]
    minima = joined(" + ", (a if a == b else maths("min{{{a}, {b}}}", a=a, b=b) for _, a, b in rows))
    return [
        step(
            "Write $f_⊖$ and $f_⊕$ for the mass function of ${X}$ in each class. Predicting $⊕$ at ${x}$ errs in class "
            f"$⊖$, which {'with its cost ' * has_costs}adds ${{zero}}$ to the risk $R$. Predicting $⊖$ there adds "
            "${one}$.",
            X=random(x), x=x, zero=names[0], one=names[1],
        ).defining("fR"),
        Table([x, *names], rows),
        step(
            "The Bayes rule $g^*$ takes the smaller of the two at each point, so",
            "{risk}.",
            risk=chain(maths("R(g^*)"), minima, None if value.is_Piecewise else value),
        ),
    ]  # fmt: skip


def _product(weight: Expr, mass: Expr) -> Expr:
    """With factors such as 1 − p kept whole."""
    return Mul(weight, min(mass, factored(mass), key=size))
