"""The files that areas and shorelines come in."""
