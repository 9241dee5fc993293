"""Prove two values, formulas or sets equal, or find a point at which they differ."""
