"""The boundary theorem with its hypotheses proved, and what replaces it at singular points.

On each patch the margin is factored (`factoring`, `part`). A *core* is an irreducible factor, whose zeros are a piece
of the threshold set, and a *link* is a function such as the logistic that is applied to further cores. Small margins
gather at *loci*: smooth pieces and their normal crossings (`loci`), and singular points (`germs`). Each has a rate in
t, and its constant is a surface integral (`charts`, `surface`). Those of the fastest rate add up.
"""
