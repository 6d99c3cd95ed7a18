"""Reading, counting, quoting, comparing and merging text."""
