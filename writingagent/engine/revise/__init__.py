"""Changing text that is in the book."""
