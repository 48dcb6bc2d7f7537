"""SAM 2.1 tiny, run on the search region instead of the frame."""
