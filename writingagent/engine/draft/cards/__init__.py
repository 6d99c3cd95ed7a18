"""Recursive planning: a unit as a tree of write, think and task cards."""
