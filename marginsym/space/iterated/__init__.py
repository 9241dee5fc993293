"""The second method: risks and P(M <= t) as integrals over one feature at a time."""
