"""Verifies changes: browser checks, recipes, side-by-side comparisons, watchers and reports."""
