"""A run from start to end: the pipeline, the chain of units, each unit's episode, and the controller."""
