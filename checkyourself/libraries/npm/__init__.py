"""A file for each package from npm, for each module of Node, and one for the globals."""
