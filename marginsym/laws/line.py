"""Any law of one feature as a `LineLaw`."""

from __future__ import annotations

from dataclasses import replace

from sympy import Interval, Symbol

from marginsym.errors import Unsupported
from marginsym.exact.given import exact
from marginsym.laws.continuous import CONTINUOUS
from marginsym.laws.data import LineLaw, Spread, sorted_out
from marginsym.laws.needs import still_open


def line_law(law: object) -> LineLaw:
    x, distribution = Symbol(law.symbol.name), law.pspace.distribution
    name = type(distribution).__name__.removesuffix("Distribution")
    arguments = tuple(exact(argument, f"the law of {x}") for argument in distribution.args)
    if name == "ContinuousDistributionHandmade" and isinstance(arguments[1], Interval):
        written = LineLaw(x, (Spread(arguments[1].start, arguments[1].end, arguments[0](x).args[0].expr),))
        return replace(written, unproved=(written,))
    if name not in CONTINUOUS:
        raise Unsupported(f"the law {name} is not known")
    conditions = still_open(CONTINUOUS[name].needs(*arguments), lambda: f"{name}{arguments} is not a law")
    return LineLaw(x, *sorted_out(CONTINUOUS[name].parts(x, *arguments)), name=(name, arguments), conditions=conditions)
