"""Use cases that propose, check, apply and guard changes to a project's files."""
