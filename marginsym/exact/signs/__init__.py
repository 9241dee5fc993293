"""Proofs that a value is positive, negative or exactly 0."""
