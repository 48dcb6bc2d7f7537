"""Scores, compares and times trackers. Tracking imports nothing from here."""
