"""Outlines of a file, a folder or the whole project."""
