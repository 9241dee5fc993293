"""Prose and displays, made from what a computation has recorded. Nothing here finds an answer."""
