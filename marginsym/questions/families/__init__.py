"""Ask a question for all values of a model's parameters.

`family` runs it on each cell, and `answers` makes one answer of the outcomes. `derivation` lays out the cases, with
`comparison` to find the steps that they share and `sentences` for the words around them.
"""
