"""Runs cells in a Jupyter kernel, and grades the results."""
