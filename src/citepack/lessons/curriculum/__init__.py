"""Parses curriculum YAML, the source of every lesson."""
