"""Protocols, metrics, bags and reports."""
