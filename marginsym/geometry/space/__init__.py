"""Several features. With finite ones among them, there are `strata` of geometries.

A `geometry` takes the first of three methods that succeeds: `reduction` to one statistic; iterated integration, for
`levels` and `means`; and the boundary theorem, for `contacts` and `small_margins`.
"""
