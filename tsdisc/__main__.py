"""`python -m tsdisc` is the `tsdisc` command."""

import sys

from tsdisc.cli import main

if __name__ == "__main__":
    sys.exit(main())
