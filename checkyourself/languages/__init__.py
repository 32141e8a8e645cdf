"""JavaScript and Python, lowered to one IR, and the graph of their imports and exports."""
