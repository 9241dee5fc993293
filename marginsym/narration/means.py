"""A mean as the integrals and sums that make it up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Add, Expr, Integral, S, Sum

from marginsym.exact.forms.tidy import tidy
from marginsym.narration.calculation import Addend, evaluation
from marginsym.probability.distribution import Mean, Summand
from marginsym.steps import Block, Maths, joined, step
from marginsym.steps.phrases import added, chain

# With more, a reader skips them.
_MOST_SUMMANDS = 8


def mean_is(lead: str, name: Maths, mean: Mean, end: str = ".", **values: object) -> Iterator[Block]:
    """The sentence `lead`, which ends in a display of the name, the working and the value."""
    yield from mean.steps
    yield step(lead, "{mean}" + end, mean=chain(name, written_out(mean), mean.value), **values)


def written_out(mean: Mean, constant: Expr = S.Zero) -> Maths | None:
    """The sum, after a constant, and its evaluation. None where that would show nothing that the value does not."""
    terms = [*([] if constant is S.Zero else [constant]), *map(_term, mean.summands)]
    if not mean.summands or len(terms) > _MOST_SUMMANDS or terms == [mean.value] or mean.value.has(Integral, Sum):
        return None
    addends = [*([] if constant is S.Zero else [Addend(Summand(constant))]), *map(_addend, mean.summands)]
    later: Sequence[object] = evaluation(addends, mean.value) if any(own.limits for own in mean.summands) else []
    if any(own.limits[1:] for own in mean.summands) and not any(own.is_sum for own in mean.summands):
        # The code for several features takes a while to load, which other models need not wait for.
        from marginsym.narration.integrals import iterated

        later = [side if constant is S.Zero else joined(" + ", [constant, side]) for side in iterated(mean)[1:]]
    return joined(" = ", filter(None, [added(terms), *later]))


def _addend(summand: Summand) -> Addend:
    return Addend(summand, _way(tidy(summand.formula)))


def _way(formula: Expr) -> Expr:
    """The sign that stands before the integral: a minus only if every term has one."""
    return S.NegativeOne if all(term.as_coeff_Mul()[0] < 0 for term in Add.make_args(formula)) else S.One


def _term(summand: Summand) -> Expr:
    formula = tidy(summand.formula)
    if not summand.limits:
        return formula
    way = _way(formula)
    return way * (Sum if summand.is_sum else Integral)(way * formula, *summand.limits)
