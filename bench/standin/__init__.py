"""A stand-in for a model host, on loopback. It measures scheduling, cost and fault handling, never prose."""

from .server import Asked, Raw, StandIn

__all__ = ["Asked", "Raw", "StandIn"]
