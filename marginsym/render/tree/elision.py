"""How much of something long is printed before its middle is left out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")

MOST_ITEMS, MOST_CASES, MOST_TERMS = 24, 16, 48


def abridged(items: Sequence[Item], most: int) -> list[Item | None]:
    """The items, or if there are too many the first and the last few, with None for the rest."""
    return list(items) if len(items) <= most else [*items[: most // 3], None, *items[-(most // 8) :]]
