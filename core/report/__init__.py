"""The records that an inspection hands on: an HTML report and defect tables. They need no display."""
