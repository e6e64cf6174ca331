"""The studio pages for lessons."""
