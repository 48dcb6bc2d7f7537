"""Fits models to data. Tracking imports nothing from here."""
