"""What holds a line: definitions, keys, sections and blocks. Start at `lookup.FileScopes`."""
