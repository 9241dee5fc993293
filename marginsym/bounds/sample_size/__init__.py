"""The least whole N from which a formula in n is at most a target.

question     reads the arguments, and asks for each set of values of the parameters
steps        the derivation, from what the proof records
solving      finds N, by the first method that applies
rewriting    formulas that are meant for whole n, as analytic ones that `solving` can work with
"""
