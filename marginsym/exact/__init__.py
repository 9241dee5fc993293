"""Exact mathematics on the real line. Nothing here knows of classification.

Each line may import only from those below it.

| part | job |
| --- | --- |
| `arrays` | Answers on arrays of floats, for `lambdify`. |
| `integrals`, `sets` | Antiderivatives, integrals, sums and their enclosures; subsets of the line. |
| `solving` | Zeros, inverses, monotone branches and analytic pieces. |
| `series` | One-sided limits and expansions. |
| `forms` | How an answer is written. |
| `signs` | Proofs that a value is positive, negative or 0. |
| `balls` | Enclosures, and implicit roots and branches. |
| `algebra` | The polynomial layer. |
| `evaluation`, `functions` | The one walk that evaluates an expression; one record for each function. |
| `calculus`, `given` | Substitution and derivatives; the caller's numbers, made exact. |
| `arithmetic` | Sums, products and powers, as SymPy builds them but quicker. |
"""

# SymPy would import these inside the first logarithm and the first sum that a question builds.
import sympy.sets.setexpr
import sympy.tensor.tensor  # noqa: F401
