"""Enclosures, and the exact values that are known through them."""
