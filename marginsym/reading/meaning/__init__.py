"""From a tree to SymPy.

A formula may hold a condition, a condition a set, and a set formulas. `Builder` declares all three, so that each can
call the others. `FormulaBuilder`, `ConditionBuilder` and `SetBuilder` each extend the one before, and the last is
complete.

| module | reads |
| --- | --- |
| `numerals` | numbers, and the places that a decimal claims |
| `operators` | integrals, sums and roots of equations |
| `cases` | values by cases |
| `chains` | working such as `1/4 + 1/25 = 0.29` |
| `relations` | comparisons, membership and operations on sets |
| `families` | sets given by an index or by dots |
| `regions` | a whole answer that says where |
| `ambiguity` | nothing: it refuses what has two meanings |
"""
