"""Building the package. Nothing here runs once it is installed."""
