"""An exact run of AdaBoost on a small sample.

algorithm     reads the votes, and makes the rounds
steps         the derivation
run           the result, with its weights, vote and margins
"""
