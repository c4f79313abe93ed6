"""Maps for a browser. A result becomes a `Scene` of generic `layers`, which the script in `viewer/` draws."""
