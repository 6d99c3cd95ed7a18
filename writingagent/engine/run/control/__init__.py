"""The controller: a policy picks the next action from the legal ones."""
