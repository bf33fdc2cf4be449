"""The records that an inspection hands on: reports and defect tables. They need no display."""
