"""ModernBERT (Warner et al. 2024): rotary positions, local attention and gated feed-forwards."""
