"""Results worded for a terminal, where several commands share the wording."""
