"""A counter on the terminal, for a long run."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

# Fewer are done before anyone would wonder.
_FEWEST = 10


def with_progress(items: Sequence[Item], noun: str) -> Iterator[Item]:
    """The items, while standard error shows which is being worked on. The line is wiped at the end."""
    if len(items) < _FEWEST or not sys.stderr.isatty():
        yield from items
        return
    line = ""
    try:
        for number, item in enumerate(items, 1):
            line = f"{noun} {number} of {len(items)}"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
            yield item
    finally:
        print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
