"""How two access maps differ: what a change opens, tightens, adds and removes."""
