"""What `family.Family` does with a question's outcomes on many cells.

`answers` makes one answer of them. `derivation` lays out the cases, with `comparison` to find the steps that they share
and `sentences` for the words around them.
"""
