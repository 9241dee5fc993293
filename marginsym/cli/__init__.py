"""The command. Nothing here imports SymPy until a subcommand runs."""
