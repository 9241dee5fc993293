"""Models with one real feature: densities, atoms and any mixture of them.

The support is cut three times, and each part is a `Segment`:

1. `support` cuts it into stretches, on which eta and the density are analytic.
2. `layout` cuts those where eta meets the threshold. The signed segments, and the junctions between them, give the
   sets, the contacts and the risks.
3. `monotone` cuts those where the margin turns. The inverse of the margin on each gives its component of P(M <= t).

`small` finds the first terms of P(M <= t), with `crossings` for those at a root that is long to write.
`moving_cut` takes the place of step 3 where parameters move the threshold along a run of integers.
"""
