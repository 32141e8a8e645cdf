"""What the generators of apps share. Each handler deletes from a table of its own."""

from collections import defaultdict
from itertools import count
from random import Random

METHODS = ("get", "post", "delete")
PREFIXES = ("/a", "/b", "/ab", "/a/b")


class Sketch:
    """An app under construction: its lines, and the routes and mounts of each router."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.lines = []
        self._numbers = count(1)
        self._routes = defaultdict(list)
        self._mounts = defaultdict(list)

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def name(self, stem):
        return f"{stem}{next(self._numbers)}"

    def serves(self, router, method, *urls):
        self._routes[router] += ((method.upper(), url) for url in urls)

    def mounts(self, router, inner, prefix):
        self._mounts[router].append((inner, prefix.rstrip("/")))

    def requests(self, router="app", prefix=""):
        own = [(method, prefix + url or "/") for method, url in self._routes[router]]
        below = (self.requests(inner, prefix + path) for inner, path in self._mounts[router])
        return own + [request for requests in below for request in requests]

    def finished(self, path, **others):
        return {
            "files": {path: "\n".join(self.lines) + "\n", **others},
            "requests": self.requests(),
        }
