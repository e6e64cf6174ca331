"""Runs tasks with a language model: providers, prompts, the tool loop and task records."""
