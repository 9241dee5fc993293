"""`linear`, under the name by which `space` imports it."""

from marginsym.cells.functions import linear

__all__ = ["linear"]
