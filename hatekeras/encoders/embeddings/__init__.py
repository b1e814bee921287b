"""Encoders that look each word or n-gram up in a table."""
