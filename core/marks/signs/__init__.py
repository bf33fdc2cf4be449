"""Signs of damage that make no region: each gives a height per site, and what has one is a suspect."""
