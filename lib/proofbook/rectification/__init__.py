"""Birth-time rectification: cohorts, the sky, scorers, trials and seals."""
