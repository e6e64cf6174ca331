"""The subcommands of `citepack inspect`, which need the `inspection` extra."""
