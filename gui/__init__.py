"""The Rakelight window."""
