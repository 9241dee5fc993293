"""Tests between two classes by their likelihood ratio Λ = f₁/f₀.

`ratio` cuts the support into `parts` on which Λ is constant or monotone. `curve` takes them in the order of falling Λ,
which traces the ROC curve. `area` and `optimal` read their answers off it, and `steps` tells how.
"""
