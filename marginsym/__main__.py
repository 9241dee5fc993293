"""`python -m marginsym` is the command."""

import sys

from marginsym.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
