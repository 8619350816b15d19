"""What each coding agent loads from a project at start-up."""
