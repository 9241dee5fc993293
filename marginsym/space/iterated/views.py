"""The fewest variables in which some formulas of the features can be integrated."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sympy import Basic, Expr, S, Symbol, sqrt

from marginsym.errors import Unsupported
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import sign
from marginsym.geometry.wording import random
from marginsym.laws import describe
from marginsym.laws.data import LineLaw
from marginsym.space.algebra.formulas import involves, variables_of
from marginsym.space.algebra.statistic import Statistic, statistic_of
from marginsym.space.joint import BlockLaw, Source, domains, marginal, normal_law
from marginsym.space.posed import Posed
from marginsym.space.reduction.normal import bessel_law, moments
from marginsym.space.reduction.pushforward import has_arcs, law_of
from marginsym.space.regions.domains import Domain
from marginsym.steps import Block, step


class View(NamedTuple):
    """Formulas of the features, written in other variables with the given densities."""

    layers: list[Basic]
    domains: list[Domain]
    steps: tuple[Block, ...] = ()


def views(layers: list[Basic], source: Source, posed: Posed) -> list[View]:
    """In one statistic, in two normal linear forms, or else in the features. The most promising comes first."""
    of_eta, z, w, *_ = posed.fresh()
    used = variables_of(layers, posed.features)
    blocks = marginal(source.blocks, used or posed.features[:1])
    subject = "" if source.label is None else f"In class ${'⊖⊕'[source.label]}$, "
    layered = _Layered.of(layers, posed.features, z) if len(used) > 1 else None
    if layered is not None and len(layered.forms) == 1:
        [form] = layered.forms
        z = of_eta if posed.statistic and posed.statistic.inner == form else z
        if (law := _plain_law(form, blocks, z)) is not None:
            return [_on_a_line(layered, law, subject)]
        if (law := bessel_law(form, blocks, z)) is not None:
            # With a Bessel function no closed form is found, so the features have their turn first.
            return [View(layers, domains(blocks)), _on_a_line(layered, law, subject)]
    if layered is not None and len(layered.forms) == 2 and (view := _in_a_plane(layered, blocks, z, w, subject)):
        return [view]
    return [View(layers, domains(blocks))]


class _Layered(NamedTuple):
    """Formulas that each depend on one statistic at most, and the distinct `forms` of those statistics."""

    statistics: list[Statistic]
    forms: list[Expr]

    @staticmethod
    def of(layers: list[Basic], features: Sequence[Symbol], z: Symbol) -> _Layered | None:
        found = [statistic for layer in layers if (statistic := statistic_of(layer, features, z))]
        if len(found) < len(layers):
            return None
        moving = [statistic.inner for statistic, layer in zip(found, layers, strict=True) if involves(layer, features)]
        # That of eta, the last layer, comes first, and so stays one variable.
        return _Layered(found, list(dict.fromkeys(reversed(moving))))

    def at(self, *values: Expr) -> list[Basic]:
        """The formulas, with a value for each form."""
        placed = dict(zip(self.forms, values, strict=True))
        return [s.outer.xreplace({s.symbol: placed.get(s.inner, s.symbol)}) for s in self.statistics]


def _on_a_line(layered: _Layered, law: LineLaw, subject: str) -> View:
    z = law.feature
    naming = step("Only ${z} = {form}$ matters here.", z=z, form=layered.forms[0])
    return View(layered.at(z), domains([law]), (naming, describe(law, f"{subject or 'Now '}${random(z)}$")))


def _in_a_plane(layered: _Layered, blocks: Sequence[BlockLaw], z: Symbol, w: Symbol, subject: str) -> View | None:
    """Two linear forms of normal features, in independent standard normal variables."""
    if (normal := moments(layered.forms, blocks)) is None:
        return None
    means, ((own_variance, shared), (_, variance)) = normal
    if not sign(own_variance):
        return None
    left = tidy(variance - shared**2 / own_variance)
    first = means[0] + sqrt(own_variance) * z
    second = means[1] + tidy(shared / sqrt(own_variance)) * z + (tidy(sqrt(left)) * w if sign(left) else 0)
    told = step(
        f"Only two linear forms matter here, and they are jointly normal. {subject or 'So '}we can write "
        "them with independent standard normal ${z}$ and ${w}$ as",
        "{a} = {first},  {b} = {second}.",
        z=z, w=w, a=layered.forms[0], b=layered.forms[1], first=first, second=second,
    )  # fmt: skip
    plane = domains(normal_law(x, S.Zero, S.One) for x in ((z, w) if sign(left) else (z,)))
    return View(layered.at(first, second), plane, (told,))


def _plain_law(form: Expr, blocks: Sequence[BlockLaw], z: Symbol) -> LineLaw | None:
    try:
        law = law_of(form, blocks, z).law
    except Unsupported:  # the features themselves are still there to integrate over
        return None
    return None if has_arcs(law) or law.atoms else law
