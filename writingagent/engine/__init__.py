"""Planning, the unit episode and the run."""
