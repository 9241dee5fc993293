"""Labels, actions and their losses, on top of a distribution.

A `population` gives each class its weight, and `losses` prices each action in each class. `actions` finds the Bayes
regions and the risks from those two alone. `rules` says what a caller's rule decides. With two actions, eta meets a
threshold, and `contact` and `boundary` say how.
"""
