"""Analysis of prose, with no model."""
