"""A pretrained transformer of any family as an encoder. `pretrained.families` has the layers."""
