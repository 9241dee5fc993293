"""The supremum of F(t) / t**alpha, where F(t) = P(0 < M <= t).

F rises and is continuous from the right, so the supremum is the limit at 0, the ratio at a breakpoint or a jump, or the
ratio at a zero of t F'(t) - alpha F(t). Short formulas are solved exactly, and the rest searched with enclosures.
"""

from marginsym.questions.supremum.peaks import Peak
from marginsym.questions.supremum.whole import Supremum, never_falls, supremum

__all__ = ["Peak", "Supremum", "never_falls", "supremum"]
