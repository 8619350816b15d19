"""People with a recorded birth and dated events, and the files that hold them."""
