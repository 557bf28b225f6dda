"""Converts a model into folders that run without wisdom-bench."""
