"""An abstract interpreter: it follows code, and records each effect with the guards before it."""
