"""The third method: the boundary theorem with its hypotheses proved, and what replaces it at singular points.

On each patch the margin is factored (`factoring`, `part`). A *core* is an irreducible factor, whose zeros are a piece
of the threshold set, and a *link* is a function such as the logistic that is applied to further cores. Small margins
gather at *loci*: smooth pieces and their normal crossings (`loci`), and singular points (`germs`). Each has a rate in
t, and its constant is a surface integral (`charts`, `surface`). `mass` adds up those of the fastest rate.
"""

from marginsym.space.boundary.mass import leading_power, small_margins
from marginsym.space.boundary.pieces import contacts

__all__ = ["contacts", "leading_power", "small_margins"]
