"""From a topic to an outline."""
