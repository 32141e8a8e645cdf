"""Who may do what: each entry point with its guards and effects, on the server and in browsers."""
