"""`python -m hatekeras` runs the command `hatekeras`."""

from hatekeras.cli.app import main

if __name__ == "__main__":
    main()
