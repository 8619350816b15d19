"""A folder of documents that an agent reads and cites."""
