"""Finding where a model fails: by function, group, obfuscation and length."""
