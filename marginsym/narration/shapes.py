"""The names of plain curves, surfaces and regions."""

from __future__ import annotations


def flat_name(dimension: int) -> str:
    return {2: "line", 3: "plane"}.get(dimension, "hyperplane")
