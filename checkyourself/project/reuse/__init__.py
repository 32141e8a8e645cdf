"""Reusing the facts of another state of a project: a gate's other side, a worker's, the cache's."""
