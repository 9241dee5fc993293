"""The left side of a model's picture: eta and the law of X, on a line, in a plane or over a table."""
