"""Models with several features.

`posing` turns the user's laws into a `geometry`, or with finite features into `strata` of them. A geometry answers each
question by the first of three methods that succeeds: `reduction` to one statistic, `iterated` integration, and the
`boundary` theorem. These share the law of the features (`joint`, `classes`, `posed`, `patches`), and rest on `regions`
and `algebra`, which know nothing of classification.
"""
