"""A driver for each peer, and the pinned packages of its environment."""
