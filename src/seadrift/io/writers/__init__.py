"""Results as files, a module for each result and format."""
