"""Formulas in several variables. Nothing here knows of laws or of classification."""
