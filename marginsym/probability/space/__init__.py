"""Several features.

`joint` holds their law, and `patches` cuts a formula where it is not analytic. A mean is an iterated integral over
`regions`, in the fewest `variables` that `symmetry` and the `pushforward` law of a statistic allow.
"""
