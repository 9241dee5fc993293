"""Times and peak memory, by `make bench`. Each module has `CASES`, a dict of named calls."""
