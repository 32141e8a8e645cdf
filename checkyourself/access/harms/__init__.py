"""What callers can do through a handler that they should not, a subject to a module."""
