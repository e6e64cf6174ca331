"""The subcommands of `citepack learn`."""
