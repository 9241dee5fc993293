"""From text to a tree of shapes, in which each token remembers its column. No mathematics is done here."""
