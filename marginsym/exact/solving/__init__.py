"""Zeros, inverses and analytic pieces of a function of one variable."""
