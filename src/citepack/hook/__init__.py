"""The `citepack hook` command, which agent hosts run to check each tool call against the role.

Before a tool call, only the standard library loads.
"""
