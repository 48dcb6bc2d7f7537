"""SRRT's ROS 2 nodes: messages in, calls to `srrt_core`, messages out."""
