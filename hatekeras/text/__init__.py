"""From raw strings to token ids, in TensorFlow ops alone, so that all of it is exported."""
