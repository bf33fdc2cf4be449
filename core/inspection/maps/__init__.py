"""What is drawn of an inspection: the flat map, sections and the preview of a large scan."""
