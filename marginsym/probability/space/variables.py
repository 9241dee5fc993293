"""The fewest variables in which some formulas of the features can be integrated."""

from __future__ import annotations

from dataclasses import dataclass

from sympy import Basic, Expr, S, Symbol, pi, sqrt

from marginsym.errors import Unsupported
from marginsym.exact.calculus import involves
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import sign
from marginsym.probability.space.algebra.formulas import variables_of
from marginsym.probability.space.algebra.statistic import Statistic, statistic_of
from marginsym.probability.space.joint import BlockLaw, Source, Written, domains, features_of, marginal, normal_law
from marginsym.probability.space.normal_forms import bessel_law, extents, moments
from marginsym.probability.space.posed import PosedSpace
from marginsym.probability.space.pushforward import has_arcs, has_bessel_functions, law_of
from marginsym.probability.space.reasons import Derived, told_law
from marginsym.probability.space.symmetry import View, with_symmetries
from marginsym.steps import Letter, step

_STANDARD = Letter("xi_1", "standard normal"), Letter("xi_2", "standard normal")


def views(layers: list[Basic], source: Source, posed: PosedSpace) -> list[View]:
    """In one statistic, in two linear forms, or else in the features. The most promising comes first."""
    if (found := _Statistics.of(layers, source, posed)) is None:
        return [_in_the_features(layers, source, posed)]
    if (derived := found.derived_law() or found.bessel_law()) is None:
        return [found.in_a_plane() or _in_the_features(layers, source, posed)]
    line = found.on_a_line(derived)
    return [_in_the_features(layers, source, posed), line] if has_bessel_functions(derived.law) else [line]


def view_for_levels(layer: Expr, source: Source, posed: PosedSpace) -> View:
    """For the law of a formula that is known to have no statistic with an elementary density."""
    found = _Statistics.of([layer], source, posed)
    if found is not None and (derived := found.bessel_law()) is not None:
        return found.on_a_line(derived)
    return _in_the_features([layer], source, posed, levels=True)


def _blocks(layers: list[Basic], source: Source, posed: PosedSpace) -> tuple[BlockLaw, ...]:
    return marginal(source.blocks, variables_of(layers, posed.features) or posed.features[:1])


def _in_the_features(layers: list[Basic], source: Source, posed: PosedSpace, levels: bool = False) -> View:
    return with_symmetries(View(layers, domains(_blocks(layers, source, posed))), set(map(Symbol, posed.taken)), levels)


@dataclass(frozen=True)
class _Statistics:
    """Formulas that each depend on one statistic at most, the distinct `forms` of those, and names for them."""

    statistics: list[Statistic]
    forms: list[Expr]
    names: list[Symbol]
    blocks: tuple[BlockLaw, ...]
    label: object
    taken: frozenset[str]

    @staticmethod
    def of(layers: list[Basic], source: Source, posed: PosedSpace) -> _Statistics | None:
        if len(variables_of(layers, posed.features)) < 2:
            return None
        of_eta, *names = posed.fresh()
        found = [statistic for layer in layers if (statistic := statistic_of(layer, posed.features, names[0]))]
        if len(found) < len(layers):
            return None
        moving = [s.inner for s, layer in zip(found, layers, strict=True) if involves(layer, posed.features)]
        # That of eta, the last layer, comes first, and so stays one variable.
        forms = list(dict.fromkeys(reversed(moving)))
        if posed.statistic and forms == [posed.statistic.inner]:
            names = [of_eta]
        elif len(forms) == 1:
            names = [Letter((of_eta if posed.eta is S.NaN else names[0]).name, str(forms[0]))]
        return _Statistics(found, forms, names, _blocks(layers, source, posed), posed.label_name(source), posed.taken)

    def _at(self, *values: Expr) -> list[Basic]:
        """The formulas, with a value for each form."""
        placed = dict(zip(self.forms, values, strict=True))
        return [s.outer.xreplace({s.symbol: placed.get(s.inner, s.symbol)}) for s in self.statistics]

    def derived_law(self) -> Derived | None:
        try:
            found = law_of(self.forms[0], self.blocks, self.names[0]) if len(self.forms) == 1 else None
        except Unsupported:  # the features themselves are still there to integrate over
            return None
        return None if found is None or has_arcs(found.law) or found.law.atoms else found

    def bessel_law(self) -> Derived | None:
        law = bessel_law(self.forms[0], self.blocks, self.names[0]) if len(self.forms) == 1 else None
        reason = "integrating the normal density along each of its level curves gives its law"
        return None if law is None else Derived(law, reason)

    def on_a_line(self, derived: Derived) -> View:
        z = derived.law.feature
        naming = step("Here only the statistic ${z} = {form}$ matters.", z=z, form=self.forms[0])
        return View(self._at(z), domains([derived.law]), (naming, *told_law(derived, self.label)))

    def in_a_plane(self) -> View | None:
        """Two linear forms of normal features, or of a uniform point of a solid ellipsoid, in standard variables."""
        if len(self.forms) != 2 or (len(self.blocks) == 2 and all(form.is_Symbol for form in self.forms)):
            return None
        normal, dimension = moments(self.forms, self.blocks), len(features_of(self.blocks[0]))
        found = normal or (extents(self.forms, self.blocks) if dimension > 2 else None)
        if found is None or not sign(found[1][0][0]):
            return None
        means, ((own, shared), (_, other)) = found
        z, w = _STANDARD if normal and self.taken.isdisjoint(map(str, _STANDARD)) else self.names[:2]
        left = tidy(other - shared**2 / own)
        first = means[0] + sqrt(own) * z
        second = means[1] + tidy(shared / sqrt(own)) * z + (tidy(sqrt(left)) * w if sign(left) else 0)
        if normal:
            plane = domains(normal_law(x, S.Zero, S.One) for x in ((z, w) if sign(left) else (z,)))
            reason = "they are jointly normal"
            how = "with independent standard normal ${z}$ and ${w}$"
        else:
            density = dimension * (1 - z**2 - w**2) ** (S(dimension) / 2 - 1) / (2 * pi)
            plane = domains([Written((z, w), build.relation(z**2 + w**2, "<=", S.One), density)])
            reason = "the ellipsoid is an image of the unit ball"
            how = "with two of its coordinates, which have the density ${q}$ on the unit disc,"
        opening = "So" if self.label is None else "In class ${k}$,"
        naming = step(f"Only the two linear forms {{forms}} matter here, and {reason}.", forms=self.forms)
        told = step(
            f"{opening} we can write them {how} as",
            "{a} = {first},  {b} = {second}.",
            z=z, w=w, a=self.forms[0], b=self.forms[1], first=first, second=second, q=plane[0].density,
            k=self.label,
        )  # fmt: skip
        return View(self._at(first, second), plane, (naming, told))
