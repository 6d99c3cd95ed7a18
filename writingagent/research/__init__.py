"""Sources, search, citations and figures."""
