"""Mean losses and P(M <= t) as multiple integrals, in as few variables as will do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from sympy import Basic, Expr, S, Symbol, sqrt
from sympy.logic.boolalg import Boolean

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import compare, sign
from marginsym.exact.solving.pieces import Undefined
from marginsym.geometry.base import ETA, Loss, at_constant
from marginsym.geometry.costs import LABELS
from marginsym.geometry.wording import random
from marginsym.laws import describe
from marginsym.laws.data import LineLaw
from marginsym.space import joint
from marginsym.space.forms import bessel_law, moments
from marginsym.space.iterated import Domain, Swept, best, integral, total
from marginsym.space.joint import Source, domains, marginal, normal_law
from marginsym.space.posed import Posed
from marginsym.space.pushforward import has_arcs, law_of
from marginsym.space.statistic import statistic_of
from marginsym.steps import Block, step


class View(NamedTuple):
    """Formulas of the features, written in other variables with the given densities."""

    layers: list[Basic]
    domains: list[Domain]
    steps: tuple[Block, ...] = ()


class Mean(NamedTuple):
    swept: Swept
    steps: tuple[Block, ...] = ()


def mean_loss(posed: Posed, loss: Loss, bayes: Boolean, rule: Basic | None) -> Mean:
    """`bayes` is the condition for the Bayes label 1. In a class, a loss that is linear in eta is a constant."""
    posed = posed if rule is None else replace(posed, taken=posed.taken | set(map(str, symbols_of(rule))))
    table = {(b, label): loss(b, b if rule is None else label) for b in (0, 1) for label in (0, 1)}
    if all(table[0, label] == table[1, label] for label in (0, 1)):
        bayes = S.true
    linear = posed.by_classes and not any(depends(paid.diff(ETA), ETA) for paid in table.values())
    if not any(depends(paid, ETA) for paid in table.values()):
        eta: Expr | None = S.Zero
    else:
        eta = None if linear else posed.eta
    parts: list[Swept] = []
    steps: list[Block] = []
    for source in posed.sources:
        layers = [bayes, S.true if rule is None else rule, S(source.label) if eta is None else eta]

        def integrand(holds: Boolean, label: Basic, value: Expr, weight: Expr = source.weight) -> Expr:
            paid = table[int(bool(holds)), _label(label)]
            if paid.is_polynomial(ETA) or not symbols_of(value).isdisjoint(posed.features + tuple(posed.fresh())):
                return weight * substitute(paid, ETA, value)
            return weight * at_constant(paid, value)

        try:
            mean = best(
                (partial(_mean, view, integrand) for view in _views(layers, source, posed)), lambda m: m.swept.value
            )
        except Undefined as gap:
            raise InvalidInput(f"the rule must be defined on the support, but {gap}") from None
        parts.append(mean.swept)
        steps += mean.steps
    return Mean(total(parts), tuple(steps))


def _mean(view: View, integrand: Callable[..., Expr]) -> Mean:
    return Mean(total(integral(view.layers, integrand, domain) for domain in view.domains), view.steps)


def _label(value: Basic) -> int:
    if value in LABELS:
        return LABELS[value]
    for number in () if symbols_of(value) else (S.One, S.Zero, S.NegativeOne):
        if compare(value, number) == 0:
            return LABELS[number]
    raise InvalidInput(f"a rule takes the values 0 and 1, or -1 and 1, but on part of the support it is {brief(value)}")


def _views(layers: list[Basic], source: Source, posed: Posed) -> list[View]:
    """In one statistic, in two normal linear forms, or else in the features."""
    of_eta, z, w, *_ = posed.fresh()
    used = frozenset().union(*map(symbols_of, layers)).intersection(posed.features)
    blocks = marginal(source.blocks, used or posed.features[:1])
    subject = "" if source.label is None else f"In class ${'⊖⊕'[source.label]}$, "
    if len(used) > 1:
        found = [statistic_of(layer, posed.features, z) for layer in layers]
        own = [s for s, layer in zip(found, layers, strict=True) if s and not symbols_of(layer).isdisjoint(used)]
        # That of eta comes first, and so stays one variable.
        forms = list(dict.fromkeys(statistic.inner for statistic in reversed(own)))

        def written(*values: Expr) -> list[Basic]:
            placed = dict(zip(forms, values, strict=True))
            return [s.outer.xreplace({s.symbol: placed[s.inner]}) if s in own else s.outer for s in found if s]

        if all(found) and len(forms) == 1:
            z = of_eta if posed.statistic and posed.statistic.inner == forms[0] else z
            plain = _plain_law(forms[0], blocks, z)
            if (law := plain or bessel_law(forms[0], blocks, z)) is not None:
                naming = step("Only ${z} = {form}$ matters here.", z=z, form=forms[0])
                line = View(written(z), domains([law]), (naming, describe(law, f"{subject or 'Now '}${random(z)}$")))
                # With a Bessel function no closed form is found, so the features have their turn first.
                return [line] if plain else [View(layers, domains(blocks)), line]
        if all(found) and len(forms) == 2 and (normal := moments(forms, blocks)) is not None:
            (first, second), ((own_variance, shared), (_, variance)) = normal
            if sign(own_variance):
                left = tidy(variance - shared**2 / own_variance)
                values = first + sqrt(own_variance) * z, second + tidy(shared / sqrt(own_variance)) * z
                values = values[0], values[1] + (tidy(sqrt(left)) * w if sign(left) else 0)
                told = step(
                    f"Only two linear forms matter here, and they are jointly normal. {subject or 'So '}we can write "
                    "them with independent standard normal ${z}$ and ${w}$ as",
                    "{a} = {first},  {b} = {second}.",
                    z=z, w=w, a=forms[0], b=forms[1], first=values[0], second=values[1],
                )  # fmt: skip
                plane = domains(normal_law(x, S.Zero, S.One) for x in ((z, w) if sign(left) else (z,)))
                return [View(written(*values), plane, (told,))]
    return [View(layers, domains(blocks))]


def _plain_law(form: Expr, blocks: Sequence[joint.Block], z: Symbol) -> LineLaw | None:
    try:
        law = law_of(form, blocks, z).law
    except Unsupported:  # the features themselves are still there to integrate over
        return None
    return None if has_arcs(law) or law.atoms else law
