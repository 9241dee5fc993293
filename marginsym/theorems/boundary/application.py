"""The boundary theorem for any model, and what becomes of its formula where it does not apply."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from sympy import Basic, S

from marginsym.errors import Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.exact.series import Term, compare_terms
from marginsym.exact.signs.sign import compare, sign
from marginsym.geometry.base import Geometry
from marginsym.geometry.line import LineGeometry
from marginsym.geometry.space.geometry import SpaceGeometry
from marginsym.geometry.space.strata import Strata
from marginsym.problems.instance import Instance
from marginsym.steps import Block, Step, Worked, step
from marginsym.steps.letters import LEVEL_LETTER, random
from marginsym.theorems.boundary import line, proof
from marginsym.theorems.boundary.evidence import without_a_density
from marginsym.theorems.boundary.space import Surroundings
from marginsym.theorems.losses import two_labels
from marginsym.theorems.record import Conclusion, Evidence, Theorem, refuted


def _hypotheses(instance: Instance) -> list[Evidence]:
    if (labels := two_labels(instance.losses)).holds is S.false:
        return [labels]
    if len(actions := instance.losses.actions) != 2:
        return [refuted("There are not two actions, but ${count}$: {names}.", count=len(actions), names=[*actions])]
    if instance.costs is None and instance.losses.cut is not None:
        return [without_a_density("one of them is a count")]
    geometry = instance.geometry
    if isinstance(geometry, LineGeometry):
        return line.hypotheses(geometry)
    if isinstance(geometry, SpaceGeometry):
        return (
            Surroundings(geometry).hypotheses() if geometry.posed.has_density else [without_a_density("one has atoms")]
        )
    if isinstance(geometry, Strata):
        finite = random(next(iter(geometry.strata[0].values)))
        return [without_a_density("${feature}$ takes finitely many values", feature=finite)]
    return [without_a_density("they take finitely many values")]


def _formula(geometry: Geometry) -> Worked[Term] | None:
    if isinstance(geometry, LineGeometry):
        return line.formula(geometry)
    return (
        Surroundings(geometry).formula() if isinstance(geometry, SpaceGeometry) and geometry.posed.has_density else None
    )


def _leading_term(instance: Instance) -> Conclusion:
    found = _formula(instance.geometry)
    assert found is not None
    value = found.result.at(LEVEL_LETTER)
    return Worked([value], lambda: (*found.steps(), step("Hence", 'P(M ≤ t) ~ {value} " as " t ↓ 0.', value=value)))


def _formula_against_the_truth(instance: Instance) -> Conclusion:
    if instance.costs is None:
        return Worked([])
    geometry = instance.geometry
    truth, told = _true_behaviour(geometry)
    values: list[Basic] = [value for value in told.values.values() if isinstance(value, Basic)]
    blocks: list[Block] = [*line.remote_margins(geometry)] if isinstance(geometry, LineGeometry) else []
    try:
        formula = _formula(geometry)
    except Unsupported:  # the truth is worth telling without it
        return Worked(values, lambda: (*blocks, step("We could not work out its formula."), told))
    if formula is None:
        undefined = step(
            "Its formula has no meaning here: it needs one order, coefficient and density at each point of a smooth "
            "$S$."
        )
        return Worked(values, lambda: (*blocks, undefined, told, *_of_another_form(truth)))

    def steps() -> Iterator[Block]:
        yield from (*formula.steps(), *blocks, told)
        with suppress(Unsupported):  # two open integrals may be too close to compare
            if truth is not None:
                is_right = _agree(truth, formula.result)
                yield step("So the formula happens to hold." if is_right else "So the formula is wrong here.")

    return Worked([*values, formula.result.at(LEVEL_LETTER)], steps)


def _of_another_form(truth: Term | None) -> Iterator[Block]:
    if truth is None or symbols_of(truth.order):
        return
    if truth.drift or not (truth.order.is_Rational and truth.order.p == 1):
        yield step(
            "That is no positive multiple of $t^(1/k)$, for any integer $k$, so the formula would be wrong here."
        )


def _agree(truth: Term, formula: Term) -> bool:
    return bool(sign(formula.coefficient)) and not (
        compare_terms(truth, formula) or compare(truth.coefficient, formula.coefficient)
    )


def _true_behaviour(geometry: Geometry) -> tuple[Term | None, Step]:
    """The leading term of P(M <= t), which is None if only its order is known, and the sentence that gives it."""
    if sign(mass := geometry.tie_mass().result):
        return Term(mass), step("In truth, $P(M ≤ t)$ tends to the tie mass ${mass}$ as $t ↓ 0$.", mass=mass)
    small = geometry.small_margins(LEVEL_LETTER, 1).result
    if not small.terms:
        return Term(S.Zero), step("In truth, $P(M ≤ t) = 0$ for all small $t$.")
    if not small.sharp:
        return None, step("In truth, $P(M ≤ t)$ has the exponent ${order}$ as $t ↓ 0$.", order=small.terms[0].order)
    return small.terms[0], step("In truth, $P(M ≤ t) ~ {value}$ as $t ↓ 0$.", value=small.terms[0].at(LEVEL_LETTER))


BOUNDARY = Theorem(
    "the boundary theorem", proof.statement, proof.proof, _hypotheses, _leading_term, _formula_against_the_truth
)
