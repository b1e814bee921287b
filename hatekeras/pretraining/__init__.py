"""MITRE's pre-training methods, over a corpus that the user supplies."""
