"""Exact margins, Tsybakov constants, risks and generalisation bounds, with their derivations."""
