"""The lessons' use cases."""
