"""The front end for screen readers and pipes."""
