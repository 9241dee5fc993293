"""The layout tree spelt in each format."""
