"""Where and when to release: candidates, their trials against a target, and the choice among them."""
