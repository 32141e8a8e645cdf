"""Where code and SQL use a table, a column or a function."""
