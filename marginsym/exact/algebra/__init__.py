"""Expressions as polynomials in their generators: factoring, multiplying out and rewriting."""
