"""From format 1 to format 2: anchors, changes, authorship by the word, and typed state."""
