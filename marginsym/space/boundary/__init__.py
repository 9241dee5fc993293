"""The boundary theorem with its hypotheses proved, and what replaces it where the threshold set is singular."""

from marginsym.space.boundary.mass import leading_power, small_margins
from marginsym.space.boundary.pieces import contacts

__all__ = ["contacts", "leading_power", "small_margins"]
