"""`possible_signs`, under the name by which `space` imports it."""

from marginsym.cells.proofs.relaxation import possible_signs

__all__ = ["possible_signs"]
