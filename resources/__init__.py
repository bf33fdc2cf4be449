"""Icon, style sheet and report template."""
