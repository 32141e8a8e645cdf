"""What the calls of frameworks, SDKs and the standard libraries mean."""
