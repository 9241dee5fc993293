"""The least constant in Tsybakov's condition: the supremum of P(M <= t) / t**alpha."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Expr, Max, S

from marginsym.errors import OutOfTime, Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import compare, is_infinite, sign
from marginsym.narration.wording import probability
from marginsym.probability.statistic import SmallMargins
from marginsym.problems.instance import Instance
from marginsym.questions import tsybakov_steps
from marginsym.questions.bands import bands, bands_up_to
from marginsym.questions.margins import condition, margin_cdf, ties_rule_it_out
from marginsym.questions.question import question
from marginsym.questions.supremum import Peak, supremum, written_ratio
from marginsym.steps import Block, Role, Worked, step
from marginsym.steps.letters import LEVEL_LETTER


@question("the least constant", "C = {result}", of_the_margin=True, supremum="tsybakov_constant", has_routes=True)
def tsybakov_constant(instance: Instance, alpha: Expr, ties: bool, up_to: Expr | None = None) -> Worked[Expr]:
    return _least_constant(instance, alpha, ties, up_to, None)


@question("a lower bound on the least constant", None)
def nearly_least_constant(
    instance: Instance, bits: int, alpha: Expr, ties: bool, up_to: Expr | None = None
) -> Worked[Expr]:
    """For numbers: a value of the ratio that the least constant exceeds by at most 2**-bits of it."""
    return Worked(_least_constant(instance, alpha, ties, up_to, bits).result)


def _least_constant(instance: Instance, alpha: Expr, ties: bool, up_to: Expr | None, bits: int | None) -> Worked[Expr]:
    tied, up_to = instance.margin.tie_mass(), None if up_to is S.Infinity else up_to
    if ties and sign(tied.result):
        other_form = step("So the least constant is $∞$. The form that leaves ties out may still hold.")
        return Worked(
            S.Infinity, lambda: (*tied.steps(), condition(ties, up_to), ties_rule_it_out(tied.result), other_form)
        )
    small = instance.margin.small_margins(LEVEL_LETTER, 1)
    unbounded = Worked(S.Infinity, lambda: (*small.steps(), condition(ties, up_to), tsybakov_steps.unbounded(alpha)))
    if any((compare(alpha, first.order) or first.drift) > 0 for first in small.result.terms):
        return _in_one_case(instance, alpha, ties, up_to, small.result, unbounded) if symbols_of(alpha) else unbounded
    law = list(bands(instance.margin.margin_law(LEVEL_LETTER).result, tied.result))
    law = law if up_to is None else list(bands_up_to(law, up_to))
    found = supremum(
        law,
        alpha,
        lambda terms: (small if terms == 1 else instance.margin.small_margins(LEVEL_LETTER, terms)).result,
        bits,
    )
    if found.best and is_infinite(found.best[0].mass):
        return unbounded
    value = _greatest(found.best, alpha)

    def steps() -> Iterator[Block]:
        yield from margin_cdf(instance, LEVEL_LETTER, ties).steps()
        yield condition(ties, up_to)
        if not found.best:
            why = "Every point is a tie" if up_to is None else "No positive margin is that small"
            yield step(f"{why}, so the left side is $0$, and $C = 0$ will do.")
            return
        left = probability(LEVEL_LETTER, ties)
        yield tsybakov_steps.the_ratio(alpha, left)
        yield from tsybakov_steps.of_the_supremum(law, found, alpha, left, up_to, value)
        if not small.result.terms:
            yield tsybakov_steps.from_the_gap(instance.margin.margin_gap().result, tidy(1 - tied.result), alpha, value)
        if up_to is not None:
            yield tsybakov_steps.for_all_levels(up_to).that(Role.ASIDE)
        elif instance.costs is not None and instance.margin_scale is S.One and not alpha.is_Symbol:
            remarks = tsybakov_steps.in_other_terms(instance.margin.cut, alpha, value, tied.result)
            yield from (remark.that(Role.ASIDE) for remark in remarks)

    return Worked(value, steps)


def _in_one_case(
    instance: Instance, alpha: Expr, ties: bool, up_to: Expr | None, small: SmallMargins, plain: Worked[Expr]
) -> Worked[Expr]:
    """For an exponent in symbols that is too large. The other cases need the whole law, so all can open with it."""

    def steps() -> Iterator[Block]:
        try:
            law = [*margin_cdf(instance, LEVEL_LETTER, ties).steps()] if small.sharp else []
        except OutOfTime:
            raise
        except Unsupported:
            law = []
        if not law:
            yield from plain.steps()
            return
        left = probability(LEVEL_LETTER, ties)
        yield from (*law, condition(ties, up_to), tsybakov_steps.the_ratio(alpha, left))
        yield tsybakov_steps.unbounded_by(left, small.terms[0].at(LEVEL_LETTER))

    return Worked(plain.result, steps)


def _greatest(best: Sequence[Peak], alpha: Expr) -> Expr:
    if not best:
        return S.Zero
    if not symbols_of(alpha) and all(peak.is_numeric for peak in best):
        return written_ratio(best[-1], alpha)
    ratios = [written_ratio(peak, alpha) for peak in best]
    return Max(*ratios, evaluate=False) if len(ratios) > 1 else ratios[0]
