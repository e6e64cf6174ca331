"""Renaming a definition. `planning.plan_rename` is the way in, and writes nothing."""
