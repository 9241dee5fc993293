"""Models on finitely many points: a table of labels, or several finite features."""
