"""Measures this stack and the usual deployment script against the same robot."""
