"""The first method: where eta depends on one statistic, the model on the line of its values."""
