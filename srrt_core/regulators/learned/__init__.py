"""The paper's regulator: a network that glances at the frame, and says how widely to search."""
