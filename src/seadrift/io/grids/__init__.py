"""From the variables of a dataset to fields: their places, levels, masks and vectors."""
