"""One count whose log ratio is linear, as for two Poisson or geometric classes, in a model with parameters.

The engine sets apart the case of a whole cut, where one count is a tie. A ceiling or a floor serves both cases.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import product

from sympy import Dummy, Expr, Function, Mul, Range, S, Sum, ceiling, floor, log

from marginsym.exact.algebra.factoring import linear
from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import summation
from marginsym.exact.signs.sign import known_sign, sign
from marginsym.laws.data import LineLaw
from marginsym.narration.likelihoods import level_name, likelihood_test, log_ratio_of, logarithm
from marginsym.narration.line.classes import written_densities
from marginsym.narration.line.threshold import NO_SIDES
from marginsym.probability.distribution import Region
from marginsym.routes.base import OffRoute, Steps, Structure, is_equal
from marginsym.routes.classes import Chance, Chances, ClassRoute
from marginsym.steps import Letter, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import chain
from marginsym.sympy_internals import raw_node

_CUT, _WHOLE = Letter("c", "cut"), Letter("k", "whole cut", integer=True)


def one_count(model: Structure) -> OneCount | None:
    laws = [law for source in model.sources for law in source.blocks if isinstance(law, LineLaw)]
    if model.cut is None or len(model.features) != 1 or [source.label for source in model.sources] != [0, 1]:
        return None
    if len(laws) != 2 or any(law.atoms or law.spreads or len(law.lattices) != 1 for law in laws):
        return None
    [zero], [one] = (law.lattices for law in laws)
    if not zero.low.is_Integer or {(zero.low, zero.high), (one.low, one.high)} != {(zero.low, S.Infinity)}:
        return None
    line = log_line(one.mass / zero.mass, model.features[0])
    return None if line is None else OneCount(model, laws, *line)


def log_line(ratio: Expr, x: Expr) -> tuple[Expr, Expr] | None:
    """The b and r for which the logarithm of a product of powers is b + x ln r."""
    exponent, start, growth = S.Zero, S.One, S.One
    for factor in Mul.make_args(ratio):
        base, power = factor.as_base_exp()
        if not depends(factor, x):
            exponent, start = (exponent + power, start) if base is S.Exp1 else (exponent, start * factor)
        elif depends(base, x) or known_sign(base) != 1 or (line := linear(power, x)) is None:
            return None
        else:
            start, growth = start * base ** line[0], growth * base ** line[1]
    return exponent + logarithm(start), growth


def _is_the_same_cut(own: Expr, proved: Expr) -> bool:
    """Logarithms are matched by their arguments, which may be written in two ways, or be reciprocals."""
    pairs = product(own.atoms(log), proved.atoms(log), (1, -1))
    same = {mine: way * theirs for mine, theirs, way in pairs if is_equal(mine.args[0], theirs.args[0] ** way)}
    return is_equal(own.xreplace(same), proved)


class OneCount(ClassRoute):
    def __init__(self, model: Structure, laws: Sequence[LineLaw], offset: Expr, growth: Expr) -> None:
        super().__init__(model)
        self.laws, self.offset, self.growth = laws, offset, growth
        self.x, self.low = model.features[0], laws[0].lattices[0].low

    def _cut(self) -> tuple[Expr, bool]:
        """Where the log ratio is at its level, and whether it rises."""
        if not (way := sign(tidy(self.growth - 1))):
            raise OffRoute
        gap, slope = self.level - self.offset, logarithm(self.growth**way)
        return (gap if way > 0 else -gap) / slope, way > 0

    def _whole(self) -> Expr | None:
        """The count next to the cut at which 1 is predicted. None if the Bayes rule has only one prediction."""
        (cut, rises), found = self._cut(), self.model.region(None, 1)
        if found is S.EmptySet or (not symbols_of(found) and (found.inf, found.sup) == (self.low, S.Infinity)):
            return None
        if not symbols_of(found):
            return found.inf if rises else found.sup
        ends = {own.args[0] for own in found.atoms(floor, ceiling) if not own.args[0].has(floor, ceiling)}
        if not ends or found.has(S.Infinity) != rises or not all(_is_the_same_cut(cut, end) for end in ends):
            raise OffRoute
        return (ceiling if rises else floor)(cut, evaluate=False)

    def log_ratio(self) -> Steps:
        names = [maths(f"f_{label}({{x}})", x=self.x) for label in "⊖⊕"]
        if (masses := written_densities(self.laws, names)) is not None and masses.is_optional:
            yield step(masses.text, masses.display, **masses.values)
        slope = maths("{x} {slope}", x=self.x, slope=logarithm(self.growth))
        line = joined(" + ", [slope, *[self.offset] * (self.offset is not S.Zero)])
        name = log_ratio_of(self.x, self.model.label_names)
        yield step("Their log ratio is linear:", "{name} = {line}.", name=name, line=line)

    def regions(self, rule: object) -> Steps:
        if rule is not None or self.model.losses.cut is None:
            raise OffRoute
        (cut, rises), whole = self._cut(), self._whole()
        yield from (*self.log_ratio(), likelihood_test(self.priors, self.model.losses.cut))
        shown = cut if self.level is S.Zero else (level_name(self.level) - self.offset) / logarithm(self.growth)
        relation = "≥" if rises else "≤"
        yield step(
            f"The slope is {'positive' if rises else 'negative'}, so this reads ${{x}} {relation} {{c}}$, with",
            "{cut}.",
            x=self.x, c=_CUT, cut=chain(_CUT, shown),
        )  # fmt: skip
        if whole is None and self.model.region(None, 1) is S.EmptySet:
            yield step("No count meets this, so $g^*$ always predicts $⊖$.")
        elif whole is None:
            yield step("Every count meets this, so $g^*$ always predicts $⊕$.")
        else:
            rounded = (ceiling if rises else floor)(_CUT, evaluate=False)
            text = f"Counts are integers, so $g^*$ predicts $⊕$ where ${{x}} {relation} {{k}}$, with ${{whole}}$."
            yield step(text, x=self.x, k=_WHOLE, whole=chain(_WHOLE, rounded, whole if whole.is_Integer else None))

    def decision_boundary(self, found: Region) -> Steps:
        return [NO_SIDES]

    def written_set(self, found: Region) -> Region:
        with suppress(OffRoute):
            if found == self.model.region(None, 1) and (whole := self._whole()) is not None:
                ends = (whole, S.Infinity) if self._cut()[1] else (self.low, whole + 1)
                return raw_node(Range, *ends, S.One)
        return found

    def chances(self, rule: object) -> Chances:
        if rule is not None:
            raise OffRoute
        rises, whole = self._cut()[1], self._whole()

        def of(action: int, label: int) -> Chance:
            if whole is None:
                value = S(int(bool(action) == (self.model.region(None, 1) is not S.EmptySet)))
                return Chance([], value, value)
            is_tail, mass, j = bool(action) == rises, self.laws[label].lattices[0].mass, Dummy("j", integer=True)
            last = _WHOLE - 1 if rises else _WHOLE
            tail = tidy(substitute(summation(mass, self.x, j, S.Infinity), j, last + 1))
            span, value = ((last + 1, S.Infinity), tail) if is_tail else ((self.low, last), 1 - tail)
            total = Sum(mass, (self.x, *span))
            event = build.relation(random(self.x), (("<", ">="), ("<=", ">"))[not rises][is_tail], _WHOLE)
            name = maths("P({event} | Y = {k})", event=event, k=self.model.label_names[label])
            shown = total if value.has(Function, Sum) else value
            return Chance([name, total], shown, value.xreplace({_WHOLE: whole}))

        return Chances((), "So" if whole is None else "Adding up the masses of each class gives", of)

    def written_risk(self, rule: object, value: Expr) -> Expr:
        """The region is proved to be the engine's, and the sums over it are the engine's own."""
        with suppress(OffRoute):
            return self._risk(self.chances(rule)).total(lambda chance: chance.value)
        return value

    def written_rate(self, rule: object, action: int, label: int, value: Expr) -> Expr:
        with suppress(OffRoute):
            return self.chances(rule).of(action, label).value
        return value
