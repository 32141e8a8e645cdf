"""What would break or hurt production once a change is deployed."""
