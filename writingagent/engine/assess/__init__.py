"""Judging the book without changing it."""
