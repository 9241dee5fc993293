"""Theorems, with their hypotheses checked for a model"""

from marginsym import Model, theorem

_CUBE = [f"{name} ~ U(-1, 1)" for name in "xyz"]

CASES = {
    "a statement and its proof": lambda: theorem("cover-hart").latex(),
    "the boundary theorem fails on a Cauchy law": lambda: theorem(
        "boundary", Model("1/2 + x/(2 + 2x^4)", "x ~ Cauchy(0, 1)")
    ).latex(),
    "the boundary theorem on a sphere": lambda: theorem(
        "boundary", Model("1/2 + (x^2 + y^2 + z^2 - 1/4)^2/20", *_CUBE)
    ).latex(),
    "the command": ("theorem", "boundary", "1/2 + x^3/4", "--law", "x ~ U(-1, 1)"),
}
