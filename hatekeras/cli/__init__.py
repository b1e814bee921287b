"""The commands. Each checks its arguments before it imports a slow library such as TensorFlow."""
