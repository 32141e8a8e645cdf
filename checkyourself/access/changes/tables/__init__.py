"""How the rights on tables, views, buckets, functions and Firebase paths differ between sides."""
