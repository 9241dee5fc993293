"""Features with finitely many values."""
