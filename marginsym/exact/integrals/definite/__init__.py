"""Definite integrals: by an antiderivative, or by a formula for a whole line, half-line or period."""
