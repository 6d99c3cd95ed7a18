"""Write whole books and long articles with an engine that drafts, judges and remembers."""

from pkgutil import extend_path

__version__ = "1.0.0"

# Run from a checkout, this finds the cockpit and the assets where they were installed.
__path__ = extend_path(__path__, __name__)
