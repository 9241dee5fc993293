"""The outcomes on many cells as one answer.

`merge` takes three steps: it makes `groups` of the cells that share an outcome, tries `folding` two groups into one
formula, and writes the `conditions` of those that are left. `equality` proves a formula right on another cell.
"""
