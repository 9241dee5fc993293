"""The steps to the Bayes region: the test that the rule makes, solved for the feature."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, permutations
from typing import NamedTuple

from sympy import Abs, Expr, Interval, S, Set, Symbol, Union

from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, size, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import inside, is_infinite, known_sign
from marginsym.exact.solving.pieces import pieces
from marginsym.narration.line.classes import likelihood_ratio, with_positive_parts
from marginsym.narration.line.equations import (
    falling,
    is_solved,
    log_odds,
    log_odds_cut,
    odds_name,
    root_of_a_square,
    undone,
)
from marginsym.narration.line.phrases import MOST_ROWS, by_cases, is_stepwise, parameters, place, weight, whole_eta
from marginsym.probability.line.joint import Classes
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.segment import LENGTH, POINT, Counting, Segment
from marginsym.steps import Approximately, Block, Evaluated, Maths, Role, Step, Table, joined, maths, step
from marginsym.steps.phrases import between, times

_MOST_PARTS, _LONGEST_END = 6, 3
# In operations. A product may be so much longer than the formula that it factors.
_MOST_LONGER = 8


class _Test(NamedTuple):
    """The rule predicts 1 where `name` is at least `level`. A name that needs cases has no `formula`."""

    name: Maths
    formula: Expr | None
    level: Expr


def bayes_region(layout: Layout, found: Set) -> Iterator[Block]:
    values = {"x": layout.x, "level": layout.cut.threshold, "found": found}
    test, where = _test(layout), "$η({x}) ≥ {level}$"
    if test != _of_eta(layout):
        where += ". This condition is the same as ${name} ≥ {cut}$"
        values |= {"name": test.name, "cut": test.level}
    yield step(f"The Bayes rule $g^*$ predicts $⊕$ exactly where {where}.", **values)
    is_whole = all(segment.bayes for segment in layout.segments) and all(j.sign != -1 for j in layout.junctions)
    is_mixed, by_classes = found is not S.EmptySet and not is_whole, isinstance(layout.posed, Classes)
    solved = []
    if is_stepwise(layout) and test == _of_eta(layout):
        yield from _in_the_parameter(layout)
    elif is_mixed or by_classes:
        solved = _solved(layout, test) or (_at_the_first_counts(layout) if is_mixed else [])
        # Where eta is given by one formula, a whole analysis has solved the equation already.
        is_aside = not by_classes and test.formula is not None
        yield from (own.that(Role.ASIDE) if is_aside and isinstance(own, Step) else own for own in solved)
    if solved and not is_mixed:
        which, label = ("Every", "⊕") if is_whole else ("No", "⊖")
        yield step(f"{which} point of the support meets the condition, so $g^*$ always predicts ${label}$.")
    elif found is S.EmptySet:
        yield step("Here $η < {level}$ on the whole support, so $g^*$ always predicts $⊖$.", level=values["level"])
    elif is_whole:
        yield step("Here $η ≥ {level}$ on the whole support, so $g^*$ always predicts $⊕$.", level=values["level"])
    else:
        shown = _by_distance(layout.x, found)
        yield step(
            "Within the support, $g^*$ therefore predicts $⊕$ on", "{{η ≥ {level}}} = {shown}.", shown=shown, **values
        )


def _by_distance(x: Symbol, found: Set) -> object:
    """Two closed intervals that mirror each other, as a condition on |x|, if they are rays or have long ends."""
    for left, right in permutations(found.args) if _is_two_intervals(found) else ():
        low, high, is_a_ray = right.start, right.end, is_infinite(right.end)
        is_closed = not (left.right_open or right.left_open) and (is_a_ray or not (left.left_open or right.right_open))
        is_mirrored = (left.start, left.end) == (-high, -low) and (high is S.Infinity or known_sign(low) == 1)
        if is_mirrored and is_closed and (is_a_ray or size(low) > _LONGEST_END):
            span, ends = between(maths("|{x}|", x=x), low, high, "≤≤"), [low] if is_a_ray else [low, high]
            return maths("{{{x} : {span}}}", x=x, span=span, points=build.points(ends))
    return found


def _is_two_intervals(found: Set) -> bool:
    return isinstance(found, Union) and len(found.args) == 2 and all(isinstance(part, Interval) for part in found.args)


def _of_eta(layout: Layout) -> _Test:
    return _Test(maths("η({x})", x=layout.x), whole_eta(layout), layout.cut.threshold)


def _test(layout: Layout) -> _Test:
    """Class laws are compared by their log odds or their ratio. Polynomials of a high degree are subtracted instead."""
    x, posed, cut = layout.x, layout.posed, layout.cut
    if not isinstance(posed, Classes):
        return _of_eta(layout)
    if (odds := log_odds(layout)) is not None:
        return _Test(maths("{name}", name=odds_name(layout)), odds, log_odds_cut(layout))
    if (ratio := likelihood_ratio(layout)) is None:
        return _of_eta(layout)
    level = cut.at_zero * (1 - posed.prior) / (cut.at_one * posed.prior)
    level = level if symbols_of(level) else tidy(level)
    if not is_solved(undone(ratio, x, level)[-1][0], x) and _weighted_densities(layout, posed) is not None:
        return _of_eta(layout)
    return _Test(maths("({f1})/({f0})", f0=weight(layout, 0), f1=weight(layout, 1)), ratio, level)


def _weighted_densities(layout: Layout, posed: Classes) -> Maths | None:
    """What predicting 1 saves, if the two densities are polynomials, or are so piece by piece."""
    stretches, cut = layout.stretches, layout.cut
    if stretches[1:] and sum(map(_is_crossed, _parts(layout))) == 1:
        return None
    if not all(s.is_continuous and s.weights and all(w.is_polynomial(s.x) for w in s.weights) for s in stretches):
        return None

    def saved_on(stretch: Segment) -> Expr:
        assert stretch.weights is not None
        return factored(expand(cut.at_one * stretch.weights[1] - cut.at_zero * stretch.weights[0]))

    if (saved := by_cases(layout, stretches, saved_on)) is None:
        return None
    gain, loss = (
        times(cut.at_one * posed.prior, weight(layout, 1)),
        times(cut.at_zero * (1 - posed.prior), weight(layout, 0)),
    )
    return maths("{gain} − {loss} = {saved}", gain=gain, loss=loss, saved=saved)


def _solved(layout: Layout, test: _Test) -> list[Block]:
    """The test in a form that shows where it holds."""
    x, posed, (name, f, level) = layout.x, layout.posed, test
    if isinstance(posed, Classes) and test == _of_eta(layout) and (weighed := _weighted_densities(layout, posed)):
        return [step("By Bayes' theorem, that is where the following difference is at least $0$:", "{d}.", d=weighed)]
    if f is None or (f.has(Abs) and not is_solved(undone(f, x, level)[-1][0], x)):
        return _part_by_part(layout, test)
    if not is_solved(f, x) and f.is_rational_function(x):
        zeros = sum(power for factor, power in factors(f - level)[1] if power > 0 and depends(factor, x))
        is_hard = not is_solved(undone(f, x, level)[-1][0], x)
        if (
            (zeros > 1 or is_hard)
            and (product := factored(f - level)).is_Mul
            and size(product) <= size(f) + _MOST_LONGER
        ):
            display = "{f} − {level} = {product}." if level else "{f} = {product}."
            lead = "To see where that is, we factor:" if zeros > 1 else "To see where that is, we subtract:"
            return [step(lead, display, f=name, level=level, product=product)]
    solved = _equivalences(layout, test, layout.segments)
    return [] if solved is None else [step("Solving for ${x}$ gives", "{solved}.", x=x, solved=solved)]


def _in_the_parameter(layout: Layout) -> Iterator[Block]:
    """When a value of a step function, which moves with one parameter, reaches the threshold."""
    level = layout.cut.threshold
    for eta, side in dict.fromkeys((segment.eta, segment.sign) for segment in layout.segments):
        if len(symbols_of(eta)) != 1 or not side or symbols_of(level) or len(layout.segments) > _MOST_PARTS:
            continue
        [p] = symbols_of(eta)
        left, end = undone(eta, p, level)[-1]
        if left == p and not eta.is_polynomial(p) and (way := known_sign(p - end)):
            text = "The value ${eta}$ of $η$ is at least ${level}$ exactly when ${p} " + "≤≥"[side == way] + " {end}$."
            yield step(text, eta=eta, level=level, p=p, end=end).that(Role.SEPARATES_CASES)


def _at_the_first_counts(layout: Layout) -> list[Block]:
    """Where no formula solves the test on an endless run of counts, eta up to the last change of decision."""
    x, segments = layout.x, layout.segments
    if parameters(layout) or {own.measure for own in segments} - {POINT} != {Counting()}:
        return []
    first, last = min(own.hull()[0] for own in segments), max(own.hull()[0] for own in segments)
    if not (first.is_Integer and last.is_Integer and 1 < last - first < MOST_ROWS):
        return []
    values = {
        k: own.eta for own in segments for k in map(S, range(first, last + 1)) if own.hull()[0] <= k <= own.hull()[1]
    }
    rows = [[k, Approximately(tidy(substitute(values[k], x, k)))] for k in sorted(values)]
    return [step("The table gives $η$ up to the last change of decision."), Table([x, maths("η({x})", x=x)], rows)]


def _equivalences(layout: Layout, test: _Test, segments: Sequence[Segment]) -> Maths | None:
    """None unless they say more than the Bayes region will."""
    x, (name, f, level) = layout.x, test
    assert f is not None
    forms, on_counts = _forms(layout, f, level, segments), not any(own.is_continuous for own in layout.stretches)
    # A set shows a solution that takes one step. But on counts it hides the cut, and with symbols the cases do.
    is_hidden = on_counts or (f != x and (isinstance(layout.posed, Classes) or bool(symbols_of(forms[0][1]))))
    says_more = is_hidden if forms[0][0] == x else forms != [(f, level)] and is_solved(forms[-1][0], x)
    sides = [_inequality(segments, *form) for form in forms] if says_more else [None]
    if sides[-1] is None:
        return None
    return joined(" ⇔ ", [maths("{name} ≥ {level}", name=name, level=level), *filter(None, sides)])


def _forms(layout: Layout, f: Expr, level: Expr, segments: Sequence[Segment]) -> list[tuple[Expr, Expr]]:
    """The equation f = level, undone step by step."""
    x, forms = layout.x, undone(f, layout.x, level)
    base, power = forms[-1][0].as_base_exp()
    if base == x and not power.is_Integer and known_sign(forms[-1][1]) == 1 and known_sign(power):
        forms.append((x, tidy(forms[-1][1] ** (1 / power))))
    if forms[-1][0] == x and any(own.is_continuous for own in segments):
        # In the form that the later steps use.
        crossings = (
            left.high for left, right in pairwise(segments) if left.eta == right.eta and left.sign == -right.sign
        )
        forms[-1] = x, next((point for point in crossings if point in _zeros(layout)), forms[-1][1])
    return forms


def _zeros(layout: Layout) -> list[Expr]:
    return [junction.point for junction in layout.junctions if junction.sign == 0]


def _inequality(segments: Sequence[Segment], left: Expr, right: Expr) -> Maths | None:
    """An equation with the zeros of eta minus the threshold, turned so that it holds where 1 is predicted."""
    x = segments[0].x
    ways = {_sign_on(segment, left - right) * segment.sign for segment in segments if segment.sign}
    if ways not in ({1}, {-1}):
        return None
    template = "{left} ≥ {right}" if ways == {1} else "{left} ≤ {right}"
    found = maths(template, left=left, right=Evaluated(right, defines=True) if left == x else right)
    if (square := root_of_a_square(left, right, x)) is None:
        return found
    return joined(
        " ⇔ ",
        [found, maths(template, left=Abs(x - square[0], evaluate=False), right=Evaluated(square[1], defines=True))],
    )


def _sign_on(segment: Segment, gap: Expr) -> int:
    """Of a formula that keeps its sign there, or 0 if that is unknown. For a polynomial an end serves too."""
    x, ends = segment.x, [segment.low, segment.high]
    points = [segment.low if segment.measure is POINT else inside(*ends), *ends * bool(gap.is_polynomial(x))]
    signs = (known_sign(tidy(substitute(gap, x, point))) for point in points if not is_infinite(point))
    return next(filter(None, signs), 0)


def _parts(layout: Layout) -> list[list[Segment]]:
    """The segments, in runs on which eta has one formula."""
    return [list(run) for _, run in groupby(layout.segments, key=lambda segment: segment.eta)]


def _is_crossed(part: Sequence[Segment]) -> bool:
    return {1, -1} <= {segment.sign for segment in part}


def _part_by_part(layout: Layout, test: _Test) -> list[Block]:
    """For a formula in cases: one line if it varies on one part only, and otherwise a table."""
    x, parts = layout.x, _parts(layout)
    crossed = [part for part in parts if _is_crossed(part)]

    def formula(part: Sequence[Segment]) -> Expr:
        own = part[0]
        return (
            with_positive_parts(own)
            if test.formula is None
            else tidy(pieces(test.formula, x, own.low, own.high)[0].value)
        )

    varying = [part for part in parts if depends(part[0].eta, x)]
    if len(crossed) == len(varying) == 1:
        f = formula(crossed[0])
        solved, lead = (
            _equivalences(layout, test._replace(formula=f), crossed[0]),
            "Where ${name} = {f}$, solving this gives",
        )
        return [] if solved is None else [step(lead, "{solved}.", name=test.name, f=falling(f, x), solved=solved)]
    if not crossed and len(varying) == 1 and len(varying[0]) == 1 and varying[0][0].measure is LENGTH:
        [part], f = varying, formula(varying[0])
        form, where = undone(f, x, test.level)[0], "throughout" if part[0].bayes else "nowhere"
        text, reads = (
            f"Where ${{name}} = {{f}}$, this reads ${{reads}}$, which holds {where}.",
            _inequality(part, *form),
        )
        return [step(text, name=test.name, f=f, reads=reads)] if reads and form[0] != f else []
    if not crossed or len(parts) > _MOST_PARTS or any(segment.measure is not LENGTH for segment in layout.segments):
        return []
    rows = []
    for part in parts:
        f = formula(part)
        holds: object = "throughout" if part[0].bayes else None if part[1:] else "nowhere"
        if part in crossed:
            last = _forms(layout, f, test.level, part)[-1]
            holds = _inequality(part, *last) if is_solved(last[0], x) else None
        if holds is None:
            return []
        rows.append([place(replace(part[0], high=part[-1].high)), f if test.formula is None else falling(f, x), holds])
    condition = maths("{name} ≥ {level}", name=test.name, level=test.level)
    return [step("We solve this on each part of the support."), Table(["part", test.name, condition], rows)]
