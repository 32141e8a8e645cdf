"""The SQL that closes a hole and keeps the app working. Advice prints it, and `fix` applies it.

A remedy is worked out as the table or function that should result. Its SQL and its rollback are
both the difference between two such objects.
"""
