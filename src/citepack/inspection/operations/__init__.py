"""Model inspection's use cases."""
