"""Serving the cockpit to a browser on this machine."""
