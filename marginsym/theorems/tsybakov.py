"""The two forms of Tsybakov's condition: what the one says of ties, and what a gap says of the other."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Expr, S

from marginsym.errors import Unsupported
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.problems.instance import Instance
from marginsym.questions import margins
from marginsym.questions.tsybakov import tsybakov_constant
from marginsym.steps import Block, Evaluated, Worked, maths, step
from marginsym.steps.letters import LEVEL_LETTER
from marginsym.theorems.record import Conclusion, Convention, Evidence, Theorem, proved, refuted


def _the_margin(words: Convention) -> str:
    if words.costs or words.many:
        return f"Let the margin $M$ be {words.halved}what the best action saves over the second best, given ${{X}}$."
    return "Let $η = P(Y = ⊕ | {X})$, and let ${margin}$ be the margin."


def _ties_statement(words: Convention) -> Iterator[Block]:
    yield words.step(
        _the_margin(words)
        + " Suppose that Tsybakov's condition holds in its inclusive form: for some $C$ and $α > 0$,",
        "P(M ≤ t) ≤ C t^α  for all t > 0.",
    )
    yield step(
        "Then the tie mass $P(M = 0)$ is $0$. So $P(M ≤ t) = P(0 < M ≤ t)$, and the inclusive form and the form that "
        "leaves ties out hold for the same $C$ and $α$."
    )


def _ties_proof(_: Convention) -> Iterator[Block]:
    yield step(
        "For every $t > 0$, the event $M ≤ t$ is the disjoint union of $M = 0$ and $0 < M ≤ t$. Hence",
        "P(M = 0) ≤ P(M = 0) + P(0 < M ≤ t) = P(M ≤ t) ≤ C t^α.",
    )
    yield step(
        "Since $α > 0$, the right side tends to $0$ as $t ↓ 0$, while the left side does not depend on $t$. So "
        "$P(M = 0) = 0$, and the equation in the middle becomes $P(0 < M ≤ t) = P(M ≤ t)$. $□$"
    )


def _inclusive_form(instance: Instance) -> list[Evidence]:
    """A bound for small t is enough, since a probability is at most 1."""
    tied, fails = instance.margin.tie_mass(), "The inclusive form holds for no $C$ and $α > 0$: "
    if sign(tied.result):
        return [refuted(fails + "$P(M ≤ t) ≥ P(M = 0) = {mass}$ for all $t > 0$.", tied.steps, mass=tied.result)]
    exponent = margins.margin_exponent(instance, ties=True)
    if not sign(exponent.result):
        return [refuted(fails + "$P(M ≤ t)$ falls more slowly than any power of $t$.", exponent.steps)]
    reach = "$α > 0$" if is_infinite(exponent.result) else "$0 < α < {a}$"
    return [proved(f"So the inclusive form holds, with some $C$, whenever {reach}.", exponent.steps, a=exponent.result)]


def _forms_agree(instance: Instance) -> Conclusion:
    exponent = margins.margin_exponent(instance, ties=True).result
    told = step("Hence $P(M = 0) = 0$, and both forms have the exponent ${a}$.", a=exponent)
    alpha = S.One if is_infinite(exponent) else exponent
    try:
        constant = tsybakov_constant(instance, alpha=alpha, ties=True).result
    except Unsupported:  # the constant only illustrates the theorem
        return Worked([exponent], lambda: [told])
    least = "no finite constant" if is_infinite(constant) else "the least constant $C = {C}$"
    both = step(f"At $α = {{a}}$, both have {least}.", a=alpha, C=Evaluated(constant))
    return Worked([exponent, constant], lambda: [told, both])


TIES = Theorem("Tsybakov's condition and ties", _ties_statement, _ties_proof, _inclusive_form, _forms_agree)


def _gap_statement(words: Convention) -> Iterator[Block]:
    yield words.step(
        _the_margin(words) + " Suppose that $P(M > 0) > 0$, and that the positive margins are at least some $Δ > 0$, "
        "in the sense that $P(0 < M < Δ) = 0$. Then the form of Tsybakov's condition that leaves ties out holds for "
        "every $α > 0$:",
        "P(0 < M ≤ t) ≤ C t^α  for all t > 0,  with C = P(M > 0)/Δ^α.",
    )


def _gap_proof(_: Convention) -> Iterator[Block]:
    yield step(
        "For $t < Δ$ the left side is $0$, and there is nothing to prove. For $t ≥ Δ$ we have $(t/Δ)^α ≥ 1$, and so",
        "P(0 < M ≤ t) ≤ P(M > 0) ≤ P(M > 0)·(t/Δ)^α = C t^α.",
    )
    yield step("The first hypothesis only serves to make $C$ positive. This $C$ is often not the least. $□$")


def _untied_mass(instance: Instance) -> Expr:
    return tidy(1 - instance.margin.tie_mass().result)


def _has_a_gap(instance: Instance) -> list[Evidence]:
    mass, ties = _untied_mass(instance), instance.margin.tie_mass().steps
    if not sign(mass):
        return [refuted("There are no positive margins: $P(M > 0) = 0$.", ties)]
    some = proved("So $P(M > 0) = {mass}$, which is positive.", ties, mass=mass)
    try:
        gap = instance.margin.margin_gap()
    except Unsupported:  # there may be a gap of unknown size
        small = instance.margin.small_margins(LEVEL_LETTER, 1)
        if small.result.terms:
            raise
        return [some, proved("So the positive margins are at least some $Δ > 0$.", small.steps)]
    if sign(gap.result):
        return [some, proved("So the positive margins are at least $Δ = {gap}$.", gap.steps, gap=gap.result)]
    return [some, refuted("The positive margins have no lower bound: $P(0 < M < Δ) > 0$ for every $Δ > 0$.", gap.steps)]


def _constant_of_the_gap(instance: Instance) -> Conclusion:
    mass, gap = _untied_mass(instance), instance.margin.margin_gap().result
    power = maths("({base})^α" if not (1 / gap).is_Atom else "{base}^α", base=tidy(1 / gap))
    constant = mass if gap == 1 else power if mass == 1 else maths("{mass}·{power}", mass=mass, power=power)
    told = step(
        "Hence $P(0 < M ≤ t) ≤ C t^α$ for all $t > 0$ and every $α > 0$, with",
        "C = P(M > 0)/Δ^α = {constant}.",
        constant=constant,
    )
    return Worked([mass, gap], lambda: [told])


GAP = Theorem("a gap in the margins", _gap_statement, _gap_proof, _has_a_gap, _constant_of_the_gap)
