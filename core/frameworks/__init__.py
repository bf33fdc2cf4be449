"""The three ways to tell anomalous points from sound ones, behind one interface."""
