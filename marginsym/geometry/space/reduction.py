"""Where eta depends on one statistic, the model on the line of its values."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from sympy import Add, Basic, Expr, Piecewise, S, Set, Symbol, Tuple, exp, sqrt
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from marginsym import laws
from marginsym.decision.contact import Contact, Side
from marginsym.decision.line_contacts import contact_expansions
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.calculus import depends, derivative, size, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, compare
from marginsym.geometry.line import LineGeometry
from marginsym.laws.data import LineLaw
from marginsym.laws.words import is_told_by_name
from marginsym.narration.likelihoods import in_log_odds
from marginsym.narration.line import classes, contacts, margins, phrases
from marginsym.narration.line.equations import log_odds, stripped
from marginsym.narration.line.integrals import named_density
from marginsym.narration.wording import BINARY_LABELS
from marginsym.probability.cut import Cut
from marginsym.probability.line.joint import Classes, Regression
from marginsym.probability.space.algebra.formulas import (
    gradient,
    is_meromorphic,
    linear_form,
    squared_gradient,
    variables_of,
)
from marginsym.probability.space.algebra.quadrics import quadric
from marginsym.probability.space.algebra.statistic import Statistic, through
from marginsym.probability.space.joint import Source, normal_law
from marginsym.probability.space.posed import PosedSpace
from marginsym.probability.space.pushforward import has_bessel_functions, law_of
from marginsym.probability.space.reasons import Derived, told_law
from marginsym.probability.space.sets import in_support, lifted
from marginsym.steps import Block, Evaluated, Step, Worked, maths, step
from marginsym.steps.phrases import times

# With more contacts, the table of the line is shorter.
_MOST_GRADIENTS = 2


@dataclass(frozen=True)
class Reduction:
    """A statistic, the model on its line, and its law under each source, with the reason."""

    statistic: Statistic
    line: LineGeometry
    derived: tuple[tuple[Source, Derived], ...] = ()

    def condition(self, found: Set) -> Boolean:
        """That the statistic lies in a set, for a point of the support."""
        ends = [end for part in self.line.layout.stretches for end in (part.low, part.high)]
        inner = self.statistic.inner
        own = lifted(found, inner, (min(ends, key=by_value), max(ends, key=by_value)))
        if not (inner.is_Pow and inner.exp is S.Half):
            return own
        # A length is compared by its square, in which a round support is written too.
        lengths = (part for part in own.atoms(Relational) if part.lhs == inner)
        return own.xreplace({part: build.relation(inner.base, part.rel_op, tidy(part.rhs**2)) for part in lengths})

    def contacts(self, posed: PosedSpace) -> Worked[list[Contact]]:
        """Those of the line, as level sets. Across a regular one, the statistic changes at the rate of its gradient."""
        inner, worked = self.statistic.inner, self.line.contacts()
        used = variables_of([inner], posed.features)
        if linear_form(inner, used) is None:
            form = quadric(inner, used)
            if form is None or any(not compare(contact.location, form.extreme) for contact in worked.result):
                raise Unsupported(f"cannot prove that the level sets of {brief(inner)} are smooth")
        rate = sqrt(squared_gradient(inner, used))

        def across(side: Side | None) -> Side | None:
            return side and Side(side.order, side.coefficient and tidy(side.coefficient * rate**side.order))

        found = [
            replace(
                contact,
                location=in_support(build.relation(inner, "==", contact.location), posed),
                left=across(contact.left),
                right=across(contact.right),
            )
            for contact in worked.result
        ]

        def steps() -> Iterator[Block]:
            if simple := self._by_gradients(worked.result, posed.features):
                yield from simple
                return
            yield from (*self.naming(posed.by_classes), self._at_the_threshold())
            yield from contacts.contacts(self.line.layout, contact_expansions(self.line.layout))
            if found and inner != self.statistic.symbol:
                text = "The gradient of ${inner}$ is not $0$ there, so the same holds across its level set."
                yield step(
                    text.replace("its level set", "each of these level sets") if found[1:] else text, inner=inner
                )

        return Worked(found, steps)

    def _by_gradients(self, found: list[Contact], features: Sequence[Symbol]) -> list[Step]:
        """For a few crossings of order 1, where eta is one formula with a derivative. Otherwise none."""
        z, inner, outer = self.statistic.symbol, self.statistic.inner, self.statistic.outer
        kinds = {(contact.order, contact.kind) for contact in found}
        if kinds != {(1, "crossing")} or len(found) > _MOST_GRADIENTS or not is_meromorphic(outer):
            return []
        direction, odds, steps = gradient(inner, features), log_odds(self.line.layout), []
        for contact in found:
            slope = tidy(substitute(derivative(outer, z), z, contact.location))
            whole: object = Tuple(*(tidy(slope * part) for part in direction))
            if odds is not None:
                whole = maths("η(1 − η)·{rise}", rise=Tuple(*gradient(substitute(odds, z, inner), features)))
            elif not outer.is_polynomial(z):
                whole = times(slope, Tuple(*direction))
            steps.append(
                step(
                    "On ${inner} = {place}$ the gradient $∇η = {whole}$ is not $0$, so $η$ crosses ${level}$ there, "
                    "with a contact of order $1$.",
                    inner=inner, place=contact.location, level=self.line.cut.threshold,
                    whole=whole,
                )
            )  # fmt: skip
        return steps

    def tie_mass(self) -> Worked[Expr]:
        mass = self.line.tie_mass().result
        return Worked(
            mass, lambda: (self._at_the_threshold(name=True), *margins.tie_mass(self.line.layout, mass, maths("T")))
        )

    def _at_the_threshold(self, name: bool = False) -> Block:
        """The line's own account would call these values the threshold set S, which holds points of the features."""
        found, z = self.line.threshold_set().result, self.statistic.symbol
        if found is S.EmptySet:
            text = "On the support, $η({z})$ is never ${level}$."
        elif name:
            text = "The values of ${z}$ at which $η({z}) = {level}$ make up the set $T = {found}$."
        else:
            text = "We have $η({z}) = {level}$ only where ${where}$."
        return step(text, z=z, level=self.line.cut.threshold, found=Evaluated(found), where=lifted(found, z))

    def solving(self, operator: str) -> tuple[list[Step], Step]:
        """The steps from a condition on eta to its set, and the words that lead up to that."""
        z, outer, cut = self.statistic.symbol, self.statistic.outer, self.line.cut
        if isinstance(self.line.layout.posed, Classes):
            return [], step("Solving this gives")
        if (odds := log_odds(self.line.layout)) is None:
            is_exponential = isinstance(stripped(outer, z, cut.threshold)[0], exp)
            return [], step(
                "So" if outer == z else "Taking logarithms gives" if is_exponential else "Solving this gives"
            )
        odds = substitute(odds, z, self.statistic.inner)
        inverted = step("Inverting the logistic function gives the log odds $ln(η/(1 − η)) = {odds}$.", odds=odds)
        text = f"So we need log odds of {'exactly' if operator == '=' else 'at least'} ${{level}}$, which gives"
        return [inverted], step(text, level=in_log_odds(cut))

    def rule_on_the_line(self, rule: Basic, features: Collection[Symbol]) -> Basic | None:
        """A rule in terms of the statistic, if it depends on the features only through that."""
        if self.statistic.symbol.name in {symbol.name for symbol in symbols_of(rule).difference(features)}:
            return None  # a parameter of the rule has its name
        return through(rule, self.statistic.inner, features, self.statistic.symbol)

    def naming(self, by_classes: bool) -> Iterator[Block]:
        z, inner = self.statistic.symbol, self.statistic.inner
        opening = (
            "By Bayes' theorem," if by_classes else "The probability" if self.line.cut.bound is None else "The margin"
        )
        if self.statistic.outer.has(Piecewise) and not isinstance(self.statistic.outer, Piecewise):
            # Cases within a formula are hard to read, and the line writes them out by themselves.
            what = "${z}$" if inner == z else "${z} = {inner}$"
            yield step(f"{opening} $η$ depends only on {what}, so we write $η({{z}})$.", z=z, inner=inner)
            return
        if inner == z and not depends(self.statistic.outer, z):
            text = f"{opening} $η$ is the constant ${{eta}}$, so any one feature will do, and we take ${{z}}$."
            yield step(text, eta=self.statistic.outer, z=z)
            return
        if inner != z and self.statistic.outer == z:
            yield step("Write ${z} = {inner}$ for the value of $η$.", z=z, inner=inner)
            return
        if inner != z:
            text = f"{opening} $η$ depends on the features only through ${{z}} = {{inner}}$, and we write it as"
        elif by_classes:
            text = f"{opening} $η$ depends only on the feature ${{z}}$:"
        else:
            yield step("Only the feature ${z}$ matters to $η$, so we write $η({z})$.", z=z)
            return
        outer = self.statistic.outer
        outer = min(outer, factored(outer), key=size) if by_classes and outer.is_rational_function(z) else outer
        yield step(text, "η({z}) = {outer}.", z=z, inner=inner, outer=outer)

    def _by_integration(self, by_classes: bool) -> list[Step]:
        """The steps to the density q, or to that of each class, if each is one integral. Otherwise none."""
        z, layout = self.statistic.symbol, self.line.layout
        if len(self.derived) != 1 + by_classes:
            return []
        names = (
            [(phrases.weight(layout, k), BINARY_LABELS[k]) for k in (0, 1)]
            if by_classes
            else [(maths("q({z})", z=z), None)]
        )
        found = [own.integrated(*named) for (_, own), named in zip(self.derived, names, strict=True)]
        if not all(found):
            return []
        *steps, last = (told for own in found for told in own)
        return [*steps, last.defining("f" if by_classes else "q")]

    def leading_to(self, later: Iterable[Block], by_classes: bool) -> Iterator[Block]:
        """These steps and then those on the line, which need not write its density again."""
        own, layout = list(self.steps(by_classes)), self.line.layout
        again = [] if is_told_by_name(layout.posed.laws[0]) else list(named_density(layout))
        is_named = any(isinstance(block, Step) and block.names == "q" for block in own)
        yield from own
        for block in later:
            if block not in again:
                yield block
            elif not is_named:
                yield step("We call this density $q({z})$.", z=self.statistic.symbol)

    def steps(self, by_classes: bool) -> Iterator[Block]:
        posed, z = self.line.layout.posed, self.statistic.symbol
        if by_classes and log_odds(self.line.layout) is not None:
            # Eta follows from the laws of the statistic, through its log odds.
            what = "${z}$" if self.statistic.inner == z else "${z} = {inner}$"
            text = f"The ratio of the class densities depends only on {what}, so we may take that as the feature."
            yield step(text, z=z, inner=self.statistic.inner)
        else:
            yield from self.naming(by_classes)
        integrated = self._by_integration(by_classes)
        yield from integrated or self._by_reasons(by_classes)
        if isinstance(posed, Classes):
            names = list(classes.names_of_the_classes(self.line.layout, posed))[bool(integrated) :]
            # No step before has written eta out, so its log odds must stay.
            yield from (replace(b, is_optional=False) if isinstance(b, Step) and "ℓ" in b.names else b for b in names)

    def _by_reasons(self, by_classes: bool) -> Iterator[Block]:
        for label, law in zip((0, 1) if by_classes else (None,), self.line.layout.posed.laws, strict=True):
            own = [(part.weight, found) for part, found in self.derived if part.label == label]
            name, whole = None if label is None else BINARY_LABELS[label], Add(*(weight for weight, _ in own))
            if by_classes or any(found.reason for _, found in self.derived):
                yield from (block for weight, found in own for block in told_law(found, name, tidy(weight / whole)))
                yield from told_law(Derived(law)) if own[1:] and label is None else ()


def reduction(posed: PosedSpace, statistic: Statistic, cut: Cut) -> Reduction:
    """The statistic is sufficient, so its laws in the classes have the same posterior."""
    derived = [(part, law_of(statistic.inner, part.blocks, statistic.symbol)) for part in posed.sources]

    if posed.by_classes and any(has_bessel_functions(found.law) for _, found in derived):
        raise Unsupported(f"the densities of {brief(statistic.inner)} in the classes have no elementary ratio")

    def side(label: int | None) -> tuple[Expr, LineLaw]:
        own = [(part.weight, found.law) for part, found in derived if part.label == label]
        mass = Add(*(weight for weight, _ in own))
        return mass, own[0][1] if len(own) == 1 else laws.mixed([(weight / mass, law) for weight, law in own])

    if posed.by_classes:
        (_, first), (prior, second) = side(0), side(1)
        line = LineGeometry(Classes((first, second), prior), cut)
    else:
        line = LineGeometry(Regression(statistic.outer, side(None)[1]), cut)
    return Reduction(statistic, line, tuple(derived))


def outline(posed: PosedSpace, cut: Cut) -> Reduction | None:
    """If eta is a probability at every real value of a polynomial statistic, its signs there, under a stand-in law."""
    statistic = posed.statistic
    if statistic is None or not is_polynomial(statistic.inner, posed.features):
        return None
    try:
        anywhere = normal_law(statistic.symbol, S.Zero, S.One)
        line = LineGeometry(Regression(statistic.outer, anywhere), cut)
        return Reduction(statistic, line) if line.layout.segments else None
    except (InvalidInput, Unsupported):
        return None
