"""The `recorder` node, which writes a camera and its tracker to a bag."""
