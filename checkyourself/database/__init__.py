"""The PostgreSQL database that a project's SQL builds, and what its clients can do there."""
