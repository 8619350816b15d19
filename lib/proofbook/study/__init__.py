"""What a notebook calls: record inputs and findings, write and load a run."""
