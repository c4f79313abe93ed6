"""`serve`: the web map's server, and its JSON API."""
