"""Proposals, their diagnostics, and the transactions that apply them."""
