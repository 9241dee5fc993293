"""Formulas as rows of boxes. `markup` reads a step's template, and a `ValuePrinter` fills its placeholders.

The printer is built up in `expressions`, `conditions`, `sets`, `definitions` and `values`, each on the one before.
`names` picks the letters of a document, and `conditional` writes its conditional quantities.
The other modules choose among equal forms of a SymPy value, and know nothing of boxes.
"""
