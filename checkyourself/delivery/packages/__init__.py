"""The versions that a project installs, from its lock files and pins."""
