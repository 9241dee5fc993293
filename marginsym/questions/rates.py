"""The rates of convergence that cited theorems give for a margin exponent. Only the exponent is proved here."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from sympy import Expr, S

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import sign
from marginsym.problems.instance import Instance
from marginsym.questions.margins import margin_exponent
from marginsym.questions.question import question
from marginsym.steps import Block, Fields, Worked, maths, step
from marginsym.steps.letters import LEVEL_LETTER
from marginsym.steps.phrases import chain


@dataclass(frozen=True, repr=False)
class Rates(Fields):
    """The margin exponent without ties, kappa = 1 + 1/alpha, and the exponents r of two rates n**-r."""

    alpha: Expr
    kappa: Expr
    erm: Expr
    plug_in: Expr | None


@question("the rates", None)
def rates(instance: Instance, smoothness: Expr | None = None) -> Worked[Rates]:
    geometry, exponent = instance.geometry, margin_exponent(instance, ties=False)
    alpha = exponent.result
    dimension = 0 if smoothness is None else instance.population.distribution.dimension
    if alpha is S.Infinity:
        found = Rates(alpha, S.One, S.One, None if smoothness is None else S.Infinity)
    else:
        kappa = tidy(1 + 1 / alpha) if sign(alpha) else S.Infinity
        plug_in = None if smoothness is None else _fraction(smoothness * (1 + alpha) / (2 * smoothness + dimension))
        found = Rates(alpha, kappa, _fraction((1 + alpha) / (2 + alpha)), plug_in)

    def steps() -> Iterator[Block]:
        yield from exponent.steps()
        has_a_gap = not geometry.leading_power(LEVEL_LETTER).result.terms
        yield from [_MASSART] if has_a_gap else _with_an_exponent(instance, found)
        yield from _of_empirical_risk(instance, found, has_a_gap)
        if smoothness is not None:
            yield from _of_plug_in(found, smoothness, dimension, has_a_gap)
        if geometry.cut.at_zero != geometry.cut.at_one:
            yield step("These theorems are stated for equal costs. Unequal ones change only the constants.")

    return Worked(found, steps)


def _fraction(value: Expr) -> Expr:
    return factored(value) if symbols_of(value) else tidy(value)


_CITED = (
    "The rates below are cited, and not proved here. They bound the mean excess risk after $n$ independent examples."
)
_MASSART = step(f"A gap is Massart's condition, which has $κ = 1$. {_CITED}")


def _with_an_exponent(instance: Instance, found: Rates) -> Iterator[Block]:
    if found.alpha is S.Zero:
        yield step(f"So only the empty condition with $α = 0$ is left, for which $κ = 1 + 1/α = ∞$. {_CITED}")
        return
    kappa = chain(maths("κ"), maths("1 + 1/α"), found.kappa)
    yield step(f"Some books state the condition with ${{kappa}}$. {_CITED}", kappa=kappa)
    if not (is_attained := _is_attained(instance, found.alpha)):
        yield step(
            f"Since $α = {{alpha}}$ is {'not known to be' if is_attained is None else 'not'} attained, each exponent "
            "below is a supremum: the theorems give every smaller exponent.",
            alpha=found.alpha,
        )


def _is_attained(instance: Instance, alpha: Expr) -> bool | None:
    """None if it is not known whether a logarithm comes with the leading power."""
    if alpha is S.Infinity:
        return False
    try:
        return instance.geometry.small_margins(LEVEL_LETTER, 1).result.terms[0].drift <= 0
    except Unsupported:
        return None


def _of_empirical_risk(instance: Instance, found: Rates, has_a_gap: bool) -> Iterator[Block]:
    source = "Massart and Nédélec" if has_a_gap else "Tsybakov; Massart and Nédélec"
    formula = None if found.alpha is S.Infinity else maths("(1 + α)/(2 + α)")
    yield step(
        "Suppose that a class of rules has finite VC dimension and holds the Bayes rule. Then empirical risk "
        f"minimisation over it has the rate $n^(−r)$, up to a power of $ln n$ ({source}), with",
        "{value}.",
        value=chain(maths("r"), formula, found.erm),
    )
    # Labels on the ties are pure noise, which can sway the empirical risk by 1/sqrt(n).
    if found.alpha is not S.Zero and (tied := instance.geometry.tie_mass().result) is not S.Zero:
        yield step(
            "That theorem counts ties, and here they have the mass ${mass}$. So it also needs all rules of the class "
            "to agree on the ties. Otherwise only the rate $n^(−1/2)$ is assured.",
            mass=tied,
        )


def _of_plug_in(found: Rates, smoothness: Expr, dimension: int, has_a_gap: bool) -> Iterator[Block]:
    if not dimension and found.alpha is S.Infinity:
        supposed = "Here no feature has a density, so smoothness plays no part. If they take finitely many values, the "
        yield step(
            supposed + "rule that plugs in the share of each label at each value converges exponentially fast, by "
            "Hoeffding's inequality. That is faster than any power of $n$, so its exponent is $∞$."
        )
        return
    yield step(
        f"Suppose that $η$ is Hölder with the exponent ${{beta}}$ in $d = {{d}}$ continuous "
        f"feature{'s' * (dimension != 1)}, whose density is bounded away from $0$ and $∞$ on a compact, regular "
        "support. None of this is checked here.",
        beta=chain(maths("β"), None if smoothness.is_Symbol and smoothness.name == "beta" else smoothness),
        d=dimension,
    )
    opening = "Then the rule that plugs in a local polynomial estimate"
    if found.alpha is S.Infinity:
        speed = "exponentially fast" if has_a_gap else "faster than any power of $n$"
        yield step(f"{opening} converges {speed} (Audibert and Tsybakov), so its exponent is $∞$.")
        return
    yield step(
        f"{opening} has the rate $n^(−r′)$ (Audibert and Tsybakov), with",
        "{value}.",
        value=chain(maths("r′"), maths("(β(1 + α))/(2β + d)"), found.plug_in),
    )
    if not dimension:
        yield step(
            "Here no feature has a density, so the theorem does not apply, and this is only its formula's value."
        )
