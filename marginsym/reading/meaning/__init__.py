"""From a tree to SymPy. `Formulas`, `Conditions` and `Sets` each extend the one before, since each holds the others."""
