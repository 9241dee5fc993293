"""The search for an antiderivative, its methods, and the proof that it holds on an interval."""
