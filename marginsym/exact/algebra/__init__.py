"""The polynomial layer, on flint.

| module | job |
| --- | --- |
| `polynomials` | One variable, with rational coefficients. |
| `ring` | Any expression, as a quotient of polynomials in its generators. |
| `factoring` | Factors, coefficients and norms, in that ring. |
| `dense` | Arithmetic in one variable, with any coefficients. |
| `rewrite`, `kinds` | Related functions in the same generators; what kind of function an expression is. |
"""
