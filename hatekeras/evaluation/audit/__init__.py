"""Audits where a model fails: by kind of test case, target group, obfuscation and text length."""
