"""The VC margin bound for convex votes, as a theorem."""

from __future__ import annotations

from marginsym.bounds import vc_margin_steps
from marginsym.theorems.record import Theorem

VC_MARGIN = Theorem("the VC margin bound", lambda _: vc_margin_steps.statement(), lambda _: vc_margin_steps.proof())
