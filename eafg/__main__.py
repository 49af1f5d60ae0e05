"""`python -m eafg`."""

import sys

from eafg.cli import main

if __name__ == "__main__":
    sys.exit(main())
