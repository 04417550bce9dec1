"""The commands. All are loaded at every start, so each imports what it needs inside its function."""
