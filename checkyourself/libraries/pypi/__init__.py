"""A file for each package from PyPI or the standard library, by the name that is imported."""
