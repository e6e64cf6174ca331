"""Terminal text for the results that several commands print."""
