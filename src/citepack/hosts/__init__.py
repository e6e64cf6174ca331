"""The agent hosts: where each keeps its settings, and how citepack is added and removed."""
