"""Reads truth and predictions from JSON, COCO JSON and CSV files."""
