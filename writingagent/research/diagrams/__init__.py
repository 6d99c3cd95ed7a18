"""Diagrams: a model says what is connected to what, and code decides where everything goes."""
