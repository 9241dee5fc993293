"""The mean of a polynomial of degree 1 or 2 in several features, from their means and covariances."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Add, Expr, S

from marginsym.exact.forms.tidy import tidy
from marginsym.laws import Gaussian
from marginsym.laws.data import LineLaw
from marginsym.laws.words import is_told_by_name
from marginsym.probability.space.algebra.formulas import polynomial_terms
from marginsym.routes.base import OffRoute, Structure, require_equal
from marginsym.steps import Block, Maths, Table, joined, maths, step
from marginsym.steps.letters import in_random_variables
from marginsym.steps.phrases import chain, weighted

# With more terms, the table is longer than the integral.
_MOST_TERMS = 6


def by_moments(model: Structure, f: Expr, given: int | None, name: Maths, value: Expr) -> Iterator[Block]:
    """For named laws, whose moments a reader can look up. `given` is a label, or None for the law of the features."""
    sources = [source for source in model.sources if given is None or source.label == given]
    blocks = [block for source in sources for block in source.blocks]
    terms, labels = polynomial_terms(f, model.features, 2), [source.label for source in sources]
    are_named = (isinstance(own, Gaussian) or (isinstance(own, LineLaw) and is_told_by_name(own)) for own in blocks)
    if not (terms and sources and all(are_named)) or len(terms) > _MOST_TERMS or len(set(labels)) < len(labels):
        raise OffRoute
    population, keys = model.actions().population, [key for key in terms if key]

    def mean(own: Expr, label: int | None) -> Expr:
        return population.expect(own, given=label).value

    def of(own: Expr) -> Expr:
        return in_random_variables(own, model.features)

    columns, totals = [], []
    for label in labels:
        cells, means = [], []
        for key in keys:
            factors = [mean(x, label) for x in key]
            means.append(factors[0] if len(key) == 1 else mean(key[0] * key[1], label))
            if not all(own.is_finite is not False for own in (*factors, means[-1])):
                raise OffRoute
            covariance = tidy(means[-1] - factors[0] * factors[-1])
            working = maths("{c} + {product}", c=covariance, product=joined("·", factors)) if key[1:] else None
            cells.append(chain(working, means[-1]))
        columns.append(cells)
        pairs = [(terms[key], own) for key, own in zip(keys, means, strict=True)]
        totals.append((pairs, tidy(Add(terms.get((), S.Zero), *(a * own for a, own in pairs)))))
    shares = [S.One] if len(sources) == 1 else [source.weight for source in sources]
    require_equal(Add(*(share * total for share, (_, total) in zip(shares, totals, strict=True))), value)
    if not keys:
        raise OffRoute
    has_products = any(key[1:] for key in keys)
    yield step(
        "The mean is linear, so we take the terms one by one."
        + " That of a product is the covariance of its factors plus the product of their means." * has_products
    )
    names = [None if label is None else model.label_names[label] for label in labels]
    header = ["mean" if own is None else maths('"mean in class " {k}', k=own) for own in names]
    monomials = [of(key[0] * key[1] if key[1:] else key[0]) for key in keys]
    yield Table(["term", *header], [*zip(monomials, *columns, strict=True)])
    if len(sources) == 1:
        yield step("So", "{mean}.", mean=chain(name, weighted(totals[0][0], terms.get((), S.Zero)), value))
        return
    rows = (
        chain(maths("E[{f} | Y = {k}]", f=of(f), k=k), weighted(pairs, terms.get((), S.Zero)), total)
        for k, (pairs, total) in zip(names, totals, strict=True)
    )
    yield step("So", "{rows}.", rows=joined(",  ", rows))
    whole = weighted((share, total) for share, (_, total) in zip(shares, totals, strict=True))
    yield step("Weighting these by the priors gives", "{mean}.", mean=chain(name, whole, value))
