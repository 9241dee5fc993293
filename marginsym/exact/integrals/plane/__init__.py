"""Double integrals of functions in cases, whose boundaries need not be solved for a variable.

`integral` has the exact object. For its digits, `boxes` cuts the range into `cells` that lie between graphs, and
Gauss's rule takes each of those with a proved error. `formula` evaluates on the way.
"""
