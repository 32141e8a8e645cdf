"""An abstract interpreter of SQL, run as a stranger: a visitor, or a user who has just signed up.

It keeps the server's three truth values. A policy lets a row through only if it is true, while
`IF ... THEN RAISE` refuses only if it is true, so NULL closes the one and opens the other.
"""
