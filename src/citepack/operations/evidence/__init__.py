"""Use cases that find and show code: packs, search, the graph and the index's status."""
