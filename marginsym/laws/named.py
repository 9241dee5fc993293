"""A law from its name and arguments."""

from __future__ import annotations

from sympy import Expr, Symbol

from marginsym.errors import Unsupported, brief
from marginsym.laws.continuous import CONTINUOUS
from marginsym.laws.data import LineLaw, sorted_out
from marginsym.laws.discrete import DISCRETE, check_numeric
from marginsym.laws.needs import check_finite, still_open

RECORDS = CONTINUOUS | DISCRETE
# Where the values of the feature stand among the arguments, and where a flag does.
_VALUES = {"Bernoulli": slice(1, None), "Binomial": slice(2, None), "DiscreteUniform": slice(None)}
_BEFORE_FLAG = {"Gumbel": 2}


def named_law(x: Symbol, name: str, arguments: tuple[Expr, ...]) -> LineLaw:
    """The law that SymPy calls `name`, for exact arguments."""
    if name not in RECORDS:
        raise Unsupported(f"the law {name} of {x} is not known; write it with ContinuousRV or DiscreteRV")
    if name in _VALUES:
        check_numeric(arguments[_VALUES[name]], x)
    for argument in arguments[: _BEFORE_FLAG.get(name)]:
        check_finite(argument, f"each argument of the {name} law of {x.name}")
    record = RECORDS[name]
    conditions = still_open(
        record.needs(*arguments), lambda: f"{name}({brief(', '.join(map(str, (x, *arguments))))}) is not a law"
    )
    return LineLaw(x, *sorted_out(record.parts(x, *arguments)), name=(name, arguments), conditions=conditions)
