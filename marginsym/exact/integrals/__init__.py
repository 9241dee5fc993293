"""Checked integration and summation."""

from marginsym.exact.integrals.definite import integral_between, integrate, with_mirror_images_joined
from marginsym.exact.integrals.indefinite import antiderivative
from marginsym.exact.integrals.sums import summation
from marginsym.exact.integrals.unevaluated import DefiniteIntegral, ExactSum

__all__ = [
    "DefiniteIntegral",
    "ExactSum",
    "antiderivative",
    "integral_between",
    "integrate",
    "summation",
    "with_mirror_images_joined",
]
