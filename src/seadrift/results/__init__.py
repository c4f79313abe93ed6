"""What the public verbs return. Each result can save, convert and show itself."""
