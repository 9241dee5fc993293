"""Checked integration and summation.

`definite` and `sums` look for closed forms, the former mostly through `antiderivatives`. What has none stays
`unevaluated`, and gets its digits from `enclosures`. The other modules read the shapes that these methods share.
"""

from marginsym.exact.integrals.antiderivatives.search import antiderivative
from marginsym.exact.integrals.definite.integrate import (
    WorkedIntegral,
    integral_between,
    integrate,
    worked_integral,
    worked_integral_between,
)
from marginsym.exact.integrals.sums.summation import summation
from marginsym.exact.integrals.unevaluated import DefiniteIntegral, ExactSum, with_mirror_images_joined

__all__ = [
    "DefiniteIntegral",
    "ExactSum",
    "WorkedIntegral",
    "antiderivative",
    "integral_between",
    "integrate",
    "summation",
    "with_mirror_images_joined",
    "worked_integral",
    "worked_integral_between",
]
