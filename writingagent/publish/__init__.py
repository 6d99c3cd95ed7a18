"""Matter, exporters and promotion."""
