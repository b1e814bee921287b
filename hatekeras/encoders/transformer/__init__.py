"""Builds an encoder from a pretrained transformer, whose layers are in `pretrained.families`."""
