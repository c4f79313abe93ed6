"""The compiled physics, which runs unchanged on a CPU or a GPU."""
