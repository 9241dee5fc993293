"""Exact mathematics on the real line. Nothing here knows of classification."""
