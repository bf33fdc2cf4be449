"""Scoring detections against true labels, and tuning the settings."""
