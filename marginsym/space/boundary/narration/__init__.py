"""The steps of the boundary theorem, and of the contacts."""

from marginsym.space.boundary.narration.theorem import gap, small_margins
from marginsym.space.boundary.narration.threshold import contacts, thin_contact

__all__ = ["contacts", "gap", "small_margins", "thin_contact"]
