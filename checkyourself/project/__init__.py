"""The project: its files, its manifests and stack, and the memory that makes a fact cost once."""
