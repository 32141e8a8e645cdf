"""Release.

What would break or hurt production once it is deployed: commands that wipe data, known holes in
dependencies, settings that cannot work there, and private responses in shared caches.
[Release](../release.md) says how each is read.
"""
