"""Where each framework keeps its handlers, and what runs before them."""
