"""Finds the definitions, keys, sections and blocks around a line. Start at `lookup.FileScopes`."""
