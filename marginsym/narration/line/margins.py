"""The steps to the margin, the ties and the gap."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from sympy import Abs, Dummy, Expr, Mul, Pow, S, Symbol, cos, sign, sin, tanh

from marginsym.exact.calculus import depends, size
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import known_sign
from marginsym.narration.calculation import by_double_angles
from marginsym.narration.line import integrals
from marginsym.narration.line.equations import odds_name, unsigned
from marginsym.narration.line.phrases import MOST_ROWS, by_cases, holds_at, is_stepwise, place, whole_eta
from marginsym.narration.wording import margin_definition
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.monotone import MonotonePart
from marginsym.probability.line.segment import LENGTH, POINT, Segment
from marginsym.probability.line.small import VanishingEnd
from marginsym.steps import Block, Evaluated, Maths, Table, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import chain


def margin(layout: Layout) -> Iterator[Block]:
    """The margin as a function of the feature."""
    values = {"x": layout.x, "definition": margin_definition(layout.cut, layout.x)}
    if is_stepwise(layout) and len(layout.segments) > 1:
        atoms = all(segment.measure is POINT for segment in layout.segments)
        where = "at each point" if atoms else "on each part"
        yield step(f"The margin ${{definition}}$ is as follows {where} of the support:", **values)
        rows = [
            [s.low if atoms else place(s), tidy(s.mass()), s.eta, Evaluated(_on(layout, s))] for s in layout.segments
        ]
        yield Table([layout.x if atoms else "where", "probability", "$η$", "$M$"], rows)
    elif (shown := _formula(layout)) is None:
        yield step("The margin at ${x}$ is ${definition}$.", **values)
    else:
        yield step("The margin at ${x}$ is", "{definition} = {shown}.", shown=shown, **values)


def _on(layout: Layout, segment: Segment) -> Expr:
    return tidy(segment.sign * tidy(layout.cut.signed_margin(segment.eta)))


def _formula(layout: Layout) -> object | None:
    if layout.cut.is_plain and (odds := odds_name(layout)) is not None:
        if isinstance(odds, Maths):
            return maths("|tanh({odds}/2)|", odds=odds)
        return Abs(tanh(unsigned(odds) / 2), evaluate=False)
    eta = whole_eta(layout)
    if eta is None:
        signs = {(segment.eta, segment.sign) for segment in layout.segments}

        def on(segment: Segment) -> Expr:
            changes = segment.sign and (segment.eta, -segment.sign) in signs
            signed = tidy(layout.cut.signed_margin(segment.eta))
            return _absolute(signed, layout.x) if changes else _on(layout, segment)

        plain = all(segment.measure is LENGTH or not segment.is_continuous for segment in layout.segments)
        return by_cases(layout, layout.segments, on) if plain else None
    signed = tidy(layout.cut.signed_margin(eta))
    ways = ({s.sign for s in layout.segments} | {j.sign for j in layout.junctions}) - {0}
    if ways <= {1} or ways == {-1}:
        return tidy(-signed) if ways == {-1} else signed
    if signed.has(sin, cos) and size(doubled := by_double_angles(signed)) < size(signed):
        return joined(" = ", [_absolute(own, layout.x) for own in (signed, doubled)])
    return _absolute(signed, layout.x)


def _absolute(signed: Expr, x: Symbol) -> Expr:
    """|signed|, with what is plainly positive outside the bars."""
    real = {s: Dummy(s.name, real=True) for s in signed.free_symbols if s.is_real is None}
    given = {stand_in: s for s, stand_in in real.items()}
    constant, rest = signed.xreplace(real).as_coeff_Mul()
    outside, inside = [abs(constant)], []
    for factor in Mul.make_args(rest):
        if factor.is_nonnegative or factor.as_base_exp()[0].is_nonnegative:
            outside.append(factor.xreplace(given))
        elif not depends(own := factor.xreplace(given), x) and known_sign(own) == 1:
            outside.append(own)
        elif isinstance(factor, sign) and any(
            _is_power_of(other, factor.args[0], given) for other in Mul.make_args(rest)
        ):
            continue
        elif factor.is_Pow and factor.base.is_Symbol and factor.exp.is_positive and factor.exp.is_integer:
            # Of a real symbol, SymPy would write |x|³ as x²|x|.
            outside.append(Pow(Abs(factor.base.xreplace(given), evaluate=False), factor.exp, evaluate=False))
        else:
            inside.append(factor.xreplace(given))
    return Mul(*outside, Abs(Mul(*inside), evaluate=False) if inside else S.One)


def _is_power_of(factor: Expr, inner: Expr, given: Mapping[Dummy, Symbol]) -> bool:
    base, power = factor.as_base_exp()
    return base in (inner, Abs(inner)) and (bool(power.is_positive) or known_sign(power.xreplace(given)) == 1)


def tie_mass(layout: Layout, mass: Expr, name: Maths) -> Iterator[Block]:
    """`name` is that of the set of the values at which eta is at the threshold."""
    tied, values = layout.ties(), {"definition": margin_definition(layout.cut), "name": name}
    if not tied:
        touches = any(junction.sign == 0 for junction in layout.junctions)
        reason = "is $0$ only on ${name}$, which has probability $0$" if touches else "is never $0$"
        yield step(f"The margin ${{definition}}$ {reason}, so there are no ties: $P(M = 0) = 0$.", **values)
        return
    working = None
    if len(tied) <= MOST_ROWS and any(segment.measure is not POINT for segment in tied):
        working = joined(" + ", [integrals.whole(layout, segment, segment.density) for segment in tied])
    yield step(
        "The margin ${definition}$ is $0$ exactly on ${name}$, so the tie mass is",
        "{value}.",
        value=chain(maths("P(M = 0) = P({X} ∈ {name})", X=random(layout.x), name=name), working, mass),
        **values,
    )


def no_gap(layout: Layout, ends: list[VanishingEnd]) -> Iterator[Block]:
    if {junction.point for junction in layout.junctions if junction.sign == 0} & {end.point for end in ends}:
        yield step(
            "Near a point where $η = {level}$ the positive margins become arbitrarily small, so there is no gap: "
            "$Δ = 0$.",
            level=layout.cut.threshold,
        )
    else:
        arrow = "→" if ends[-1].point.is_infinite else "↓" if ends[-1].side > 0 else "↑"
        yield step(
            f"As ${{x}} {arrow} {{point}}$ the positive margins become arbitrarily small, so there is no gap: $Δ = 0$.",
            x=layout.x,
            point=ends[-1].point,
        )


def gap(layout: Layout, least: MonotonePart | None) -> Iterator[Block]:
    if least is None:
        yield step("No margin is positive, so the gap is $Δ = ∞$.")
        return
    yield from margin(layout)
    branch, segment, value = least.branch, least.segment, Evaluated(least.extremes[0])
    if not depends(branch.function, layout.x) or not branch.direction:
        yield step("The least positive margin is the gap $Δ = {gap}$.", gap=value)
        return
    end = least.lowest_end
    is_attained = holds_at(layout, segment, end) if segment.is_continuous else not end.is_infinite
    how = "at ${x} = {end}$" if is_attained else "as ${x} → {end}$"
    yield step(f"The positive margins are smallest {how}, so the gap is $Δ = {{gap}}$.", x=layout.x, end=end, gap=value)
