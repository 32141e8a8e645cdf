"""An offline production-readiness gate for web apps."""

__version__ = "2.3.0"
