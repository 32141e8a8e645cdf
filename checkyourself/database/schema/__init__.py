"""One model of the tables, whether SQL or an ORM defines them, and of who owns their rows."""
