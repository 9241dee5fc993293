"""Choosing how an answer is written."""
