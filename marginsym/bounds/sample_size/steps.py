"""The derivation of a sample size. It is written outside the cells, so it may ask for the signs of numbers only."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count

import sympy
from sympy import Abs, Add, Expr, Heaviside, LambertW, Max, Min, Mul, Piecewise, S, Symbol, exp, log, oo
from sympy.logic.boolalg import Boolean

from marginsym.bounds.sample_size.rewriting import without_binomials
from marginsym.bounds.sample_size.solving import FailingRange, SampleSizeProof, crossing_of_tail, sign_of_excess
from marginsym.bounds.wording import decimal
from marginsym.cells import Cell, equations, separating
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import depends, separate, size, symbols_of
from marginsym.exact.forms.tidy import shortest
from marginsym.exact.signs.sign import compare, floor_of
from marginsym.exact.solving.pieces import Undefined, value_at
from marginsym.steps import Block, Evaluated, Maths, Role, Step, joined, maths, step
from marginsym.steps.assumptions import DECLARED, declaration

# Only the last of the ranges that fail bear on N.
_MOST_RANGES = 3
_IN_CASES = Abs, Heaviside, Max, Min, Piecewise, sympy.sign
_OUTCOMES = {
    S.One: "the inequality holds at every ${n}$, so ${N} = 1$.",
    oo: "the inequality fails at arbitrarily large ${n}$, so there is no such ${N}$.",
}


def opening(bound: Expr, target: Expr, n: Symbol, parameters: Sequence[Symbol], assume: Boolean) -> Iterator[Block]:
    if parameters:
        yield declaration(parameters, "." if assume is S.true else ", and assume that ${holds}$.", holds=assume)
    values = {"bound": bound, "target": Evaluated(target), "n": n, "N": _least(n), DECLARED: (n,)}
    sought = "We seek the least whole number ${N} ≥ 1$ such that, for every whole ${n} ≥ {N}$,"
    if depends(target, n):
        yield step(sought, "{bound} ≤ {target}.", **values)
        yield step("Let $B({n})$ be the left side less the right, so that we need $B({n}) ≤ 0$.", **values)
    else:
        yield step(sought, "B({n}) = {bound} ≤ {target}.", **values)
        if (plain := without_binomials(bound, n)) != bound:
            yield step("With the binomial coefficients multiplied out,", "B({n}) = {plain}.", n=n, plain=plain)


def case_by_case(proofs: Sequence[tuple[Cell, SampleSizeProof]], cells: list[Cell]) -> Iterator[Block]:
    """The working where N has a formula, and a sentence for each other case. Cells without a proof are invalid."""
    valid = [cell for cell, _ in proofs]
    if len(valid) < len(cells):
        yield step("The target is real if ${holds}$, which we assume.", holds=_condition(valid, cells))
    alike: dict[SampleSizeProof, list[Cell]] = {}
    for cell, proof in proofs:
        alike.setdefault(proof, []).append(cell)
    fewest = min(map(equations, valid))
    typical = [proof for proof, own in alike.items() if min(map(equations, own)) == fewest]
    told = [proof for proof in typical if symbols_of(proof.size)] or typical
    if len(alike) == 1:
        yield from working(told[0])
        return
    for proof in told:
        yield step("Suppose that ${holds}$.", holds=_condition(alike[proof], valid)).that(Role.OPENS_CASE)
        yield from working(proof)
    n = told[0].inequality.n
    others: dict[Expr, list[Cell]] = {}
    for proof, own in alike.items():
        if proof not in told:
            others.setdefault(proof.size, []).extend(own)
    for index, answer in enumerate(sorted(others, key=lambda answer: answer is oo)):
        is_the_rest = index == len(others) - 1
        lead = "In all other cases, " if is_the_rest else "If ${condition}$, then "
        outcome = _OUTCOMES.get(answer, "${N} = {answer}$.")
        sentence = step(lead + outcome, condition=_condition(others[answer], valid), answer=answer, n=n, N=_least(n))
        yield sentence if index else sentence.that(Role.SUMS_UP_CASES)


def _least(n: Symbol) -> Maths:
    """The name of the answer, which is N unless the variable has that letter."""
    return maths("{n}_0" if n.name == "N" else "N", n=n)


def _condition(cells: list[Cell], among: list[Cell]) -> Boolean:
    return separating(cells, [cell for cell in among if cell not in cells], among)


def working(proof: SampleSizeProof) -> Iterator[Block]:
    if proof.envelope is not None:
        yield from _by_envelope(proof)
    elif proof.falls_from is not None:
        yield from _by_falling_tail(proof)
    elif proof.limit is not None:
        yield _say(
            proof,
            "As ${n}$ grows, $B({n})$ tends to ${limit}$, which is more than ${target}$. So there is no such ${N}$.",
            limit=Evaluated(proof.limit),
        )
    elif proof.tail is not None:
        yield _say(proof, "For large ${n}$, $B({n})$ is not a real number. So there is no such ${N}$.")
    else:
        yield from _by_sign_chart(proof)


def _say(proof: SampleSizeProof, text: str, display: str = "", /, **values: object) -> Step:
    """A step that may name `{n}`, `{N}`, `{target}` and `{size}`."""
    n, target = proof.inequality.n, proof.inequality.target
    return step(text, display, n=n, N=_least(n), target=target, size=proof.size, **values)


def _by_falling_tail(proof: SampleSizeProof) -> Iterator[Block]:
    inequality, first = proof.inequality, proof.falls_from
    assert proof.tail is not None
    yield from _why_it_falls(proof)
    if proof.failing or proof.is_tried_in_turn:
        value = _compared(proof, first, holds=True)
        yield _say(proof, "Since ${value}$, the inequality holds for every ${n} ≥ {first}$.", value=value, first=first)
        yield from _by_sign_chart(proof) if proof.failing else _tried_in_turn(proof)
        return
    if proof.size is oo:
        yield _say(proof, "So it stays above ${target}$, and there is no such ${N}$.")
        return
    crossing = proof.crossing
    if not inequality.has_parameters and _is_solved_by_hand(proof.tail.value, inequality.n):
        crossing = crossing_of_tail(proof)
    if crossing is not None and not crossing.has(LambertW, Inverse):
        yield _solved_for_n(proof, crossing)
        yield _conclusion(proof, "Therefore" if crossing.is_Integer else "Rounding up gives")
    elif crossing is not None:
        yield _conclusion(proof, "It meets ${target}$ just once there, and rounding that solution up gives")
    elif inequality.has_parameters:
        yield _conclusion(proof, "It is below ${target}$ there, but the inequality fails at the point itself. So")
    else:
        yield _neighbours(proof, "It passes ${target}$ only once there, and bisection finds the place:")
        yield _conclusion(proof)


def _is_solved_by_hand(formula: Expr, n: Symbol) -> bool:
    """Whether n stands once in it, so that each operation can be undone in turn."""
    return bool(formula.count(n) == 1)


def _falls_throughout(proof: SampleSizeProof) -> bool:
    return bool(proof.falls_from == proof.inequality.left_end and proof.size != proof.falls_from + 1)


def _why_it_falls(proof: SampleSizeProof) -> Iterator[Block]:
    """With the derivative of each part in which n stands more than once. That the others fall is plain."""
    assert proof.tail is not None
    inequality, tail = proof.inequality, proof.tail.value
    n, values = inequality.n, {"first": proof.falls_from, "limit": Evaluated(proof.limit)}
    where = "As ${n}$ grows, " if _falls_throughout(proof) else "For ${n} > {first}$, "
    if inequality.bound.has(*_IN_CASES):
        yield _say(proof, "For ${n} > {first}$,", "B({n}) = {tail}.", tail=tail, **values)
        where = "There "
    parts = [part for part in proof.parts if not _is_solved_by_hand(part.formula, n)]
    if not parts:
        yield _say(proof, where + "$B({n})$ falls towards ${limit}$.", **values)
        return
    if len(proof.parts) == 1 and not depends(scale := separate(tail, n, Add)[1] / parts[0].formula, n):
        yield _say(proof, "The derivative of $B$ is", "B′({n}) = {slope}.", slope=_short(scale * parts[0].derivative))
    else:
        rising = "an increasing function of"
        lead = f"$B({{n}})$ is {rising}" if len(proof.parts) == 1 else f"One term is {rising}"
        for index, part in enumerate(parts, start=1):
            name = maths(f"u_{index}" if parts[1:] else "u")
            yield _say(
                proof,
                lead if index == 1 else f"and another is {rising}",
                '{u}({n}) = {part},  "with"  {u}′({n}) = {slope}' + ("." if index == len(parts) else ","),
                u=name,
                part=part.formula,
                slope=_short(part.derivative),
            )
    text = ("These derivatives are" if parts[1:] else "This derivative is") + " negative for ${n} > {first}$"
    text += ", and the rest of the sum plainly falls" * (len(parts) < len(proof.parts))
    yield _say(proof, text + ", so from there on $B({n})$ falls towards ${limit}$.", **values)


def _short(slope: Expr) -> Expr:
    return min(factored(slope), shortest(slope), key=size)


def _solved_for_n(proof: SampleSizeProof, crossing: Expr) -> Step:
    """The inequality, the same with its root or its exponential undone, and n alone."""
    assert proof.tail is not None
    n, target = proof.inequality.n, proof.inequality.target
    constant, rest = separate(proof.tail.value, n, Add)
    scale, shape = separate(rest, n, Mul)
    (base, power), level = shape.as_base_exp(), target - constant
    sides, how = [], "solve for ${n}$:"
    if power.is_Rational and power.q > 1:
        sides = [maths("{left} ≤ {right}", left=rest**power.q, right=level**power.q)]
        how = ("square both sides" if power.q == 2 else f"raise both sides to the power ${power.q}$") + " and " + how
    elif isinstance(shape, exp) or not depends(base, n):
        sides = [maths("{left} ≤ {right}", left=power * log(base), right=log(level / scale))]
        how = "take logarithms and " + how
    if sides and constant != 0:
        how = "subtract ${constant}$, " + how
    chain = [maths("B({n}) ≤ {target}", n=n, target=target), *sides]
    chain.append(maths("{n} ≥ {crossing}", n=n, crossing=_near_whole_numbers(crossing)))
    return _say(
        proof,
        how[0].upper() + how[1:] if _falls_throughout(proof) else "For those ${n}$, " + how,
        "{chain}.",
        chain=joined(" ⇔ ", chain),
        constant=constant,
    )


def _near_whole_numbers(value: Expr) -> object:
    """A value and, for a number, a decimal that shows between which whole numbers it lies."""
    if symbols_of(value) or value.is_Integer:
        return value
    sign = "=" if (100 * value).is_Integer else "≈"
    return maths("{value} " + sign + " {decimal}", value=value, decimal=_with_a_fraction(value))


def _with_a_fraction(value: Expr) -> object:
    """A number as a decimal with all its whole digits, and enough places not to look whole."""
    if symbols_of(value) or value.is_infinite or value.is_Integer:
        return value
    whole = floor_of(value)
    if compare(value, whole) == 0:
        return whole
    for places in count(2):
        digits = int(floor_of((value - whole) * 10**places + S.Half))
        if 0 < digits < 10**places:
            break
    return maths(f"{whole}.{digits:0{places}}")


def _tried_in_turn(proof: SampleSizeProof) -> Iterator[Block]:
    if proof.size != 1:
        # With parameters, whether the bound is even real there may differ within the case.
        last = None if proof.inequality.has_parameters else _compared(proof, proof.size - 1, holds=False)
        reason = "." if last is None else ", where ${last}$."
        yield _say(
            proof,
            "Going down from there, it first fails at ${n} = {before}$" + reason,
            last=last,
            before=proof.size - 1,
        )
    elif proof.falls_from != 1:
        yield _say(proof, "It holds at each smaller ${n}$ too, as we check one by one.")
    yield _conclusion(proof)


def _compared(proof: SampleSizeProof, point: Expr, holds: bool) -> Maths:
    """B at a whole number beside the target. A number has as many digits as show on which side it lies."""
    inequality, tail = proof.inequality, proof.tail
    n, target = inequality.n, inequality.target
    values = {"point": point, "target": target}
    relation = "≤" if holds else ">"
    if inequality.has_parameters:
        return maths(f"B({{point}}) {relation} {{target}}", **values)
    if tail is not None and compare(point, tail.low) > 0 and not tail.value.is_rational_function(n):
        if sign_of_excess(inequality, tail.value, point) == 0:
            return maths("B({point}) = {target}", **values)
        shown = decimal(tail.value, target, {n: int(point)})
        return maths(f"B({{point}}) ≈ {{value}} {relation} {{target}}", value=shown, **values)
    try:
        value = value_at(inequality.bound, n, point)
    except Undefined:
        return maths('B({point}) " has no real value"', **values)
    if compare(value, target) == 0:
        return maths("B({point}) = {target}", **values)
    sign, shown = ("=", value) if value.is_Rational else ("≈", decimal(value, target))
    return maths(f"B({{point}}) {sign} {{value}} {relation} {{target}}", value=shown, **values)


def _neighbours(proof: SampleSizeProof, lead: str) -> Step:
    """The values at N − 1 and N, for numbers and N > 1."""
    before, after = _compared(proof, proof.size - 1, holds=False), _compared(proof, proof.size, holds=True)
    return _say(proof, lead, "{before},  {after}.", before=before, after=after)


def _by_sign_chart(proof: SampleSizeProof) -> Iterator[Block]:
    is_of_classes = proof.period > 1
    if is_of_classes:
        yield _say(
            proof,
            "A power of a negative number depends on the remainder of ${n}$ modulo ${period}$, so we take each "
            "remainder in turn.",
            period=proof.period,
        )
    yield _say(
        proof,
        "Between the points at which $B({n}) = {target}$, or at which the formula changes or breaks down, the "
        "inequality holds throughout or fails throughout.",
    )
    for residue, ranges in enumerate(proof.failing, start=1):
        scope = (
            "For ${n} ≡ {residue}$ modulo ${period}$, it"
            if is_of_classes
            else "It"
            if proof.falls_from is None
            else "Below ${first}$, it"
        )
        text = " fails where ${ranges}$." if len(ranges) <= _MOST_RANGES else " last fails where ${ranges}$."
        shown = joined(' " or " ', [_as_a_condition(proof, failing) for failing in ranges[-_MOST_RANGES:]])
        yield _say(
            proof,
            scope + (text if ranges else " fails at no whole ${n}$."),
            ranges=shown,
            first=proof.falls_from,
            residue=residue % proof.period,
            period=proof.period,
        )
    ends = [end for ranges in proof.failing for failing in ranges[-_MOST_RANGES:] for end in failing[:2]]
    if any(not (symbols_of(end) or end.is_infinite or end.is_Integer) for end in ends):
        yield step("The decimals are rounded.")
    if proof.size is oo:
        yield _say(proof, "So it fails again and again, and there is no such ${N}$.")
    elif isinstance(proof.size, Piecewise) and not is_of_classes:
        inside, otherwise = (case.expr for case in proof.size.args)
        yield _say(proof, "If the last such range holds a whole number, then", "{N} = {inside},", inside=inside)
        yield _say(proof, "and otherwise ${N} = {otherwise}$.", otherwise=otherwise)
    elif proof.size == 1 or proof.inequality.has_parameters:
        yield _conclusion(
            proof, "Therefore" if proof.size == 1 else "One more than the last whole number that fails is"
        )
    else:
        yield _neighbours(proof, "At the last whole number that fails, and the next,")
        yield _conclusion(proof)


def _as_a_condition(proof: SampleSizeProof, failing: FailingRange) -> Maths:
    n, (low, high) = proof.inequality.n, map(_with_a_fraction, failing[:2])
    if failing.low == failing.high:
        return maths("{n} = {low}", n=n, low=low)
    if failing.high is oo:
        return maths("{n} ≥ {low}" if failing.has_low else "{n} > {low}", n=n, low=low)
    left, right = ("≤" if is_held else "<" for is_held in (failing.has_low, failing.has_high))
    return maths(f"{{low}} {left} {{n}} {right} {{high}}", n=n, low=low, high=high)


def _by_envelope(proof: SampleSizeProof) -> Iterator[Block]:
    assert proof.envelope is not None
    yield _say(
        proof,
        "Rounding moves a number by less than $1$, so for large ${n}$",
        "{low} ≤ B({n}) ≤ {high}.",
        low=proof.envelope.low,
        high=proof.envelope.high,
    )
    if proof.window is None:
        yield _say(proof, "Even the left side fails again and again, so there is no such ${N}$.")
        return
    lowest, highest = proof.window
    yield _say(proof, "Solving for those two sides gives ${lowest} ≤ {N} ≤ {highest}$.", lowest=lowest, highest=highest)
    if proof.size != 1:
        yield _neighbours(proof, "In that range, the last whole number that fails and the next have")
    yield _conclusion(proof)


def _conclusion(proof: SampleSizeProof, lead: str = "Therefore") -> Step:
    return _say(proof, lead, "{N} = {size}.")
