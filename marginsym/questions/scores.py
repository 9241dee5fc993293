"""The best score under a convex loss at one value of eta, what it pays, and the psi-transform that follows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sympy import Add, Dummy, Expr, Mul, Pow, S, log, oo, piecewise_fold

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import nodes, transformed
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import derivative, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.shortest import with_minus_sign_absorbed
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import RELATIONS, compare
from marginsym.exact.solving.monotone import is_zero_throughout
from marginsym.exact.solving.pieces import Undefined, coalesced, overlaid, pieces
from marginsym.narration.wording import on_average
from marginsym.probability.cut import Cut
from marginsym.probability.margin_law import LEVEL, has_a_value
from marginsym.probability.statistic import ETA
from marginsym.questions.losses import AGAINST, FOR, SCORE, ConvexLoss, Optimum
from marginsym.questions.pointwise import is_no_probability
from marginsym.steps import Block, Cases, Maths, Worked, maths, step
from marginsym.steps.letters import Letter, level_letter
from marginsym.steps.phrases import added, between, chain, times

ARGUMENT, _F = Letter("z", "argument of the loss"), Letter("f")


class _Row(NamedTuple):
    """A formula in ETA, which holds after the earlier rows while eta has a relation to an end."""

    formula: Expr
    relation: str
    end: Expr


def _weighted(formula: Expr, first: Expr, second: Expr) -> Expr:
    """A formula in the two weights, as a lecturer writes it: one multiple of each logarithm, and one root."""
    whole = formula.xreplace({FOR: first, AGAINST: second})
    names = {node: Dummy() for node in nodes(whole) if isinstance(node, log) and symbols_of(node)}
    linear = whole.xreplace(names)
    multiples = {node: derivative(linear, name) for node, name in names.items()}
    if not names or any(multiple.has(*names.values()) for multiple in multiples.values()) or whole.has(Inverse):
        return transformed(tidy(whole), _with_roots_joined)
    terms = (Mul(log(tidy(node.args[0])), *_with_a_constant_first(multiple)) for node, multiple in multiples.items())
    return Add(tidy(linear.xreplace(dict.fromkeys(names.values(), S.Zero))), *terms)


def _with_a_constant_first(formula: Expr) -> tuple[Expr, Expr]:
    """(t - 1)/2 as -1/2 and 1 - t."""
    constant, rest = tidy(formula).as_content_primitive()
    return (-constant, -rest) if rest.as_coeff_Add()[0].is_negative else (constant, rest)


def _with_roots_joined(node: Expr) -> Expr:
    """sqrt(a) sqrt(b) as sqrt(ab)."""
    if not node.is_Mul:
        return node
    bases = defaultdict(list)
    for base, power in (factor.as_base_exp() for factor in node.args):
        bases[power if power.is_Rational and power.q > 1 and symbols_of(base) else None].append((base, power))
    rest = (base**power for base, power in bases.pop(None, []))
    products = {power: Mul(*(base for base, _ in own)) for power, own in bases.items()}
    # (1 + t)(1 - t) is better multiplied out, and eta (1 - eta) is not.
    return Mul(*rest, *(Pow(whole if ETA in whole.args else tidy(whole), power) for power, whole in products.items()))


def by_cases(formulas: Sequence[Expr], optima: Sequence[Optimum], costs: Cut, label: int) -> Expr:
    """One formula for each optimum, in eta, on the side of the threshold where `label` is the Bayes one."""
    weights = (costs.at_one * ETA, costs.at_zero * (1 - ETA))[:: 1 if label else -1]
    rows = []
    for formula, optimum in zip(formulas, optima, strict=True):
        share = optimum.share if label else 1 - optimum.share
        edge = share * costs.at_zero / (share * costs.at_zero + (1 - share) * costs.at_one)
        rows.append((_weighted(formula, *weights), build.relation(ETA, "<=" if label else ">=", tidy(edge))))
    return build.cases(rows)


def _slope(phi: ConvexLoss, costs: Cut) -> object:
    """The derivative in the score of what it pays, on each interval on which that is smooth."""
    sides = (pieces(substitute(phi.formula, SCORE, way * SCORE), SCORE, -oo, oo) for way in (1, -1))
    weights, rows = (costs.at_one * ETA, costs.at_zero * (1 - ETA)), []
    for low, high, paid in overlaid([coalesced(side) for side in sides]):
        slopes = [substitute(tidy(derivative(own, SCORE)), SCORE, _F) for own in paid]
        terms = [Mul(weight, slope) for weight, slope in zip(weights, slopes, strict=True) if slope is not S.Zero]
        is_constant = not any(slope.has(_F) for slope in slopes)
        rows.append((Add(*terms) if is_constant else added(terms), between(_F, low, high)))
    return rows[0][0] if len(rows) == 1 else Cases(rows)


def _has_one_score(phi: ConvexLoss, costs: Cut) -> bool:
    """Whether the formula for the best score above the threshold holds below it too."""
    if len(phi.optima) > 1:
        return False
    below, above = (by_cases([phi.optima[0].score], phi.optima, costs, label) for label in (0, 1))
    return _agree(above, -below, S.Zero, costs.threshold)


def best_score_steps(phi: ConvexLoss, costs: Cut) -> Iterator[Block]:
    """For eta above the threshold, or for all if one formula gives the best score."""
    yield step(
        "The loss $φ({z}) = {phi}$ is convex. Code the label as $Y_± = +1$ if $Y = ⊕$, and $Y_± = −1$ otherwise. A "
        f"score $f$ then pays $φ(Y_± f)${'' if costs.is_plain else ', times the cost of missing that label'}. At a "
        "point where the label $⊕$ has the probability $η$, it pays on average",
        "{paid}.",
        paid=on_average(costs, "φ(f)", "φ(−f)"),
        phi=phi.formula.xreplace({SCORE: ARGUMENT}),
        z=ARGUMENT,
    )
    slope = _slope(phi, costs)
    yield step(
        "This is convex in $f$, with the slope",
        "{missed} − {false_alarm} = {slope}.",
        missed=times(costs.at_one, maths("ηφ′(f)")),
        false_alarm=times(costs.at_zero, maths("(1 − η)φ′(−f)")),
        slope=slope,
    )
    yield step(
        f"It is least where that {'stops being negative' if isinstance(slope, Cases) else 'is $0$'}. For "
        "${level} < η < 1$, this gives the best score",
        "f^* = {score}.",
        level=S.Zero if _has_one_score(phi, costs) else costs.threshold,
        score=by_cases([optimum.score for optimum in phi.optima], phi.optima, costs, 1),
    )


def least_conditional_risk(phi: ConvexLoss, costs: Cut) -> Iterator[Block]:
    below, above = (by_cases([optimum.loss for optimum in phi.optima], phi.optima, costs, label) for label in (0, 1))
    yield from best_score_steps(phi, costs)
    if above == below:
        yield step("Putting it in gives the least mean loss", "H(η) = {least}.", least=_as_a_product(above))
        if not _has_one_score(phi, costs):
            yield step("The same formula holds for $η ≤ {level}$.", level=costs.threshold)
        return
    yield step(
        "Putting it in, and arguing in the same way for $η ≤ {level}$, gives the least mean loss",
        "H(η) = {least}.",
        level=costs.threshold,
        least=piecewise_fold(build.cases([(below, build.relation(ETA, "<=", costs.threshold)), (above, S.true)])),
    )


def _as_a_product(least: Expr) -> Expr:
    """4η(1 − η) for 4η − 4η²."""
    return with_minus_sign_absorbed(factored(least)) if least.is_Add and least.is_polynomial(ETA) else least


def best_score(phi: ConvexLoss, eta: Expr) -> Worked[Expr]:
    """Of several, the one nearest 0."""
    value = _at(_rows(phi, [optimum.score for optimum in phi.optima], S.Zero, -1), eta)

    def steps() -> Iterator[Block]:
        yield from best_score_steps(phi, Cut())
        if not _has_one_score(phi, Cut()):
            yield step(
                "Exchanging $η$ and $1 − η$ changes the sign of the best score, and at $η = ½$ the score $0$ is best."
            )
        yield _conclusion(maths("f^*"), eta, value)

    return Worked(value, steps)


def least_mean_loss(phi: ConvexLoss, eta: Expr) -> Worked[Expr]:
    value = _at(_rows(phi, [optimum.loss for optimum in phi.optima], phi.at_zero, 1), eta)
    return Worked(value, lambda: (*least_conditional_risk(phi, Cut()), _conclusion(maths("H({e})", e=eta), eta, value)))


def _conclusion(name: Maths, eta: Expr, value: Expr) -> Block:
    is_named_eta = eta.is_Symbol and eta.name in ("eta", "η")
    where = "For $0 < {eta} < 1$" if is_named_eta else "For $η = {eta}$" + " in $(0, 1)$" * bool(symbols_of(eta))
    return step(f"{where}, we get", "{value}.", eta=eta, value=chain(name, value))


def _rows(phi: ConvexLoss, formulas: Sequence[Expr], at_a_half: Expr, parity: int) -> list[_Row]:
    """For 0 < eta < 1, from one formula for each optimum. Below 1/2 it is the mirror image, times the `parity`."""
    shares = [optimum.share for optimum in phi.optima]
    upper = [_Row(_weighted(f, ETA, 1 - ETA), "<=", share) for f, share in zip(formulas, shares, strict=True)]
    starts = zip(formulas, [S.Half, *shares], strict=False)
    lower = [_Row(_weighted(parity * f, 1 - ETA, ETA), "<", tidy(1 - start)) for f, start in starts]
    if _agree(upper[0].formula, lower[0].formula, 1 - shares[0], S.Half):
        return [*lower[:0:-1], *upper]
    is_continuous = compare(tidy(substitute(upper[0].formula, ETA, S.Half)), at_a_half) == 0
    return [*lower[::-1], *([] if is_continuous else [_Row(at_a_half, "<=", S.Half)]), *upper]


def _agree(first: Expr, second: Expr, low: Expr, high: Expr) -> bool:
    """Whether two formulas are proved equal between the ends. An implicit branch holds on its own side alone."""
    if first == second or first.has(Inverse):
        return first == second
    try:
        return all(is_zero_throughout(f, ETA, a, b) for a, b, f in pieces(first - second, ETA, low, high))
    except (Undefined, Unsupported):
        return False


def _at(rows: Sequence[_Row], eta: Expr) -> Expr:
    if symbols_of(eta):
        return build.cases([(substitute(f, ETA, eta), build.relation(eta, way, end)) for f, way, end in rows])
    return tidy(substitute(next(f for f, way, end in rows if compare(eta, end) in RELATIONS[way]), ETA, eta))


def psi(phi: ConvexLoss, t: Expr) -> Worked[Expr]:
    if not phi.is_calibrated:
        left, right = phi.slopes
        found = f"slope there is {left}" if compare(left, right) == 0 else f"slopes there are {left} and {right}"
        raise InvalidInput(f"a loss is calibrated only if it has a negative derivative at 0, but its {found}")
    if is_no_probability(t):
        raise InvalidInput(f"t is an excess risk, so it must lie in [0, 1], but it is {brief(t)}")
    cases = _psi_cases(phi)

    def formula(level: Expr) -> Expr:
        return build.cases([(substitute(f, LEVEL, level), build.relation(level, way, end)) for f, way, end in cases])

    if symbols_of(t):
        value = formula(t)
    else:
        own = next(f for f, way, end in cases if compare(t, end) < (way == "<="))
        value = tidy(substitute(own, LEVEL, t))

    def steps() -> Iterator[Block]:
        yield from least_conditional_risk(phi, Cut())
        level = level_letter(t)
        yield step(
            "Since $φ′(0) = {slope}$ is negative, the loss is calibrated, and for $0 ≤ {t} ≤ 1$",
            "ψ({t}) = φ(0) − H((1 + {t})/2) = {formula}.",
            slope=tidy(phi.slopes[0]),
            t=level,
            formula=formula(level),
        )
        if not t.is_Symbol:
            yield step("In particular,", "{value}.", value=chain(maths("ψ({t})", t=t), value))
        yield step(
            "So if predicting by the sign of a score function has the excess risk ${t}$, then its excess $φ$-risk is "
            "at least $ψ({t})$.",
            t=level,
        )

    return Worked(value, steps)


def _psi_cases(phi: ConvexLoss) -> list[tuple[Expr, str, Expr]]:
    """Each formula in LEVEL, and the relation to an end under which it holds. At 1 it may need a case of its own."""
    *inner, (last, _, end) = cases = [(_gain(phi, best.loss), "<=", tidy(2 * best.share - 1)) for best in phi.optima]
    if has_a_value(last, LEVEL, S.One):
        return cases
    return [*inner, (last, "<", end), (phi.at_zero - _least_value(phi), "<=", S.One)]


def _least_value(phi: ConvexLoss) -> Expr:
    """H(1), where the best score may be infinite."""
    least = phi.optima[-1].loss
    if least.has(Inverse):
        return tidy(limit(pieces(phi.formula, SCORE, S.Zero, S.Infinity)[-1].value, SCORE, S.Infinity, -1))
    return tidy(limit(substitute(least, FOR, S.One), AGAINST, S.Zero, 1))


def _gain(phi: ConvexLoss, least: Expr) -> Expr:
    # The least loss is homogeneous in the weights, and 1 + t and 1 - t make plainer logarithms than their halves.
    return _weighted(phi.at_zero - least / 2, 1 + LEVEL, 1 - LEVEL)
