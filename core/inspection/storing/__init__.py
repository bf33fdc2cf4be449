"""What recipes and saved inspections are built from: versions, backups and lasting names for points."""
