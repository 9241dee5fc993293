"""The supremum of the ratio F(t) / t**alpha, where F(t) = P(0 < M <= t).

F rises and is continuous from the right, so the supremum is the limit at 0, the ratio at a breakpoint or a jump, or the
ratio at a stationary point.

- `methods` says how each band of the law is treated. Start there.
- `stationary` finds the stationary points by algebra, with `elasticity` where alpha is a symbol.
- `search` finds them by interval arithmetic, for numbers.
- `curvature` proves that there are none, for families.
- `effort` says which equations are worth an attempt.
- `peaks` compares the candidates, and `reasons` explains each band.
"""

from marginsym.questions.supremum.methods import Candidates, supremum
from marginsym.questions.supremum.peaks import Peak, written_ratio
from marginsym.questions.supremum.search.record import Unsettled

__all__ = ["Candidates", "Peak", "Unsettled", "supremum", "written_ratio"]
