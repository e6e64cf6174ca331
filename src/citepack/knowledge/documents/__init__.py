"""The documents that a project already has, and whether what they name is still there."""
