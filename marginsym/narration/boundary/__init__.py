"""The steps of the boundary theorem, and of the contacts."""

from marginsym.narration.boundary.theorem import gap, small_margins
from marginsym.narration.boundary.threshold import contacts, thin_contact

__all__ = ["contacts", "gap", "small_margins", "thin_contact"]
