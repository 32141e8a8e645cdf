"""An abstract interpreter: it follows a handler and records what happens, and to whom."""
