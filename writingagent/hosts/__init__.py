"""Model hosts, and the one way to call them."""
