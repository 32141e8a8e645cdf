"""What the migrations that a change brings will do to a deployed database."""
