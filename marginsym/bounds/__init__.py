"""Generalisation bounds: the VC margin bound for boosting, and the bounds that a course sets beside it."""
