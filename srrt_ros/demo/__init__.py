"""Plays a clip through the player and the tracker, each a process of its own."""
