"""The cache of facts, in the user's own cache folder."""
