"""What the docks hold. A panel shows the document and asks it for changes."""
