# One target in one image.

uint8 LOST=0
uint8 TRACKING=1

string id
uint8 state

# All zeros while LOST.
Box box

# From 0 to 1: with sam2 and lite, the chance that the box is on the target.
# While LOST it is lower than it ever is otherwise.
float64 score

# The widest radius searched in this image, in target sizes; if CARRIED, in an earlier one.
float64 radius

# The area searched at that radius. It may reach outside the image.
Box search_region

# How often the target was found again, or taken back from another object, since it was started.
# Each time, only its look vouched for it, so a consumer may ask the operator before it goes on.
uint32 times_refound

# Where this answer comes from:
# the library's tracker was given this image and answered in time, so the last step is this answer;
uint8 SEARCHED=0
# the library was busy, with this image or an earlier one, so a quicker tracker stood in for it,
# or its last answer was moved here;
uint8 CARRIED=1
# the target was started on this image;
uint8 STARTED=2
# no usable image came, or the node is ending: LOST, with radius 0.
uint8 UNSEEN=3
uint8 source

# The number of the Event that started this target, or last corrected it.
uint32 start

# The library's updates that ended since this target's previous Track, oldest first. An image was
# given to the library if, and only if, a step here or in a later Track names it. The first Track
# after a late box holds the steps of the catch-up.
Step[] steps
