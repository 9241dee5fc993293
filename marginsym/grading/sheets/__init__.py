"""Exercises that are given as text: in a TOML sheet, or one alone as the options of the command."""
