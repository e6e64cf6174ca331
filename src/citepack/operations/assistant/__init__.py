"""Use cases that call a model, and the tools that models are given."""
