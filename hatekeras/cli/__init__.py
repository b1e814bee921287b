"""The commands. Each imports what is heavy only after it has checked its arguments."""
