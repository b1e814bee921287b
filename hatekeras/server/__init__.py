"""A moderation API in front of one export."""
