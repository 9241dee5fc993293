"""The steps that give the order and the kind of each contact."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Expr, Symbol, Tuple

from marginsym.decision.boundary.germs import Germ
from marginsym.decision.boundary.part import SignedPatch
from marginsym.decision.contact import Contact, Side
from marginsym.exact.calculus import size
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import sign
from marginsym.narration.boundary.phrases import (
    LETTERS,
    equation_of,
    excess_of,
    factoring,
    lowest_terms,
    over_one_denominator,
    place_of,
)
from marginsym.probability.space.algebra.formulas import gradient
from marginsym.probability.space.data import Field
from marginsym.steps import Block, joined, maths, step

# In operations. A longer one shows less than the factors of eta do.
_LONGEST_GRADIENT = 24


def thin_contact(field: Field, germ: Germ) -> Iterator[Block]:
    yield step("The threshold set is thin at ${place}$.", place=place_of(germ.point))
    yield from lowest_terms(field, germ)
    yield step("So the order of contact depends on the direction.")


def contacts(
    field: Field, parts: Sequence[SignedPatch], found: Sequence[tuple[Expr | Germ, Contact]]
) -> Iterator[Block]:
    for part in parts:
        yield from factoring(field, part)
    verdicts = {
        "crossing": "The signs on the two sides differ, so ${piece}$ is a crossing",
        "tangency": "The signs on the two sides agree, so ${piece}$ is a tangency",
        "endpoint": "Only one side lies in the support, so ${piece}$ is an endpoint contact",
    }
    regular = [core for core, own in found if not isinstance(core, Germ) and _regular_gradient(field, own) is not None]
    for core, contact in found:
        if isinstance(core, Germ) and contact.left is None:
            yield step(
                "At ${place}$, the threshold set only touches the edge of the support. The lowest terms there give "
                "an endpoint contact of order ${order}$.",
                place=contact.location,
                order=contact.order,
            )
            continue
        if isinstance(core, Germ) and len(set(core.weights)) > 1:
            yield step("The threshold set has an isolated point at ${place}$.", place=place_of(core.point))
            yield from lowest_terms(field, core)
            yield step(
                "They have no other zeros, so the order lies between ${least}$ and ${order}$, by the direction. "
                f"We take the largest, so it is a {contact.kind} of order ${{order}}$.",
                least=core.orders[0],
                order=contact.order,
            )
            continue
        if isinstance(core, Germ):
            yield step(
                "At ${place}$ the lowest terms have degree ${order}$ and no other zeros, so the contact has that order "
                f"in every direction. It is a {contact.kind}.",
                place=contact.location,
                order=contact.order,
            )
            continue
        if (slope := _regular_gradient(field, contact)) is not None:
            is_never = any(part.is_number and part != 0 for part in slope)
            how = "not $0$" if is_never else "nonzero almost everywhere"
            yield step(
                f"On {{pieces}} the gradient $∇η = {{slope}}$ is {how}, so "
                f"{'each' if regular[1:] else 'this'} is a crossing of order $1$.",
                pieces=[equation_of(field, own) for own in regular],
                slope=slope,
            )
            continue
        sides = [(contact.left, '" where " {rho} < 0'), (contact.right, '" where " {rho} > 0')]
        names = {"u": LETTERS["u"], "rho": core}
        rows = [
            maths(f"{{excess}} ~ {{term}} {place}", excess=excess_of(field), term=_term(side, names["u"]), **names)
            for side, place in ([(contact.left, '" on both sides"')] if contact.left == contact.right else sides)
            if side is not None
        ]
        yield step(
            "At a small distance ${u}$ from the set ${rho} = 0$,"
            if core.is_Symbol
            else "At a small distance ${u}$ from a smooth point of ${rho} = 0$, the size of its left side is about "
            "${u}$ times the length of its gradient, and so",
            "{rows}.",
            rows=joined(",  ", rows),
            **names,
        )
        verdict = "So $η$ jumps at ${piece}$, which is a contact" if contact.is_a_jump else verdicts[contact.kind]
        yield step(f"{verdict} of order ${{order}}$.", order=contact.order, piece=equation_of(field, core))
    if not found:
        yield step("So there are no contacts.")


def _regular_gradient(field: Field, contact: Contact) -> Tuple | None:
    """That of eta, if eta is one short formula and the contact is a crossing of order 1."""
    formulas = {patch.eta for patch in field.patches}
    if len(formulas) > 1 or (contact.order, contact.kind) != (1, "crossing"):
        return None
    slope = Tuple(*map(tidy, gradient(formulas.pop(), field.features)))
    return slope if size(slope) <= _LONGEST_GRADIENT else None


def _term(side: Side, u: Symbol) -> object:
    scale, order = side.coefficient, side.order
    return scale if not sign(order) else maths("{a}·{power}", a=over_one_denominator(scale), power=u**order)
