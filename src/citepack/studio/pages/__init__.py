"""The core's pages. Each package has a `PAGE`; a work area lists its own in `areas.py`."""
