"""The commands that the help lists under Canon."""
