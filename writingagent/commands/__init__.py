"""The one table of commands, from which every front end is made.

A command is a decorated function in any module of this package. Those modules are all imported to build the table,
so they import the engine, hosts and exporters inside their functions.
"""

from .session import Session
from .table import Command, Parameter, commands

__all__ = ["Command", "Parameter", "Session", "commands"]
