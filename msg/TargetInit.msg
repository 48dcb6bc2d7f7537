# Starts following a target.

# The stamp names the image that the box was drawn on; zero means the newest.
std_msgs/Header header

# Any text. The target's tracks carry it.
string id

Box box
