"""What every kind of model can say of itself. The questions are written against this alone."""
