"""What the files in launch/ share.

`ros2 launch` runs in the system's Python, which may lack what tracking needs. So nothing here
imports `srrt_core`.
"""
