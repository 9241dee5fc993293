"""Theorems with their proofs, and what becomes of their hypotheses and conclusions for one model."""
