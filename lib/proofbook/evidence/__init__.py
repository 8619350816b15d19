"""Evidence: the layer gate, claims and mutations."""
