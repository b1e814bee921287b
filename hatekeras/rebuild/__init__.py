"""`hatekeras rebuild NAME`, which trains the bundled (ready) models from public data."""
