"""What surrounds a notebook: kernels, batches, the report, verify and compare."""
