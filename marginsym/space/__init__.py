"""Models with several features."""
