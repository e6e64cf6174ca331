"""The lesson tools, for the assistant and for MCP. Each is an operation that the pages call too."""
