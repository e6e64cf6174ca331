"""Resolves an import to the file that it means, with one module for each language."""
