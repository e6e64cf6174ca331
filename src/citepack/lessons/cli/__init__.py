"""The parts of `citepack learn`."""
