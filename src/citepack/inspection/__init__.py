"""Tests defect-detection models: evaluation, saved failures, a regression gate and A/B runs."""
