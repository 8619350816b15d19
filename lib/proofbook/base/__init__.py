"""What several subjects need. Nothing here knows of a study."""
