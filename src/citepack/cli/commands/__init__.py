"""The commands. Each is the `command` object in the module of its name."""
