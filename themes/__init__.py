"""Palettes, wordmarks and style sheets."""
