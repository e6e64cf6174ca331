"""The core's HTTP routes. Each module's `routes()` lists them, one line an operation."""
