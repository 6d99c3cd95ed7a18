"""One unit's prompt, prose, critique and patches."""
