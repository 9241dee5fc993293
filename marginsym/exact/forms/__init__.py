"""Choosing how an answer is written.

`tidy` holds the table of rules. They come from `shortest`, `powers`, `logarithms` and `constants`. `reshape` rewrites a
function so that it can be solved, `factors` turns those of a product by their signs, `build` and `progression` make
SymPy's conditions and sets, and `portable` changes an answer as it leaves the library.
"""
