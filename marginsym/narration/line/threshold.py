"""The steps to the threshold set and the Bayes rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Expr, FiniteSet, Interval, S, Set, Symbol, Union, exp, log

from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, size, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import inside, known_sign
from marginsym.narration.line.classes import is_eta_written, likelihood_ratio
from marginsym.narration.line.equations import equation, is_solved, log_odds, odds_name, undone
from marginsym.narration.line.phrases import by_cases, is_stepwise, weight, whole_eta
from marginsym.probability.line.joint import Classes
from marginsym.probability.line.layout import Junction, Layout
from marginsym.probability.line.segment import LENGTH, POINT, Segment
from marginsym.steps import Block, Evaluated, Maths, Role, Step, joined, maths, step
from marginsym.steps.phrases import times

NO_SIDES = step(
    "The support consists of isolated points, which have no sides, so the decision boundary is empty."
).that(Role.ASIDE)
_NO_SOLUTION = "which no point of the support satisfies"


def threshold_set(layout: Layout, found: Set) -> Iterator[Block]:
    values = {"x": layout.x, "level": layout.cut.threshold, "found": Evaluated(found)}
    opening = "The threshold set $S$ consists of the points of the support at which $η({x}) = {level}$."
    key = None if is_stepwise(layout) else _key_step(layout)
    if key is not None:
        yield step(f"{opening} {key[0]}", "{key},", key=key[1], **values)
        yield step(f"{key[2]}, so $S = ∅$." if found is S.EmptySet else "so $S = {found}$.", found=values["found"])
    elif found is S.EmptySet:
        yield step(f"{opening} There is no such point, so $S = ∅$.", **values)
    else:
        lead = "Here" if is_stepwise(layout) else f"Solving this {'on each piece ' * (whole_eta(layout) is None)}gives"
        yield step(f"{opening} {lead} $S = {{found}}$.", **values)


def _key_step(layout: Layout) -> tuple[str, Maths, str] | None:
    """A lead, the equation in a form that shows its solutions, and the clause for when there is none."""
    eta, x, cut = whole_eta(layout), layout.x, layout.cut
    if eta is None:
        return None
    if (odds := log_odds(layout)) is not None and isinstance(layout.posed, Classes):
        level = _cut(layout)
        forms = [(odds_name(layout), level), *(form for form in undone(odds, x, level) if is_solved(form[0], x))]
        return "In terms of the log odds, this reads", joined(" ⇔ ", map(equation, forms)), _NO_SOLUTION
    plain = eta - cut.threshold
    product, forms = factored(plain), [*undone(eta, x, cut.threshold)]
    splits = sum(power for factor, power in factors(plain)[1] if power > 0 and depends(factor, x)) > 1
    vanishing = len(forms) == 1 and forms[0][1] is S.Zero and forms[0][0] != x
    if is_solved(forms[-1][0], x) and not vanishing and not (splits and size(product) <= size(plain) + 6):
        if forms[0][0] == x and not any(stretch.is_lattice for stretch in layout.stretches):
            return None
        return "This equation reduces to", joined(" ⇔ ", map(equation, forms)), _NO_SOLUTION
    excess = product if size(product) <= size(plain) + (6 if splits else 2) else plain
    if excess.is_Add:
        return None if forms[0][0] == eta else ("This equation reduces to", _balanced(*forms[0]), _NO_SOLUTION)
    return (
        "We have",
        maths("η({x}) − {level} = {excess}", x=x, level=cut.threshold, excess=excess),
        "which is never $0$ on the support",
    )


def _balanced(left: Expr, right: Expr) -> Maths:
    """cos x = x, for cos(x)/4 - x/4 = 0."""
    if right is S.Zero and len(left.args) == 2 and left.is_Add:
        first, second = sorted(left.primitive()[1].args, key=lambda term: term.could_extract_minus_sign())
        if second.could_extract_minus_sign():
            left, right = first, -second
    return equation((left, right))


def _cut(layout: Layout) -> Expr:
    """The log odds at the threshold."""
    return tidy(log(layout.cut.at_zero / layout.cut.at_one))


def bayes_region(layout: Layout, found: Set) -> Iterator[Block]:
    values = {"x": layout.x, "level": layout.cut.threshold, "found": found}
    where = "$η({x}) ≥ {level}$"
    if isinstance(layout.posed, Classes) and (odds := odds_name(layout)) is not None:
        where += ", that is, where ${odds} ≥ {cut}$"
        values |= {"odds": odds, "cut": _cut(layout)}
    elif isinstance(layout.posed, Classes) and _ratio_in_place_of_eta(layout) is not None:
        where += ", that is, where ${ratio} ≥ {cut}$"
        values |= {"ratio": _ratio_name(layout), "cut": _ratio_cut(layout, layout.posed)}
    opening = f"The Bayes rule $g^*$ predicts $⊕$ exactly where {where}."
    yield step(opening, **values)
    is_whole = all(segment.bayes for segment in layout.segments) and all(j.sign != -1 for j in layout.junctions)
    is_mixed, by_classes = found is not S.EmptySet and not is_whole, isinstance(layout.posed, Classes)
    if (is_mixed or by_classes) and (key := _key_inequality(layout)) is not None:
        # Where eta is given, a whole analysis has solved the equation already.
        yield key if by_classes else key.that(Role.ASIDE)
    if found is S.EmptySet:
        yield step("Here $η < {level}$ on the whole support, so $g^*$ always predicts $⊖$.", level=values["level"])
    elif is_whole:
        yield step("Here $η ≥ {level}$ on the whole support, so $g^*$ always predicts $⊕$.", level=values["level"])
    else:
        shown = _by_distance(layout.x, found)
        yield step(
            "Within the support, $g^*$ therefore predicts $⊕$ on", "{{η ≥ {level}}} = {shown}.", shown=shown, **values
        )


def _by_distance(x: Symbol, found: Set) -> object:
    """Two rays that mirror each other, as |x| ≥ s."""
    rays = sorted(found.args, key=lambda ray: ray.inf is not S.NegativeInfinity) if _is_two_intervals(found) else ()
    if not rays or rays[1].sup is not S.Infinity or (-rays[1].sup, -rays[1].inf) != (rays[0].inf, rays[0].sup):
        return found
    if rays[0].right_open or rays[1].left_open:
        return found
    return maths("{{{x} : |{x}| ≥ {end}}}", x=x, end=rays[1].inf, points=FiniteSet(rays[1].inf))


def _is_two_intervals(found: Set) -> bool:
    return isinstance(found, Union) and len(found.args) == 2 and all(isinstance(part, Interval) for part in found.args)


def _ratio_in_place_of_eta(layout: Layout) -> Expr | None:
    """Unless it is solved for the feature at once, it gives way to a polynomial or to a short eta."""
    ratio, posed = likelihood_ratio(layout), layout.posed
    if ratio is None or is_solved(ratio, layout.x):
        return ratio
    if isinstance(posed, Classes) and ratio.has(exp):
        last = undone(ratio, layout.x, _ratio_cut(layout, posed))[-1]
        if is_solved(last[0], layout.x):
            return ratio
    is_polynomial = isinstance(posed, Classes) and _weighted_densities(layout, posed) is not None
    return None if is_polynomial or is_eta_written(layout, ratio) else ratio


def _ratio_name(layout: Layout) -> Maths:
    return maths("({f1})/({f0})", f0=weight(layout, 0), f1=weight(layout, 1))


def _ratio_cut(layout: Layout, posed: Classes) -> Expr:
    """The likelihood ratio at the threshold."""
    return tidy(layout.cut.at_zero * (1 - posed.prior) / (layout.cut.at_one * posed.prior))


def _weighted_densities(layout: Layout, posed: Classes) -> Maths | None:
    """What predicting 1 saves, if the two densities are polynomials, or are so piece by piece."""
    stretches, cut = layout.stretches, layout.cut
    if is_stepwise(layout) or (stretches[1:] and _the_crossed_stretch(layout) is not None):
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


def _key_inequality(layout: Layout) -> Step | None:
    """The condition for predicting 1 in a form that shows where it holds."""
    x, posed, level = layout.x, layout.posed, layout.cut.threshold
    ratio = _ratio_in_place_of_eta(layout)
    if isinstance(posed, Classes) and ratio is None and (weighed := _weighted_densities(layout, posed)) is not None:
        return step("By Bayes' theorem, that is where the following difference is at least $0$:", "{d}.", d=weighed)
    name, f = maths("η({x})", x=x), None if is_stepwise(layout) else whole_eta(layout)
    if isinstance(posed, Classes) and (odds := log_odds(layout)) is not None:
        name, f, level = maths("ℓ({x})", x=x), odds, _cut(layout)
    elif isinstance(posed, Classes) and ratio is not None:
        name, f, level = _ratio_name(layout), ratio, _ratio_cut(layout, posed)
    lead, segments = "Solving this gives", layout.segments
    if f is None and (stretch := _the_crossed_stretch(layout)) is not None:
        f, segments = stretch.eta, [own for own in segments if own.eta == stretch.eta]
        lead = "Where $η({x}) = {f}$, solving this gives"
    if f is None:
        return None
    forms, on_counts = undone(f, x, level), not any(stretch.is_continuous for stretch in layout.stretches)
    if (
        not is_solved(forms[-1][0], x)
        and segments is layout.segments
        and f.is_rational_function(x)
        and (product := factored(f - level)).is_Mul
        and size(product) <= size(f) + 8
    ):
        display = "{f} − {level} = {product}." if level else "{f} = {product}."
        return step("To see where that is, we factor:", display, f=name, level=level, product=product)
    # A set shows a solution that takes one step. But on counts it hides the cut, and with symbols the cases do.
    is_hidden = on_counts or (f != x and (isinstance(posed, Classes) or bool(symbols_of(forms[0][1]))))
    says_more = is_hidden if forms[0][0] == x else forms != [(f, level)] and is_solved(forms[-1][0], x)
    if not says_more or None in (ways := [_direction(segments, left - right) for left, right in forms]):
        return None
    crossings = [junction.point for junction in layout.junctions if junction.sign == 0]
    if forms[-1][0] == x and len(crossings) == 1 and not on_counts and vanishes(crossings[0] - forms[-1][1]):
        # In the form that the later steps use.
        forms[-1] = x, crossings[0]
    sides = [
        maths(
            "{left} ≥ {right}" if way == 1 else "{left} ≤ {right}",
            left=left,
            right=Evaluated(right) if left == x else right,
        )
        for (left, right), way in zip(forms, ways, strict=True)
    ]
    solved = joined(" ⇔ ", [maths("{name} ≥ {level}", name=name, level=level), *sides])
    return step(lead, "{solved}.", x=x, f=f, solved=solved)


def _the_crossed_stretch(layout: Layout) -> Segment | None:
    """Of an eta in cases, the one that varies and crosses the threshold."""
    signs = {(segment.eta, segment.sign) for segment in layout.segments}
    crossed = [own for own in layout.stretches if {(own.eta, 1), (own.eta, -1)} <= signs]
    return crossed[0] if len(crossed) == 1 else None


def _direction(segments: Sequence[Segment], gap: Expr) -> int | None:
    """1 if a formula with the zeros of eta minus the threshold has its sign too, and -1 if it has the opposite one.

    It keeps its sign on each segment, so one point of each will do.
    """
    signed = [segment for segment in segments if segment.sign]
    points = (s.low if s.measure is POINT else inside(s.low, s.high) for s in signed)
    found = (known_sign(tidy(substitute(gap, segments[0].x, point))) for point in points)
    ways = {way and way * segment.sign for way, segment in zip(found, signed, strict=True)}
    return ways.pop() if ways in ({1}, {-1}) else None


def decision_boundary(layout: Layout, changes: list[Junction], found: Set) -> Iterator[Block]:
    touching = [j for j in layout.junctions if j.sign == 0 and j.left and j.right and j.left.sign * j.right.sign > 0]
    if not any(segment.is_continuous for segment in layout.segments):
        yield NO_SIDES
    elif not changes:
        aside = ", not even at a tangency" if touching else ""
        yield step(f"At no point do the decisions on the two sides differ{aside}, so the decision boundary is empty.")
    else:
        yield step("The decision boundary, where the prediction changes, is ${found}$.", found=found)
        if touching:
            yield step("A tangency does not belong to it, since the decision is the same on both sides.")
        jumps: list[Expr] = [junction.point for junction in changes if junction.sign != 0]
        if jumps:
            shifts = " and in each further period" * any(j.sign != 0 and j.measure is not LENGTH for j in changes)
            text = f"At {{jumps}}{shifts} the decision changes by a jump, and $η$ is not ${{level}}$ there."
            yield step(text, jumps=jumps, level=layout.cut.threshold)
