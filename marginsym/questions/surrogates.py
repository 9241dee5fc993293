"""The least risk under a convex surrogate loss, and the psi-transform that carries its excess over to the 0-1 loss."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sympy import Add, Dummy, Expr, Mul, Pow, S, Symbol, log

from marginsym.answering import explainable
from marginsym.errors import InvalidInput, brief
from marginsym.exact.algebra.rewrite import nodes, transformed
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import derivative, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.given import exact_expression
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import compare
from marginsym.exact.solving.pieces import pieces
from marginsym.narration.wording import on_average
from marginsym.probability.cut import Cut
from marginsym.probability.margin_law import LEVEL, has_a_value
from marginsym.probability.statistic import ETA, Loss
from marginsym.problems.instance import Instance
from marginsym.questions.losses import AGAINST, FOR, SCORE, ConvexLoss, Optimum, convex_loss, read_loss
from marginsym.questions.pointwise import is_no_probability
from marginsym.questions.question import question
from marginsym.steps import Block, Worked, maths, step
from marginsym.steps.letters import Letter, level_letter
from marginsym.steps.phrases import chain

_T, _Z = Symbol("t"), Letter("z", "argument of the loss")


@question("the least surrogate risk", of_the_margin=True, variable="loss")
def surrogate_risk(instance: Instance, loss: Expr) -> Worked[Expr]:
    """With costs, the loss on each class is weighted by the cost of missing that class."""
    phi, costs = convex_loss(loss), instance.error_costs
    sides = [_by_cases([optimum.loss for optimum in phi.optima], phi.optima, costs, label) for label in (0, 1)]
    mean = instance.geometry.expectation(Loss(lambda bayes, _: sides[bayes]), maths("E[H(η)]"))

    def steps() -> Iterator[Block]:
        yield from _least_conditional_risk(phi, costs)
        yield step("The score can be chosen at each point on its own, so the least $φ$-risk is the mean of $H(η)$.")
        yield from mean.steps()

    return Worked(mean.result, steps)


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


def _by_cases(formulas: Sequence[Expr], optima: Sequence[Optimum], costs: Cut, label: int) -> Expr:
    """One formula for each optimum, in eta, on the side of the threshold where `label` is the Bayes one."""
    weights = (costs.at_one * ETA, costs.at_zero * (1 - ETA))[:: 1 if label else -1]
    rows = []
    for formula, optimum in zip(formulas, optima, strict=True):
        share = optimum.share if label else 1 - optimum.share
        edge = share * costs.at_zero / (share * costs.at_zero + (1 - share) * costs.at_one)
        rows.append((_weighted(formula, *weights), build.relation(ETA, "<=" if label else ">=", tidy(edge))))
    return build.cases(rows)


def _least_conditional_risk(phi: ConvexLoss, costs: Cut) -> Iterator[Block]:
    def shown(formulas: list[Expr], label: int = 1) -> Expr:
        return _by_cases(formulas, phi.optima, costs, label)

    yield step(
        "The loss $φ({z}) = {phi}$ is convex. At a point where the label $⊕$ has the probability $η$, a "
        "score $f$ pays on average",
        "{paid}.",
        paid=on_average(costs, "φ(f)", "φ(−f)"),
        phi=phi.formula.xreplace({SCORE: _Z}),
        z=_Z,
    )
    losses = [optimum.loss for optimum in phi.optima]
    yield step(
        "This is convex in $f$, so it is least where its slope changes sign. For ${level} < η < 1$ that is at",
        "f = {score},",
        level=costs.threshold,
        score=shown([optimum.score for optimum in phi.optima]),
    )
    yield step("where it takes the value", "H(η) = {least}.", least=shown(losses))
    if shown(losses) == shown(losses, 0):
        yield step("The same formula holds for $η ≤ {level}$.", level=costs.threshold)
    else:
        yield step(
            "In the same way, for $η ≤ {level}$,", "H(η) = {least}.", level=costs.threshold, least=shown(losses, 0)
        )


@explainable
def psi_transform(loss: object, t: object = _T) -> Worked[Expr]:
    """psi(t), for 0 <= t <= 1: an excess risk of t means an excess phi-risk of at least psi(t).

    A loss is "hinge", "exponential", "logistic", "squared", or a convex formula in one symbol that falls at 0.

    >>> psi_transform("hinge", t), psi_transform(exp(-x), t), psi_transform("squared", 0.5)
    (t, 1 - sqrt(1 - t**2), 1/4)
    """
    return _psi_transform(convex_loss(read_loss(loss)), exact_expression(t, "t"))


def _psi_transform(phi: ConvexLoss, t: Expr) -> Worked[Expr]:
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
        yield from _least_conditional_risk(phi, Cut())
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
    *inner, (last, _, end) = cases = [(_psi(phi, best.loss), "<=", tidy(2 * best.share - 1)) for best in phi.optima]
    if has_a_value(last, LEVEL, S.One):
        return cases
    return [*inner, (last, "<", end), (phi.at_zero - _least_value(phi), "<=", S.One)]


def _least_value(phi: ConvexLoss) -> Expr:
    """H(1), where the best score may be infinite."""
    least = phi.optima[-1].loss
    if least.has(Inverse):
        return tidy(limit(pieces(phi.formula, SCORE, S.Zero, S.Infinity)[-1].value, SCORE, S.Infinity, -1))
    return tidy(limit(substitute(least, FOR, S.One), AGAINST, S.Zero, 1))


def _psi(phi: ConvexLoss, least: Expr) -> Expr:
    # The least loss is homogeneous in the weights, and 1 + t and 1 - t make plainer logarithms than their halves.
    return _weighted(phi.at_zero - least / 2, 1 + LEVEL, 1 - LEVEL)
