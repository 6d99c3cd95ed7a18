"""Bringing a project of an earlier format up to date. Nothing here is imported for one that is current."""
