"""Times trackers one after another on the same frames, each in a new process."""
