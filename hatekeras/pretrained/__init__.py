"""Finds pretrained encoders: by alias, on Hugging Face, or in a folder."""
