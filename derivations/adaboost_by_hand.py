"""Three rounds of AdaBoost"""

from marginsym import adaboost, explain

votes = {"a": [1, 1, -1, -1, -1], "b": [1, 1, 1, 1, -1], "c": [-1, -1, -1, 1, 1]}
labels = [1, 1, -1, 1, -1]
run = adaboost(votes, labels, 3)  # run.plot() draws its margins

print(explain(adaboost, votes, labels, 3).latex())
