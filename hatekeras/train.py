"""`python -m hatekeras.train` is `hatekeras train`."""

import sys

from hatekeras.cli.app import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
