"""Runnable lessons with checked exercises, and learning paths through them."""
