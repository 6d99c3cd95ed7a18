"""Inserting, moving, splitting, merging, deleting and rewinding units, each as one step that can be undone."""
