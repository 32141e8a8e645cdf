"""What frameworks with routers share: their set-up code, their paths and the tree of mounts."""
