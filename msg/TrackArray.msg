# What the tracker made of one image.

# The image's header. While the camera is stalled, the stamp is the tracker's clock.
std_msgs/Header header

uint32 image_width
uint32 image_height

# The target that was started last comes first. Empty while there is none.
Track[] tracks
