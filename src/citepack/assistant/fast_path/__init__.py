"""Handles simple requests, such as removing one function, without calling a model."""
