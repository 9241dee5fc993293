"""What the steps for small margins and for contacts both say."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import And, Expr, Symbol, Tuple, factor_terms

from marginsym.decision.boundary.germs import Germ
from marginsym.decision.boundary.part import SignedPatch
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.calculus import size
from marginsym.probability.space.algebra.formulas import Point, at, comparison
from marginsym.probability.space.data import Field
from marginsym.steps import Block, Letter, Maths, joined, maths, step

# For the function that defines a piece, the distance from it, and the coefficient there.
LETTERS = {"rho": Letter("ρ"), "u": Letter("u", "distance"), "a": Letter("a", "coefficient")}


def excess_of(field: Field) -> Maths:
    return maths("η − {level}", level=field.cut.threshold)


def equation_of(field: Field, core: Expr) -> object:
    return comparison(core, "==", field.features)


def place_of(point: Point) -> Maths:
    if len(point) == 1:
        return maths("{x} = {value}", x=next(iter(point)), value=next(iter(point.values())))
    return maths("{x} = {value}", x=Tuple(*point), value=Tuple(*point.values()))


def factoring(field: Field, part: SignedPatch) -> Iterator[Block]:
    own = [e for e in part.patch.constraints if not all(e in patch.constraints for patch in field.patches)]
    whole = part.margin.near({}) / field.cut.slope
    whole = min(whole, factored(whole), key=size) if part.margin.links else whole
    # It would say nothing to put "- 1/2" after the formula of eta.
    if is_shown := bool(own) or whole != part.patch.eta.as_coeff_Add()[1] - field.cut.threshold:
        yield step(
            "Where ${where}$, we have" if own else "We write",
            "{excess} = {whole}.",
            where=And(*(comparison(edge, ">", field.features) for edge in own)),
            excess=excess_of(field),
            whole=over_one_denominator(whole),
        )
    subject = (
        f"On {'that region and its edge' if own else 'the support'} this"
        if is_shown
        else "Within the support, ${excess}$"
    )
    values = {"excess": excess_of(field), "zeros": joined('" or "', [equation_of(field, c) for c in part.pieces])}
    if not part.pieces:
        yield step(f"{subject} has no zeros.", **values)
    elif len(part.margin.powers) + len(part.margin.links) > len(part.pieces):
        yield step(f"{subject} vanishes only where ${{zeros}}$, as its other factors do not.", **values)
    elif len(part.pieces) > 1 or part.margin.links or not own:
        yield step(f"{subject} vanishes only where ${{zeros}}$.", **values)


def over_one_denominator(expr: Expr) -> Expr:
    """With a common denominator outside its sum."""
    return factor_terms(expr) if expr.is_Add else expr


def local_names(germ: Germ) -> dict[Symbol, Symbol]:
    """The names of the local coordinates, where those are not the features themselves."""
    if all(image == x for x, image in germ.frame.items()):
        return {x: x for x in germ.point}
    letters = "uvw" if len(germ.point) <= 3 else [f"u_{index + 1}" for index in range(len(germ.point))]
    return {x: Letter(letter, "local coordinate") for x, letter in zip(germ.point, letters, strict=False)}


def lowest_terms(field: Field, germ: Germ) -> Iterator[Block]:
    local = local_names(germ)
    if any(x != name for x, name in local.items()):
        frame = [maths("{x} = {image}", x=x, image=at(image, local)) for x, image in germ.frame.items()]
        yield step("We use the coordinates given by ${frame}$, which keep volumes.", frame=frame)
    cone = [comparison(at(edge, local), ">", list(local.values())) for edge in germ.cone]
    yield step(
        "Give ${x}$ the weights ${weights}$. The terms of lowest weight have the weight ${degree}$, and are",
        "{excess} ~ {lowest}.",
        x=Tuple(*local.values()),
        weights=Tuple(*germ.weights),
        degree=germ.degree(germ.part.margin),
        excess=excess_of(field),
        lowest=over_one_denominator(at(germ.side().margin, local) / field.cut.slope),
    )
    if cone:
        yield step("To the same order, the region is ${cone}$.", cone=And(*cone))
