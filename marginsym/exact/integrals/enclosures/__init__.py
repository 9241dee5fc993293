"""Balls that are proved to hold an integral or a sum."""
