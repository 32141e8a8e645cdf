"""The code that ships to the browser or a phone, and what it does there."""
