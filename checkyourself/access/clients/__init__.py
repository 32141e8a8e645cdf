"""What the app itself asks of its Supabase database, and as whom. A fix must keep that working."""
