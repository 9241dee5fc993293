"""Means, events and the laws of statistics, under the law of the features. Nothing here knows of labels or decisions.

`distribution` is the interface. It is implemented on the `line`, on a finite `table`, and in a `space` of several
features. `margin_law` holds the law of a statistic's distance from a `cut`.
"""
