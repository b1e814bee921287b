"""ELMo, from AllenAI's files."""
