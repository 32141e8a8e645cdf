"""Reading PostgreSQL: text in, plain data out."""
