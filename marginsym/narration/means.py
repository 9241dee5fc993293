"""A mean as the integrals and sums that make it up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Add, Expr, Integral, S, Sum

from marginsym.exact.calculus import size
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import known_sign
from marginsym.narration.calculation import Addend, evaluation, preparation
from marginsym.probability.distribution import Mean, Summand
from marginsym.steps import Block, Maths, joined, maths, step
from marginsym.steps.phrases import added, chain

# With more, a reader skips them.
_MOST_SUMMANDS = 8
# In operations. A longer factor is multiplied in.
_LONGEST_FACTOR = 6


def mean_is(
    lead: str, name: Maths, mean: Mean, end: str = ".", over: Expr | None = None, **values: object
) -> Iterator[Block]:
    """The sentence `lead`, which ends in a display of the name, the working and the value.

    A conditional mean is `over` the probability of its condition, which on a table is written as a denominator.
    """
    yield from mean.steps
    yield from () if mean.value.has(Integral) else preparation(mean.summands)
    above = None if over is None else _products([summand.times(over) for summand in mean.summands])
    working = written_out(mean) if above is None else maths("({above})/({over})", above=above, over=over)
    yield step(lead, "{mean}" + end, mean=chain(name, working, mean.value), **values)


def _products(summands: Sequence[Summand]) -> Maths | None:
    """On a table, each point's probability times its value. None where all values are 1, or one is long."""
    pairs = [(own.mass, tidy(own.formula / own.mass)) for own in summands if own.mass is not None]
    if not 0 < len(pairs) == len(summands) <= _MOST_SUMMANDS or all(value is S.One for _, value in pairs):
        return None
    if any(size(part) > _LONGEST_FACTOR for pair in pairs for part in pair):
        return None
    return joined(" + ", [maths("{mass}·{value}", mass=mass, value=value) for mass, value in pairs])


def written_out(mean: Mean, constant: Expr = S.Zero) -> Maths | None:
    """The sum, after a constant, and its evaluation. None where that would show nothing that the value does not."""
    if constant is S.Zero and (products := _products(mean.summands)) is not None:
        return products
    if len(mean.summands) > _MOST_SUMMANDS:
        return None
    addends = [_addend(summand, constant) for summand in _along_the_line(mean.summands)]
    addends = [Addend(Summand(constant))] * (constant is not S.Zero) + addends
    terms = [*map(_term, addends)]
    if not mean.summands or len(terms) > _MOST_SUMMANDS or terms == [mean.value] or mean.value.has(Integral, Sum):
        return None
    later: Sequence[object] = evaluation(addends, mean.value) if any(own.limits for own in mean.summands) else []
    if any(own.limits[1:] for own in mean.summands) and not any(own.is_sum for own in mean.summands):
        # The code for several features takes a while to load, which other models need not wait for.
        from marginsym.narration.integrals import iterated

        later = [side if constant is S.Zero else joined(" + ", [constant, side]) for side in iterated(mean)[1:]]
    return joined(" = ", filter(None, [added(terms), *later]))


def _along_the_line(summands: Sequence[Summand]) -> Sequence[Summand]:
    """From left to right, if each is over one range with a rational or infinite start."""
    starts = [own.limits[0][1] for own in summands if len(own.limits) == 1]
    if len(starts) < len(summands) or not all(start.is_Rational or start.is_infinite for start in starts):
        return summands
    return sorted(summands, key=lambda own: own.limits[0][1])


def _addend(summand: Summand, constant: Expr) -> Addend:
    """A minus stands before an integral that is taken from a constant, or that has one in every term."""
    way = None if not summand.limits or (value := summand.value) is None else known_sign(value)
    is_negated = all(term.as_coeff_Mul()[0] < 0 for term in Add.make_args(tidy(summand.formula)))
    has_a_minus = (is_negated and way != 1) or (way == -1 and constant is not S.Zero)
    return Addend(summand, S.NegativeOne if has_a_minus else S.One)


def _term(addend: Addend) -> Expr:
    summand, way = addend.summand, addend.scale
    formula = tidy(summand.formula)
    if not summand.limits:
        return formula
    return way * (Sum if summand.is_sum else Integral)(way * formula, *summand.limits)
