"""The app's own queries that its database can never accept."""
