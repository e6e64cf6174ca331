"""The workshop's use cases."""
