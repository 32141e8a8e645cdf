"""Gives an open handler the guard that its neighbours have, in the way that they have it."""
