"""Seeded synthetic inputs. Each is made when first needed, and kept; delete the folder to make them afresh."""
