"""Two class laws on the line: their densities, and what Bayes' theorem makes of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Abs, Add, Expr, Pow, S, Symbol, denom, exp, fraction

from marginsym import laws
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, size, substitute, symbols_of
from marginsym.exact.forms.hyperbolic import hyperbolic_form
from marginsym.exact.forms.shortest import with_minus_sign_absorbed
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import inside, known_sign
from marginsym.exact.solving.pieces import pieces
from marginsym.laws.data import LineLaw
from marginsym.laws.words import is_told_by_name, one_formula
from marginsym.narration.line.equations import falling, log_odds, odds_name
from marginsym.narration.line.phrases import by_cases, density_noun, weight, whole_eta
from marginsym.narration.wording import describe_priors
from marginsym.probability.line.joint import Classes
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.segment import POINT, Segment
from marginsym.probability.line.sets import has_atoms_within_a_density
from marginsym.steps import Approximately, Block, Cases, Evaluated, Maths, Step, Table, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import between, times

# Eta is written out only if it is hardly longer than the likelihood ratio, from which it follows at once.
_MOST_LONGER_THAN_THE_RATIO = 6


def steps(layout: Layout, posed: Classes) -> Iterator[Block]:
    written = written_densities(posed.laws, [weight(layout, 0), weight(layout, 1)])
    names = [None if written is None else weight(layout, label) for label in (0, 1)]
    yield laws.describe(posed.laws[0], "In class $⊖$ the feature ${X}$", ",", names[0], X=random(layout.x))
    yield laws.describe(posed.laws[1], "and in class $⊕$ it", ".", names[1])
    yield describe_priors([1 - posed.prior, posed.prior])
    yield from names_of_the_classes(layout, posed, written)
    if log_odds(layout) is None:
        yield from _eta(layout, posed)


def _values(layout: Layout, posed: Classes) -> dict[str, object]:
    names = {"f0": weight(layout, 0), "f1": weight(layout, 1)}
    shares = {"part0": times(1 - posed.prior, names["f0"]), "part1": times(posed.prior, names["f1"])}
    return {"x": layout.x, "X": random(layout.x), "prior": posed.prior, **names, **shares}


def written_densities(given: Sequence[LineLaw], names: Sequence[Maths]) -> Step | None:
    """Each class's formula with its range, which is written once if they share it. None if a class needs several."""
    found = [own for law in given if (own := one_formula(law))]
    if len(found) < len(given):
        return None
    rows = [
        maths("{f} = {formula}", f=name, formula=own.shown or own.formula)
        for name, own in zip(names, found, strict=True)
    ]
    if all(own.where == found[0].where for own in found):
        shown = _on(joined(",  ", rows), found[0].where)
    else:
        anywhere = maths('"all " {x}', x=given[0].feature)
        ranged = [_on(row, own.where or anywhere) for row, own in zip(rows, found, strict=True)]
        last = max(place for place, own in enumerate(found) if own.where is not None)
        ranged[last] = maths('{row},  "and 0 elsewhere"', row=ranged[last])
        shown = joined(",  ", ranged)
    kinds = {bool(law.spreads) for law in given}
    noun = "densities or masses" if len(kinds) > 1 else "densities" if kinds == {True} else "mass functions"
    convention = "At an atom a density counts as $0$, and so does a mass everywhere else. " * (len(kinds) > 1)
    told = step(f"{convention}The class {noun} are", "{densities}.", densities=shown)
    return told.on_demand("f") if all(map(is_told_by_name, given)) else told.defining("f")


def noun_for(given: Sequence[LineLaw]) -> str:
    if not any(law.spreads for law in given):
        return "mass function"
    return "density or mass function" if any(law.atoms or law.lattices for law in given) else "density"


def _on(formula: Maths, where: Maths | None) -> Maths:
    return formula if where is None else maths("{formula}  for {where}", formula=formula, where=where)


def names_of_the_classes(layout: Layout, posed: Classes, densities: Step | None = None) -> Iterator[Block]:
    """What later steps call the densities and, if eta is logistic, the log odds."""
    noun, odds, values = density_noun(layout), log_odds(layout), _values(layout, posed)
    # Later integrals do not name a constant density.
    is_flat = len(layout.stretches) == 1 and not depends(layout.stretches[0].density, layout.x)
    yield densities or step(f"Write ${{f0}}$ and ${{f1}}$ for the {noun} in each class.", **values).on_demand("f")
    yield step(
        f"By Bayes' theorem, the {noun} of ${{X}}$ and the conditional probability of class $⊕$ are",
        f"q({{x}}) = {{part0}} + {{part1}}{' = {flat}' * is_flat},  η({{x}}) = ({{part1}})/(q({{x}})).",
        flat=layout.stretches[0].density if is_flat else None,
        **values,
    ).on_demand("ηq", "Write $q({x}) = {part0} + {part1}$ and $η({x}) = P(Y = ⊕ | {X} = {x})$.")
    if has_atoms_within_a_density(layout) and densities is not None:
        yield step("At an atom only the masses count, so there a density stands for $0$.").on_demand("ηq")
    if odds is not None:
        yield _log_odds(layout, posed, odds)


def _log_odds(layout: Layout, posed: Classes, odds: Expr) -> Step:
    definition = "ln({f1}/({f0}))" if posed.prior is S.Half else "ln(({part1})/({part0}))"
    return step(
        "So $η({x}) = 1/(1 + e^(−{name}))$, where the log odds are",
        f"{{name}} = {definition} = {{odds}}.",
        name=odds_name(layout),
        odds=joined(" = ", filter(None, [maths("{odds}", odds=falling(odds, layout.x)), _opened(layout, odds)])),
        **_values(layout, posed),
    ).on_demand("ηℓλ", f"The log odds are ${{name}} = {definition} = {{odds}}$.")


def _opened(layout: Layout, odds: Expr) -> object:
    """A formula with several absolute values, as one case for each stretch between their corners."""
    if len(odds.atoms(Abs)) < 2 or not all(stretch.is_continuous for stretch in layout.stretches):
        return None
    x, (low, high) = layout.x, (layout.stretches[0].low, layout.stretches[-1].high)
    return Cases([(falling(tidy(own), x), between(x, a, b, "≤<")) for a, b, own in pieces(odds, x, low, high)])


def likelihood_ratio(layout: Layout) -> Expr | None:
    """f₁/f₀, if the model is posed by its classes and one formula gives it."""
    eta, posed = whole_eta(layout), layout.posed
    if not isinstance(posed, Classes) or eta is None or not depends(eta, layout.x):
        return None
    quotient = with_minus_sign_absorbed(factored(eta / (1 - eta) * (1 - posed.prior) / posed.prior))
    ratio = (
        quotient
        if quotient.is_rational_function(layout.x) and tidy(quotient).is_Add
        else hyperbolic_form(tidy(quotient))
    )
    first, second = map(one_formula, posed.laws)
    if first and second and first.where == second.where:
        # The squares and powers of the densities are kept, unless cancelling pays.
        direct = second.formula / first.formula
        ratio = direct if not direct.has(exp) and size(direct) <= size(ratio) else ratio
    return _as_in_the_densities(ratio, layout)


def _as_in_the_densities(formula: Expr, layout: Layout) -> Expr:
    """(1 − x)² for (x − 1)², if the support ends at 1."""
    gap = layout.x - layout.stretches[-1].high
    return formula.xreplace(
        {own: (-gap) ** own.exp for own in formula.atoms(Pow) if own.base == gap and own.exp.is_even}
    )


def _eta(layout: Layout, posed: Classes) -> Iterator[Block]:
    x, values = layout.x, _values(layout, posed)
    if (ratio := likelihood_ratio(layout)) is not None:
        eta = _as_in_the_densities(_as_one_quotient(layout.stretches[0].eta, x), layout)
        is_short = size(layout.stretches[0].eta) <= size(ratio) + _MOST_LONGER_THAN_THE_RATIO
        is_short = is_short and not symbols_of(posed.prior)
        told = step("The likelihood ratio is", "({f1})/({f0}) = {ratio}" + ".,"[is_short], ratio=ratio, **values)
        yield told.on_demand("η")
        yield from [step("which gives", "η({x}) = {formula}.", x=x, formula=eta)] * is_short
    elif all(stretch.measure is POINT for stretch in layout.stretches):
        yield step("The table gives these at each point of the support.").on_demand("η")
        rows = [[own.low, *_masses(own, posed), own.density, Evaluated(own.eta)] for own in layout.stretches]
        yield Table([x, values["f0"], values["f1"], maths("q({x})", x=x), maths("η({x})", x=x)], rows)
    elif (cases := by_cases(layout, layout.stretches, with_positive_parts)) is not None:
        yield step("On the support this is", "η({x}) = {formula}.", x=x, formula=cases).on_demand("η")


def masses(layout: Layout) -> Iterator[Block]:
    """Of classes on a few points, as decimals where the fractions are long."""
    assert isinstance(layout.posed, Classes)
    yield step("The table gives the masses of each class.")
    rows = ((own.low, *_masses(own, layout.posed)) for own in layout.stretches)
    yield Table([layout.x, weight(layout, 0), weight(layout, 1)], [[*map(Approximately, row)] for row in rows])


def with_positive_parts(stretch: Segment) -> Expr:
    """(2 − 2x)/(3 − 2x), as Bayes' theorem gives it, for (2x − 2)/(2x − 3)."""
    top, bottom = fraction(stretch.eta)
    if not (stretch.is_continuous and bottom.is_Add and depends(bottom, stretch.x)):
        return stretch.eta
    is_negative = known_sign(tidy(substitute(bottom, stretch.x, inside(stretch.low, stretch.high)))) == -1
    return expand(-top) / -bottom if is_negative else stretch.eta


def _as_one_quotient(eta: Expr, x: Symbol) -> Expr:
    """A/(A + B), in place of 1/(1 + B/A)."""
    if not any(depends(denom(term), x) for term in Add.make_args(denom(eta))):
        return eta
    top, bottom = fraction(factored(eta / (1 - eta)))
    return top / (top + bottom)


def _masses(atom: Segment, posed: Classes) -> tuple[Expr, Expr]:
    assert atom.weights is not None
    return tidy(atom.weights[0] / (1 - posed.prior)), tidy(atom.weights[1] / posed.prior)
