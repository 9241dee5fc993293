"""Why a statistic of the features has its law, as a textbook argues it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from sympy import Add, Expr, Max, Mul, S, Symbol, Tuple

from marginsym.exact.calculus import depends, derivative, involves, substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import antiderivative
from marginsym.exact.series import limit
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import known_sign
from marginsym.laws import describe
from marginsym.laws.data import LineLaw
from marginsym.probability.space.algebra.quadrics import Quadric
from marginsym.probability.space.joint import BlockLaw, as_gaussian, domains
from marginsym.steps import NORMAL, Cases, Maths, Step, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import between, chain, differential, spliced, times

# More terms than this are not added up one by one.
_MOST_TERMS = 4


class Derived(NamedTuple):
    """A law, and the clause that says why it is that one, which holds in every class."""

    law: LineLaw
    reason: str | Step = ""
    # If it took an integral over a feature: the steps that show it, given a name for the density and a class or None.
    integrated: Callable[[Maths, object], list[Step]] = lambda name, label: []
    # The clause that applies the reason to these features, and ends with the law.
    working: Callable[[], Step | None] = lambda: None
    # The same argument for an increasing function of the statistic, from its law, its formula and its inverse.
    retold: Callable[[LineLaw, Expr, Expr], Derived] | None = None


def told_law(derived: Derived, label: object = None, share: Expr = S.One) -> Iterator[Step]:
    """Why a statistic has its law, and that law, in the class with this `label` and in a component of a mixture."""
    z = derived.law.feature
    name = maths("q_({Z})({z}" + (")" if label is None else " | Y = {k})"), Z=random(z), z=z, k=label)
    if share is S.One and (steps := derived.integrated(name, label)):
        yield from steps
        return
    if derived.reason:
        yield as_a_sentence(derived.reason)
    working = derived.working()
    places = ["in class ${k}$"] * (label is not None) + ["with probability ${share}$"] * (share is not S.One)
    opening = ", ".join(places) + "," if places else "here" if working else "so"
    yield as_a_sentence(spliced(f"{opening} {{law}}", law=working or _stated(derived.law), k=label, share=share))


def as_a_sentence(clause: str | Step) -> Step:
    told = spliced("{clause}.", clause=step(clause) if isinstance(clause, str) else clause)
    return replace(told, text=told.text[0].upper() + told.text[1:])


def _stated(law: LineLaw) -> Step:
    return describe(law, "${Z}$", "", Z=random(law.feature))


def without_roots(formula: Expr, z: Symbol, least: Expr) -> Expr:
    """With z for the root of its square, if its `least` value is not negative."""
    if known_sign(least) not in (0, 1):
        return formula
    return formula.replace(lambda part: part.is_Pow and part.base == z**2, lambda part: z ** (2 * part.exp))


def of_a_change(f: Expr, x: Symbol, z: Symbol, solutions: Sequence[Expr]) -> Step:
    """Why z = f has its density, from the `solutions` for the feature x if they are few."""
    if not 0 < len(solutions) <= _MOST_TERMS:
        return step("we change the variable to ${z}$ on each interval where ${f}$ is monotone", z=z, f=f)
    text = "solving ${f} = {z}$ gives {solutions}, and the density of ${x}$ there, times $|∂{x}/∂{z}|$, "
    text += "adds up to that of ${Z}$" if solutions[1:] else "is that of ${Z}$"
    return step(text, f=f, x=x, z=z, Z=random(z), solutions=[maths("{x} = {own}", x=x, own=own) for own in solutions])


def of_a_normal_form(law: LineLaw, weights: Sequence[Expr], blocks: Sequence[BlockLaw]) -> Derived:
    """`weights` are the coefficients of the features of the blocks, in their order."""
    are_independent = all(isinstance(block, LineLaw) for block in blocks)

    def working() -> Step | None:
        own = as_gaussian(law)
        if own is None or not 1 < len(weights) <= _MOST_TERMS:
            return None
        sum_of_squares = None
        if are_independent:
            pairs = zip(
                weights, (normal.covariance[0][0] for normal in map(as_gaussian, blocks) if normal), strict=True
            )
            sum_of_squares = joined(" + ", (v if a**2 == 1 else maths("{a}²·{v}", a=a, v=v) for a, v in pairs))
        return step(
            "$a = {a}$, so " * (not are_independent) + "${Z}$ is normal with mean ${mean}$ and variance ${variance}$",
            a=Tuple(*weights), Z=random(law.feature), mean=own.mean[0],
            variance=chain(sum_of_squares, own.covariance[0][0]), **NORMAL,
        )  # fmt: skip

    reason = (
        "a linear combination of independent normal features is normal, and each adds its variance times the square "
        "of its coefficient"
        if are_independent
        else "a linear form of a normal vector with mean $μ$ and covariance $Σ$ is normal, with mean $a^⊤ μ$ and "
        "variance $a^⊤Σa$ for the coefficients $a$"
    )
    return Derived(law, reason, working=working)


def of_normal_squares(form: Quadric, variance: Expr, law: LineLaw, inner: Expr, value: Expr) -> Derived:
    """The quadratic `form` is `value` where the statistic `inner` is the variable of the `law`.

    The normal density is a function of the form, so the `variance` of the first feature fixes the scale.
    """

    def working() -> Step:
        z, scale = law.feature, tidy(form.way * variance / form.inverse[0][0])
        gap = (value - form.extreme).xreplace({z: random(z)})
        standard = maths("({gap})/({scale})", gap=gap, scale=scale) if gap.is_Add and scale != 1 else gap / scale
        is_round = all(entry is S.Zero for index, row in enumerate(form.inverse) for entry in row[:index])
        text = "${standard}$ is such a sum" + " once the features are decorrelated" * (not is_round) + ", so {law}"
        return spliced(text, standard=standard, law=_stated(law))

    reason = step(
        "the sum of the squares of ${d}$ independent standard normal variables is chi-squared with ${d}$ degrees of "
        "freedom",
        d=len(form.centre),
    )
    return Derived(law, reason, working=working)


def of_shells(form: Quadric, law: LineLaw, inner: Expr, value: Expr) -> Derived:
    """As `of_normal_squares`, for any joint density that is a function of the form."""
    z, dimension = law.feature, len(form.centre)
    noun, relation = "area" if dimension == 2 else "volume", "≤" if form.way > 0 else "≥"
    size = without_roots(form.unit * (form.way * (value - form.extreme)) ** (S(dimension) / 2), z, law.spreads[0].low)

    def working() -> Step | None:
        if len(law.spreads) != 1:
            return None
        [spread], rate = law.spreads, tidy(form.way * derivative(size, z))
        height = tidy(spread.density / rate)
        if depends(height, z):
            text = f"the thin shell at ${{z}}$ has the {noun} ${{shell}}$ and the joint density ${{q}}$, so {{law}}"
            return spliced(text, z=z, shell=times(rate, differential(z)), q=height, law=_stated(law))
        hole = tidy(substitute(size, z, spread.low if form.way > 0 else spread.high))
        part = size if hole is S.Zero else maths("({size} − {hole})", size=size, hole=hole)
        return spliced(
            "the joint density is ${q}$" + f" outside a hole of {noun} ${{hole}}$" * (hole is not S.Zero)
            + f", so for ${{span}}$ we have $P({{Z}} {relation} {{z}}) = {{mass}}$. Differentiating shows that {{law}}",
            q=height, hole=hole, Z=random(z), z=z, span=between(z, spread.low, spread.high, "≤≤"), law=_stated(law),
            mass=chain(maths("{q}·{part}", q=height, part=part) if height != 1 else None, tidy(height * (size - hole))),
        )  # fmt: skip

    text = (
        f"a probability is {noun} times density, and the set where ${{inner}} {relation} {{z}}$ has the {noun} ${{A}}$"
    )
    return Derived(law, step(text, inner=inner, z=z, A=size), working=working)


def by_arcs(inner: Expr, blocks: Sequence[BlockLaw], law: LineLaw, name: Maths, label: object) -> list[Step]:
    """The density of x² + y² under a uniform law, from the angle of a circle within the support. Otherwise nothing."""
    whole, *others = domains(blocks)
    if others or inner != Add(*(x**2 for x in whole.ranges)) or len(whole.ranges) != 2:
        return []
    if involves(whole.density, whole.ranges) or len(law.spreads) > _MOST_TERMS:
        return []
    z, half = law.feature, tidy(whole.density / 2)
    rows = [
        (
            chain(maths("{half}·{angle}", half=half, angle=tidy(own.density / half)), own.density),
            between(z, own.low, own.high),
        )
        for own in law.spreads
    ]
    told = step(
        "In polar coordinates the area element is $½ ⅆ{z} ⅆθ$. So " + "in class ${k}$ " * (label is not None)
        + "the density of ${Z}$ is half the joint density, times the angle $θ$ of the part of the circle with radius "
        "$√({z})$ that lies in the support:",
        "{name} = {rows}.", z=z, Z=random(z), k=label, name=name, rows=Cases(rows),
    )  # fmt: skip
    return [told]


def of_an_extreme(kind: type, law: LineLaw, parts: Sequence[LineLaw]) -> Derived:
    """Of the maximum or the minimum of independent parts."""
    z, is_below = law.feature, kind is Max

    def working() -> Step | None:
        found = [mass for own in (law, *parts) if (mass := mass_on_one_side(own, z, is_below)) is not None]
        if len(found) <= len(parts) or not vanishes(found[0] - Mul(*found[1:])):
            return None
        return spliced(
            f"$P({{Z}} {'≤' if is_below else '>'} {{z}}) = {{mass}}$ for ${{span}}$. "
            "Differentiating shows that {law}",
            Z=random(z), z=z, mass=chain(joined("·", found[1:]), tidy(Mul(*found[1:]))), law=_stated(law),
            span=between(z, law.spreads[0].low, law.spreads[0].high, "≤≤"),
        )  # fmt: skip

    reason = (
        "a maximum of independent parts is below a level when each is, so their distribution functions multiply"
        if is_below
        else "a minimum of independent parts is above a level when each is, so their upper tails multiply"
    )
    return Derived(law, reason, working=working)


def mass_on_one_side(law: LineLaw, z: Symbol, is_below: bool) -> Expr | None:
    """For a point z of its support, if one formula gives the density."""
    if len(law.spreads) != 1 or law.atoms or law.lattices:
        return None
    [spread], x = law.spreads, law.feature
    if (found := antiderivative(spread.density, x, spread.low, spread.high)) is None:
        return None
    way, end = (1, spread.low) if is_below else (-1, spread.high)
    return tidy(way * (substitute(found, x, z) - limit(found, x, end, way)))
