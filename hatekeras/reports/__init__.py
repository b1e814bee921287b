"""Output for people: HTML reports, tables and training progress."""
