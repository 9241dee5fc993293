"""Whether an answer is the right one, rounded: its `numbers`, the `edges` of a set, or a boundary at any `scaling`.

For a set or a formula, these only suggest what the decimals stand for. The comparison then proves the result right.
"""
