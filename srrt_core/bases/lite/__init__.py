"""The `lite` base tracker: a small network whose weights ship with the package."""
