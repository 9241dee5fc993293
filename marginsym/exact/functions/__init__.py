"""One record for each function, and the lists that are derived from the records.

To add a function, write its `FunctionRecord` in the file of its family. `record.py` says what each field means.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from sympy import Expr

from marginsym.exact.functions import (
    bessel,
    elementary,
    error_functions,
    exponential_integrals,
    gamma_functions,
    lambert,
    piecewise,
)
from marginsym.exact.functions.record import (
    EVEN,
    ODD,
    POSITIVE_HALF_LINE,
    WHOLE_LINE,
    FunctionDomain,
    FunctionFamily,
    FunctionRecord,
    Treatment,
)

RECORDS: dict[type, FunctionRecord] = {
    record.head: record
    for family in (elementary, piecewise, error_functions, lambert, gamma_functions, bessel, exponential_integrals)
    for record in family.RECORDS
}


def functions_where(holds: Callable[[FunctionRecord], object]) -> tuple[Any, ...]:
    """The functions whose records pass a test, as `isinstance` and `has` take them."""
    return tuple(head for head, record in RECORDS.items() if holds(record))


class OneToOne(NamedTuple):
    """A function that is strictly monotone on its whole domain, where its values run between `low` and `high`."""

    direction: int
    inverse: Callable[[Expr], Expr]
    low: Expr
    high: Expr


WAVES = functions_where(lambda record: record.family is FunctionFamily.CIRCULAR)
HYPERBOLIC = functions_where(lambda record: record.family is FunctionFamily.HYPERBOLIC)
ARCS = functions_where(
    lambda record: record.family is FunctionFamily.INVERSE_CIRCULAR and record.treatment is Treatment.ANALYTIC
)
INVERSE_HYPERBOLIC = functions_where(
    lambda record: record.family is FunctionFamily.INVERSE_HYPERBOLIC and record.treatment is Treatment.ANALYTIC
)

# Analytic on the whole real line.
ENTIRE = functions_where(lambda record: record.treatment is Treatment.ANALYTIC and record.domain is WHOLE_LINE)
# Taken only where their last argument is positive.
ON_POSITIVES = functions_where(lambda record: record.domain is POSITIVE_HALF_LINE)
# Of the functions that have no value somewhere.
DOMAINS: dict[type, FunctionDomain] = {
    head: record.domain
    for head, record in RECORDS.items()
    if record.domain and record.domain not in (WHOLE_LINE, POSITIVE_HALF_LINE)
}
# Monotone functions that have a value at an edge of their domain, which is at -1 or 1.
WITH_CLOSED_DOMAIN = functions_where(lambda record: record.monotone and record.domain and 0 in record.domain.signs)

BOUNDED = functions_where(lambda record: record.is_bounded)
WITHOUT_ZEROS = functions_where(lambda record: record.has_no_zero)
ALWAYS_POSITIVE = functions_where(lambda record: record.has_no_zero and record.values[0] >= 0)
POSITIVE_ON_POSITIVES = functions_where(lambda record: record.is_positive_on_positives)
ODD_FUNCTIONS = functions_where(lambda record: record.parity == ODD)
EVEN_FUNCTIONS = functions_where(lambda record: record.parity == EVEN)
# Each has the sign of its argument.
ODD_AND_INCREASING = functions_where(
    lambda record: record.parity == ODD and record.monotone and record.monotone.direction > 0
)
# Those whose inverse has a closed form.
ONE_TO_ONE: dict[type, OneToOne] = {
    head: OneToOne(record.monotone.direction, record.monotone.inverse, *record.values)
    for head, record in RECORDS.items()
    if record.monotone and record.monotone.inverse and record.parity != EVEN
}
