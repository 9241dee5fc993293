"""Closed forms of sums over integers."""
