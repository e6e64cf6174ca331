"""Selects a model provider and connects to it."""
