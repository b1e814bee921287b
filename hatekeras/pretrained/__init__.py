"""Downloads and reads pretrained transformers, and implements each supported architecture."""
