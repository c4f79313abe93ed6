"""Every feature timed on seeded synthetic inputs, beside the peers. Linux only. `make bench` runs it."""
