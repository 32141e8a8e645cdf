"""Applying statements to a catalogue, as the server would."""
