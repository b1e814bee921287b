"""`python -m hatekeras` is `hatekeras`."""

from hatekeras.cli.app import main

if __name__ == "__main__":
    main()
