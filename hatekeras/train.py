"""`python -m hatekeras.train` runs the command `hatekeras train`.

That command passes its flags to `hatekeras.fit`, in api/fit.py. The loop is in training/loop.py.
"""

import sys

from hatekeras.cli.app import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
