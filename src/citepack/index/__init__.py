"""The repository's index: chunks, search terms, the code graph and commit history."""
